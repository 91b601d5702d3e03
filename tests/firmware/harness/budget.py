"""The footprint of `minimal`, against its budget."""

import json
import re
from collections.abc import Callable

from . import Failed, build, expect, greenhouse, instructions, messages, pieces, require, seal, tasks, uploads
from .device import INITIALIZE, INTERRUPT_STACK, META, Device, call, frame, text
from .row import KIB, Row

RAM_START = 0x2000_0000

# Each gets one reply, and none starts the LED's timer, so no interrupt comes while it is served.
WORKLOAD = [
    frame("server/discover", {}),
    frame("tools/list", {}),
    frame("tools/list", {"cursor": "x"}),
    frame("tools/list", {}, meta=META | {"io.modelcontextprotocol/protocolVersion": "1999-01-01"}),
    frame("logging/setLevel", {}),
    frame("unknown", {}),
    call("echo", {"text": 'é\n"\x01😀' * 20}, "id"),
    call("echo", {"text": {"a": [1]}}),
    call("echo", {"text": "x" * 2000}),
    call("echo", {}),
    call("add", {"a": -(2**31), "b": -1e3}),
    call("add", {"a": "1", "b": 2}),
    call("set_led", {"on": True}),
    call("set_led", {"on": True, "brightness": 150}),
    call("unknown", {}),
    call("echo", {"text": json.loads("[" * 70 + "]" * 70)}),
    b'{"id":1,"method":"\xc3\\ud800"}\n',
    b"{]\n",
    b"[]\n",
    INITIALIZE,
    b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n',
    b'{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n',
    call("add", {"a": 1, "b": 2}, meta={}),
]

FIELD_TYPES = [
    ("u8", "bool", "&'a str"),
    ("i32", "Option<u16>", "bool"),
    ("&'a str", "u32", "Option<i16>"),
    ("u16", "u16", "Option<bool>"),
    ("i8", "Option<&'a str>", "u32"),
    ("bool", "i32", "i32"),
]

FLOAT_ITEMS = """
#[derive(serde::Serialize, picomcp::Describe)]
struct Halved { half: f32 }
"""


def peak_stack(lines: list[bytes]) -> int:
    with Device(build.minimal(), paint=True) as device:
        for line in lines:
            device.ask(line)
        return device.peak_stack()


def ram() -> list[Row]:
    peak = peak_stack(WORKLOAD)
    with Device(build.minimal(), paint=True) as device:
        statics = device.stack.start - RAM_START
        # The same work, with input and the LED's timer interrupting it throughout.
        text(device.ask(call("set_led", {"on": True, "brightness": 50})))
        device.send(b"".join(WORKLOAD * 5))
        for _ in WORKLOAD * 5:
            device.receive()
        require(device.peak_stack() <= peak + INTERRUPT_STACK, "an interrupt took more stack than is allowed for")
    return [
        Row("RAM, bytes", statics + peak + INTERRUPT_STACK, 2432),
        Row("  statics", statics),
        Row("  peak stack, with the frame and output buffers", peak),
        Row("  allowance for an interrupt", INTERRUPT_STACK),
    ]


def stack_is_constant() -> None:
    def inputs(depth: int, length: int) -> list[bytes]:
        nested = json.loads('{"a":[' * depth + "1" + "]}" * depth)
        return [
            call("echo", {"text": "x\n" * length, "extra": nested}),
            call("echo", {"text": nested}),
            call("echo", {"text": "x" * (KIB + length * 100)}),
            call("echo", {"text": "?"}).replace(b'"?"', b"[" * (64 + depth * 10) + b"]" * (64 + depth * 10)),
        ]

    expect(peak_stack(inputs(30, 150)), peak_stack(inputs(2, 40)), "peak stack for deep and long input")


def further_tools(count: int) -> int:
    """The flash that `count` three-field tools add, less their names and descriptions."""
    variants, arms, texts = "", "", 0
    for index, types in enumerate(FIELD_TYPES[:count]):
        tool, description = f"Tool{index}", f"Does job {index}."
        names = [f"{name}{index}" for name in ("first", "second", "third")]
        fields = ", ".join(f"{name}: {kind}" for name, kind in zip(names, types, strict=True))
        variants += f"/// {description}\n{tool} {{ {fields} }},\n"
        used = ", ".join(names)
        arms += f'Board::{tool} {{ {used} }} => {{ core::hint::black_box(({used})); reply.send("ok") }}\n'
        texts += len(tool) + len(description) + sum(map(len, names))
    image = build.extended_minimal(f"tools{count}", "", variants, arms)
    with Device(image) as device:
        reply = device.ask(call("tool0", {"first0": 1, "second0": True, "third0": "x"}))
        expect(text(reply), "ok", "an added tool")
    return image.flash - build.minimal().flash - texts


