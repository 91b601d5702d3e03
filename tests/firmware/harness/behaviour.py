"""What the firmware does on its UART."""

import base64
import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

from . import build, expect, in_parallel, require
from .build import Image
from .device import INITIALIZE, Device, Json, call, frame, text

CANCEL = b'{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"cancelled"}}\n'


def wire_cases() -> None:
    tool = build.test_data() / "tools/check-wire"
    require(tool.exists(), f"{tool} is missing: set PICOMCP_TEST_DATA")

    def run(image: Image) -> None:
        options = ["--device", "--frame-limit", "1024", "--timeout", "30"]
        command = [sys.executable, str(tool), *options, "--", *image.command()]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        print(f"{image.name}: {done.stdout}{done.stderr}", end="", flush=True)
        expect(done.returncode, 0, f"check-wire on {image.name}")

    in_parallel(run, build.examples())


def burst_loses_nothing(image: Image) -> None:
    """Far more input than the receive buffer holds, sent without waiting for replies."""
    with Device(image) as device:
        device.send(b"".join(call("echo", {"text": f"{n}" * 200}, n) for n in range(40)))
        for n in range(40):
            expect(text(device.receive()), f"{n}" * 200, f"a burst on {image.name}")


def line_error_costs_one_line(image: Image) -> None:
    with Device(image) as device:
        before, after = call("add", {"a": 1, "b": 150}, "damaged").split(b"150")
        expect(text(device.ask(call("add", {"a": 1, "b": 1}) + before + b"15")), "2", "the line before an error")
        device.send_break()
        refusal = device.ask(after + call("add", {"a": 2, "b": 2}, "next"))
        expect(refusal.get("error", refusal).get("code"), -32700, f"a damaged line on {image.name}")
        reply = device.receive()
        expect((reply["id"], text(reply)), ("next", "4"), f"the first result after an error on {image.name}")


def large_replies_arrive_whole(large: Image) -> None:
    with Device(large) as device:
        tools = device.ask(frame("tools/list", {}))["result"]["tools"]
        expect([tool["name"] for tool in tools], ["photo", *(f"channel{n}" for n in range(1, 40))], "40 tools")
        require(len(json.dumps(tools, separators=(",", ":"))) > 16 * 1024, "the list would fit in RAM")
        image = device.ask(call("photo", {}))["result"]["content"][0]
        expect(base64.b64decode(image["data"]), bytes(n % 251 for n in range(65536)), "a 64 KB image")


def led_drives_its_pin() -> None:
    def lit(device: Device) -> bool:
        out = int.from_bytes(device.memory(range(0x5000_0504, 0x5000_0508)), "little")
        return bool(out >> 13 & 1)

    with Device(build.minimal()) as device:
        cases: list[tuple[Json, set[bool]]] = [({"on": True}, {True}), ({"on": False, "brightness": 50}, {False})]
        for arguments, levels in cases:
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
        device.send(CANCEL)
        reply = device.ask(call(tool, arguments | {"ms": 50}, "short"))
        expect((reply["id"], text(reply)), ("short", "done"), f"the deferred reply of {tool}")


def cancelling_ends_a_pulse() -> None:
    read = call("gpio_read", {"pin": 1})
    with Device(build.board()) as device:
        expect(text(device.ask(call("pulse", {"pin": 1, "ms": 60_000}, "cancelled") + read)), "high", "a pulse")
        expect(device.ask(call("gpio_write", {"pin": 1, "high": False}))["result"]["isError"], True, "a busy pin")
        expect(text(device.ask(CANCEL + read)), "low", "a cancelled pulse")


def a_full_table_refuses_the_next_call() -> None:
    with Device(build.board()) as device:
        device.send(b"".join(call("pulse", {"pin": pin, "ms": 60_000}, pin) for pin in range(3)))
        expect(device.ask(call("pulse", {"pin": 0, "ms": 10}, "more"))["id"], "more", "the first reply")
    with Device(build.embassy()) as device:
        reply = device.ask(b"".join(call("wait", {"ms": 60_000}, n) for n in range(5)))
        expect((reply["id"], reply["error"]["code"]), (4, -32603), "a fifth wait")


def timers_lose_no_input() -> None:
    """Each wait that ends drops the `select`'s read, in the middle of a request that trickles in."""
    with Device(build.embassy()) as device:
        device.send(b"".join(call("wait", {"ms": 50 * n}, n) for n in range(1, 5)))
        for byte in call("echo", {"text": "0123456789" * 10}, 0):
            device.send(bytes([byte]))
            time.sleep(0.001)
        replies = {reply["id"]: text(reply) for reply in (device.receive() for _ in range(5))}
        expect(replies, {0: "0123456789" * 10} | dict.fromkeys(range(1, 5), "done"), "replies among timers")


def legacy_client_hears_of_changes(image: Image, uri: str, cause: bytes) -> None:
    """The change comes while the line is idle."""
    subscribe = {"jsonrpc": "2.0", "id": 1, "method": "resources/subscribe", "params": {"uri": uri}}
    with Device(image) as device:
        device.ask(INITIALIZE)
        expect(device.ask(json.dumps(subscribe).encode() + b"\n").get("result"), {}, f"subscribing to {uri}")
        notice = device.ask(cause)
        expect((notice.get("method"), notice.get("params")), ("notifications/resources/updated", {"uri": uri}), uri)


def devices() -> None:
    minimal, board, embassy, riscv = build.examples()
    checks: list[Callable[[], None]] = [
        *(partial(burst_loses_nothing, image) for image in build.examples()),
        # QEMU has no way to raise an error in the UART of the MPS2.
        *(partial(line_error_costs_one_line, image) for image in (minimal, board, riscv)),
        partial(large_replies_arrive_whole, build.build(build.TEST_IMAGES, "large")),
        led_drives_its_pin,
        another_task_runs_during_a_tool,
        partial(deferred_call, board, "pulse", {"pin": 0}),
        partial(deferred_call, embassy, "wait", {}),
        cancelling_ends_a_pulse,
        a_full_table_refuses_the_next_call,
        timers_lose_no_input,
        partial(legacy_client_hears_of_changes, board, "gpio://pins", call("pulse", {"pin": 2, "ms": 60_000}, meta={})),
        partial(legacy_client_hears_of_changes, embassy, "clock://uptime", b""),
    ]
    for check in checks:
        check()
