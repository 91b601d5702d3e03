"""`picomcp list`, `call` and `read`, on the official reference servers and over HTTP."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from .over_http import listening as serving
from .probe import OFFICIAL, listening
from .session import BIN, LEGACY, MODERN, TIMEOUT, expect


def picomcp(*arguments: str | Path, **environment: str) -> str:
    """Runs a command that must succeed, and keep stderr quiet."""
    ran = subprocess.run(
        [BIN / "picomcp", *arguments],
        capture_output=True,
        text=True,
        env=os.environ | environment,
        timeout=10 * TIMEOUT,
        check=False,
    )
    expect((ran.returncode, ran.stderr), (0, ""))
    return ran.stdout


def listed(*server: str | Path) -> tuple[str, list[str]]:
    everything = json.loads(picomcp("list", "--json", *server))
    return everything["protocolVersion"], [tool["name"] for tool in everything["tools"]]


def everything() -> None:
    server: list[str | Path] = ["--", "node", OFFICIAL / "server-everything/dist/index.js"]
    text = picomcp("list", *server)
    for line in ("\nTools\n", "\n  get-sum a=", "\nResources\n", "\nResource templates\n", "\nPrompts\n"):
        assert line in text, text
    expect(picomcp("call", "get-sum", "a=20", "b=22", *server), "The sum of 20 and 22 is 42.\n")
    expect(picomcp("call", "echo", "message=007", *server), "Echo: 007\n")
    assert picomcp("read", "demo://resource/dynamic/text/7", *server).startswith("Resource 7: ")
    with tempfile.TemporaryDirectory() as folder:
        picomcp("call", "get-tiny-image", f"--output={folder}/tiny.png", *server)
        expect(Path(folder, "tiny.png").read_bytes()[:4], b"\x89PNG")


def memory() -> None:
    server: list[str | Path] = ["--", "node", OFFICIAL / "server-memory/dist/index.js"]
    revision, tools = listed(*server)
    expect((revision, "create_entities" in tools), (LEGACY, True))
    entities = [{"name": "lamp", "entityType": "device", "observations": ["is on"]}]
    with tempfile.TemporaryDirectory() as folder:
        file = f"{folder}/memory.jsonl"
        picomcp("call", "create_entities", f"entities={json.dumps(entities)}", *server, MEMORY_FILE_PATH=file)
        graph = json.loads(picomcp("call", "read_graph", "--json", *server, MEMORY_FILE_PATH=file))
    expect(graph["structuredContent"]["entities"], entities)


def over_http() -> None:
    for script, revision in ("server.mjs", LEGACY), ("server2.mjs", MODERN):
        with listening(script) as origin:
            expect(listed(f"--url={origin}/mcp"), (revision, ["survey", "greet"]))
            expect(picomcp("call", "greet", f"--url={origin}/mcp"), "Hello.\n")
    with serving("serve") as port:
        url = f"--url=http://127.0.0.1:{port}/mcp"
        for era in "--era=modern", "--era=legacy":
            assert "add" in listed(era, url)[1]
            expect(picomcp("call", "add", "a=20", "b=22", era, url), "42\n")


CHECKS = {
    "commands on server-everything": everything,
    "commands on server-memory": memory,
    "commands over HTTP": over_http,
}
