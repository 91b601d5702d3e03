"""What the firmware does on its UART."""

import base64
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import build, expect, require
from .build import Image
from .device import META, Device, call, frame, text


def wire_cases() -> None:
    tool = Path(os.environ.get("PICOMCP_TEST_DATA", build.ROOT.parent / "shared")) / "tools/check-wire"
    require(tool.exists(), f"{tool} is missing: set PICOMCP_TEST_DATA")

    def run(image: Image) -> None:
        options = ["--device", "--frame-limit", "1024", "--timeout", "30"]
        command = [sys.executable, str(tool), *options, "--", *image.command]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        print(f"{image.path.name}: {done.stdout}{done.stderr}", end="", flush=True)
        expect(done.returncode, 0, f"check-wire on {image.path.name}")

    # Side by side, as QEMU's micro:bit idles for a second before it takes its first byte.
    with ThreadPoolExecutor() as pool:
        list(pool.map(run, build.examples()))


def burst_loses_nothing(image: Image) -> None:
    """Far more input than the receive buffer holds, sent without waiting for replies."""
    with Device(image) as device:
        device.send(b"".join(call("echo", {"text": f"{n}" * 200}, n) for n in range(40)))
        for n in range(40):
            expect(text(device.receive()), f"{n}" * 200, f"a burst on {image.path.name}")


def line_error_costs_one_line(image: Image) -> None:
    with Device(image) as device:
        before, after = call("add", {"a": 1, "b": 150}, "damaged").split(b"150")
        expect(text(device.ask(call("add", {"a": 1, "b": 1}) + before + b"15")), "2", "the line before an error")
        device.send_break()
        reply = device.ask(after + call("add", {"a": 2, "b": 2}, "next"))
        if "error" in reply:
            reply = device.receive()
        expect((reply["id"], text(reply)), ("next", "4"), f"the first result after an error on {image.path.name}")


def large_replies_arrive_whole() -> None:
    with Device(build.build(build.TEST_IMAGES, "large")) as device:
        tools = device.ask(frame("tools/list", {}))["result"]["tools"]
        expect([tool["name"] for tool in tools], ["photo", *(f"channel{n}" for n in range(1, 40))], "40 tools")
        image = device.ask(call("photo", {}))["result"]["content"][0]
        expect(base64.b64decode(image["data"]), bytes(n % 251 for n in range(65536)), "a 64 KB image")


def led_drives_its_pin() -> None:
    def lit(device: Device) -> bool:
        out = int.from_bytes(device.memory(range(0x5000_0504, 0x5000_0508)), "little")
        return bool(out >> 13 & 1)

    with Device(build.minimal()) as device:
        for arguments, levels in [({"on": True}, {True}), ({"on": False, "brightness": 50}, {False})]:
            text(device.ask(call("set_led", arguments)))
            expect({lit(device) for _ in range(20)}, levels, f"the LED's pin after {arguments}")
        text(device.ask(call("set_led", {"on": True, "brightness": 50})))
        for level in (True, False, True):
            require(any(lit(device) == level for _ in range(2000)), "a dimmed LED does not pulse")


def another_task_runs_during_a_tool() -> None:
    with Device(build.embassy()) as device:
        beats = int(text(device.ask(call("count_beats", {"ms": 550}))))
        require(beats >= 4, f"{beats} heartbeats while a tool awaited 550 ms")


def deferred_call(image: Image, tool: str, arguments: dict[str, int]) -> None:
    with Device(image) as device:
        # A call that would outlast the test is pending while another is served, until it is cancelled.
        device.send(call(tool, arguments | {"ms": 60_000}, "cancelled"))
        expect(text(device.ask(call("add", {"a": 1, "b": 2}))), "3", f"a call during {tool}")
        device.send(b'{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"cancelled"}}\n')
        reply = device.ask(call(tool, arguments | {"ms": 50}, "short", META))
        expect((reply["id"], text(reply)), ("short", "done"), f"the deferred reply of {tool}")


def devices() -> None:
    for image in build.examples():
        burst_loses_nothing(image)
    # QEMU has no way to raise an error in the UART of the MPS2.
    for image in (build.minimal(), build.board(), build.riscv()):
        line_error_costs_one_line(image)
    large_replies_arrive_whole()
    led_drives_its_pin()
    another_task_runs_during_a_tool()
    deferred_call(build.board(), "pulse", {"pin": 0})
    deferred_call(build.embassy(), "wait", {})


def defmt() -> None:
    image = build.build(build.MICROBIT, "minimal", "--features=defmt")
    build.cargo(build.DECODER, "build", "--quiet", "--locked")
    log, uart = build.TARGET / "defmt.log", build.TARGET / "defmt.uart"
    raise NotImplementedError
