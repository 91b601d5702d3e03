"""Replays what real hosts sent to `minimal`, through the bridge."""

import json
import subprocess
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


def check() -> None:
    recordings = sorted((build.test_data() / "host-frames").glob("*.jsonl"))
    require(recordings, "there are no recorded frames")
    picomcp, image = bridge.command(), build.minimal()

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

    in_parallel(replay, recordings)
