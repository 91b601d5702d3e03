"""Replays what real hosts sent to `minimal`, directly and through the bridge."""

import json
import subprocess
import sys
import threading
from pathlib import Path

from . import bridge, build, expect, in_parallel, require
from .device import Json, text


def judge(request: Json, reply: Json) -> None:
    expect(reply.get("id"), request["id"], "the id")
    require("result" in reply, f"{request['method']} failed: {reply}")
    match request:
        case {"method": "server/discover"}:
            require("2026-07-28" in reply["result"]["supportedVersions"], f"a wrong discovery: {reply}")
        case {"method": "tools/list"}:
            expect([tool["name"] for tool in reply["result"]["tools"]], ["echo", "add", "set_led"], "the tools")
        case _:
            expect(request["params"]["name"], "add", "the recorded call")
            expect(text(reply), str(sum(request["params"]["arguments"].values())), "the sum")


def recordings() -> list[Path]:
    found = sorted((build.test_data() / "host-frames").glob("*.jsonl"))
    require(found, "there are no recorded frames")
    return found


def directly(command: list[str], name: str) -> None:
    """The hosts' habits and recordings, on the stdio of a `command` whose frame buffer has 1 KiB."""
    data = build.test_data()
    options = ["--cases", str(data / "wire-cases/hosts.jsonl"), "--device", "--frame-limit", "1024", "--timeout", "60"]
    done = subprocess.run([sys.executable, data / "tools/check-wire", *options, "--", *command], check=False)
    expect(done.returncode, 0, f"the hosts' habits on {name}")
    for recording in recordings():
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            assert server.stdin and server.stdout
            deadline = threading.Timer(300, server.kill)
            deadline.start()
            try:
                for line in recording.read_bytes().splitlines():
                    server.stdin.write(line + b"\n")
                    server.stdin.flush()
                    reply = server.stdout.readline()
                    require(reply, f"{name} left {recording.name} unanswered")
                    judge(json.loads(line), json.loads(reply))
            finally:
                deadline.cancel()
                server.kill()


def check() -> None:
    picomcp, image = bridge.command(), build.minimal()
    directly(image.command(), image.name)

    def replay(recording: Path) -> None:
        frames = recording.read_bytes()
        with bridge.plugged_in(image) as port:
            command = [picomcp, "bridge", str(port)]
            done = subprocess.run(command, input=frames, stdout=subprocess.PIPE, timeout=300, check=False)
        expect(done.returncode, 0, f"the bridge's status after {recording.name}")
        requests = [json.loads(line) for line in frames.splitlines()]
        replies = [json.loads(line) for line in done.stdout.splitlines()]
        expect(len(replies), len(requests), f"the number of replies to {recording.name}")
        for request, reply in zip(requests, replies, strict=True):
            judge(request, reply)

    in_parallel(replay, recordings())