def floats() -> int:
    variant = "/// Halves a number.\n#[tool(output = Halved)]\nHalve { value: f32 },\n"
    arm = "Board::Halve { value } => reply.send(picomcp::Structured(Halved { half: value / 2.0 })),\n"
    image = build.extended_minimal("float", FLOAT_ITEMS, variant, arm)
    with Device(image) as device:
        # Just above the midpoint of two floats: a reader that goes through f64 rounds it down.
        line = call("halve", {"value": "?"}).replace(b'"?"', b"16777217.00000000000000000001")
        expect(device.ask(line)["result"]["structuredContent"], {"half": 8388609}, "a correctly rounded f32")
    return image.flash - build.minimal().flash


def decimal() -> int:
    """The flash that a reading in words adds. The float comes from its bits, so that none is parsed."""
    variant = "/// Reads.\nRead { bits: u32 },\n"
    arm = 'Board::Read { bits } => reply.send(("Now ", picomcp::Decimal::new(f32::from_bits(bits), 1), " C.")),\n'
    image = build.extended_minimal("decimal", "", variant, arm, "--features=forbid-panics")
    with Device(image) as device:
        expect(text(device.ask(call("read", {"bits": 0x41AB_AE14}))), "Now 21.5 C.", "21.46 with one decimal")
    return image.flash - build.minimal().flash


def panic_check_can_fail() -> None:
    arm = "Board::Index { at } => reply.send([1, 2, 3][usize::from(at)]),\n"
    try:
        build.extended_minimal("panics", "", "/// Indexes.\nIndex { at: u8 },\n", arm, "--features=forbid-panics")
    except Failed as failure:
        require("undefined symbol: a_panic_path_is_linked" in str(failure), f"the wrong failure: {failure}")
    else:
        raise Failed("an image that can panic was linked")


def flash() -> list[Row]:
    symbols = build.minimal().symbols
    modern = build.build(build.MICROBIT, "minimal", "--no-default-features")
    return [
        Row("Flash, bytes", build.minimal().flash, 18 * KIB + 512),
        Row("  without `legacy`", modern.flash, 18_000),
        Row("Panic symbols", sum(bool(re.search("panicking|rust_begin_unwind", name)) for name in symbols), 0),
        Row("Heap symbols", sum(bool(re.search("__rust_alloc|malloc", name)) for name in symbols), 0),
    ]


def growth() -> list[Row]:
    many = len(FIELD_TYPES)
    return [
        Row("One further three-field tool, flash beyond its texts", further_tools(1), 600),
        Row(f"  each of {many}, of mixed types", -(-further_tools(many) // many), 600),
        Row("One f32 argument and one f32 result, flash", floats(), 10 * KIB),
        Row("A tool that answers with a `Decimal` in words, flash", decimal(), KIB + 512),
    ]


def checked() -> list[Row]:
    """What `minimal` grows by with the checked link."""
    plain = build.minimal()
    image = build.changed_minimal("checked", {"Engine::new(": "Engine::checked("}, "", "--features=forbid-panics")

    def peak() -> int:
        with Device(image, paint=True) as device:
            for line in WORKLOAD:
                device.ask(line)
            pieces.send_checked(device, b"".join(WORKLOAD))
            return device.peak_stack()

    # The next piece can interrupt the board at its deepest, and `minimal`'s RAM allows for that already.
    stack = min(peak() for _ in range(8)) - peak_stack(WORKLOAD)
    statics = image.symbols["_stack_end"] - plain.symbols["_stack_end"]
    require(any("transport7checked" in name for name in image.symbols), "the link's symbols have other names")
    return [
        Row("The checked link, flash", image.flash - plain.flash, 2 * KIB),
        Row("  RAM", statics + stack, 256),
        Row("  its symbols in `minimal`", sum("transport7checked" in name for name in plain.symbols), 0),
    ]


def others() -> list[Row]:
    return [Row(f"For comparison, the flash of `{image.name}`", image.flash) for image in build.examples()[1:]]


GROUPS = {
    "flash": flash,
    "ram": ram,
    "instructions": instructions.rows,
    "growth": growth,
    "messages": messages.rows,
    "upload": uploads.rows,
    "checked": checked,
    "seal": seal.rows,
    "task-cost": tasks.rows,
    "others": others,
    "product": greenhouse.rows,
}


def check(*groups: Callable[[], list[Row]]) -> None:
    print(f"| {'`minimal` on thumbv6m':<58} | Measured | At most |\n| {'-' * 58} | -------: | ------: |")
    over = []
    for group in groups:
        rows = group()
        print(*rows, sep="\n", flush=True)
        over += [row.name.strip() for row in rows if row.over]
    require(not over, f"over budget: {'; '.join(over)}")


def no_panics() -> None:
    for flags in [(), ("--no-default-features",)]:
        build.build(build.MICROBIT, "minimal", "--features=forbid-panics", *flags)
    panic_check_can_fail()
