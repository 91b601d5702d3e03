"""`picomcp audit --probe`, on official servers and on servers built with the official SDKs."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .session import BIN, HERE, LEGACY, MODERN, TIMEOUT, Json, expect

OFFICIAL = HERE / "node_modules/@modelcontextprotocol"
LEGACY_REVISIONS = [LEGACY, "2025-06-18", "2025-03-26", "2024-11-05"]
ALL_THREE = {"roots", "sampling", "logging"}


def run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [BIN / "picomcp", "audit", "--probe", "--deny", f"--timeout={TIMEOUT}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=10 * TIMEOUT, check=False)


def probe(status: int, *arguments: str | Path) -> Json:
    ran = run("--json", *arguments)
    report = json.loads(ran.stdout)
    expect((report["probe"]["problems"], report["unreadable"]), ([], None))
    expect((ran.returncode, ran.stderr), (status, ""))
    return report


def features(report: Json, status: str, usage: str = "used") -> set[str]:
    return {found["feature"] for found in report["findings"] if (found["status"], found["usage"]) == (status, usage)}


def eras(report: Json) -> tuple[list[str], bool, bool | None]:
    return report["probe"]["revisions"], report["probe"]["discover"], report["probe"]["ready"]


@contextmanager
def listening(script: str) -> Iterator[str]:
    with subprocess.Popen(["node", HERE / script, "http"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def reference_servers() -> None:
    ran = run("--", "node", OFFICIAL / "server-everything/dist/index.js")
    expect(ran.returncode, 1)
    for title in ("Roots", "Logging"):
        assert f"\n{title}: deprecated, may be removed from 2027-07-28.\n    It was used " in ran.stdout, ran.stdout
    memory = probe(0, "--", "node", OFFICIAL / "server-memory/dist/index.js")
    expect(eras(memory), (LEGACY_REVISIONS, False, False))


def picomcp() -> None:
    both = probe(0, "--", BIN / "picomcp")
    expect((eras(both), both["findings"]), (([MODERN, *LEGACY_REVISIONS], True, True), []))
    expect(eras(probe(0, "--", BIN / "picomcp-modern")), ([MODERN], True, True))
    expect(features(probe(0, "--", BIN / "picomcp-deprecated"), "deprecated", "declared"), {"logging"})
    called = probe(1, "--call=use_deprecated", "--", BIN / "picomcp-deprecated")
    expect(features(called, "deprecated"), ALL_THREE)


def first_sdk() -> None:
    with listening("server.mjs") as origin:
        stdio: list[str | Path] = ["--", "node", HERE / "server.mjs"]
        expect(features(probe(0, *stdio), "deprecated"), set())
        piped = probe(1, "--call=survey", *stdio)
        http = probe(1, "--call=survey", f"--url={origin}/mcp")
        old = probe(1, "--call=survey", f"--url={origin}/sse")
    for report in (piped, http, old):
        expect(eras(report), (LEGACY_REVISIONS, False, False))
    expect(features(piped, "deprecated"), ALL_THREE)
    expect(features(piped, "removed"), {"initialize", "server-requests"})
    expect(features(http, "deprecated"), ALL_THREE)
    expect(features(http, "removed"), {"initialize", "server-requests", "sessions"})
    expect(features(http, "removed", "declared"), {"http-get", "sse-resumption"})
    expect(features(http, "deprecated", "declared"), {"logging", "http-sse"})
    expect(http["probe"]["http"], {"sessions": True, "httpSse": "/sse", "headersEnforced": {}})
    expect(features(old, "deprecated"), ALL_THREE | {"http-sse"})


def second_sdk() -> None:
    stdio: list[str | Path] = ["--", "node", HERE / "server2.mjs"]
    with listening("server2.mjs") as origin:
        piped, http = probe(0, *stdio), probe(0, f"--url={origin}/mcp")
    for report in (piped, http):
        expect((eras(report), report["findings"]), (([MODERN, *LEGACY_REVISIONS], True, True), []))
    enforced = {"MCP-Protocol-Version": True, "Mcp-Method": True, "Mcp-Name": True}
    expect(http["probe"]["http"], {"sessions": False, "httpSse": None, "headersEnforced": enforced})
    called = probe(1, "--call=survey", *stdio)
    expect((features(called, "deprecated"), called["probe"]["ready"]), ({"roots", "sampling"}, False))
