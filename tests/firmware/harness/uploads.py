"""Arguments larger than RAM: `board`'s tool `store`, and what uploads cost."""

import base64
import json
import random
import re
import subprocess
import tempfile
import threading
import zlib
from dataclasses import replace

from . import bridge, build, expect, in_parallel, require
from .device import INTERRUPT_STACK, META, TIMEOUT, Device, Json, call, text
from .instructions import TICKS_PER_INSTRUCTION
from .row import KIB, Row

LARGE = 100 * KIB
LINE_ADDRESS = 0x1_0000
"""Where `bench-upload` looks for its line."""

SERVE = "_ = mcp.serve::<Board>(&SERVER, |tool, reply| match tool {\n"
# The loop of `minimal`, with a place for the pieces.
SERVE_UPLOADS = """
let Ok(true) = mcp.wait() else { continue };
let reply = match mcp.next(&SERVER) {
    Ok(Some(picomcp::blocking::Event::Upload(piece))) => { length = piece.offset + piece.bytes.len(); continue }
    Ok(Some(picomcp::blocking::Event::Call(reply))) => reply,
    _ => continue,
};
_ = reply.request().parse::<Board>().map(|tool| match tool {
    Board::Store { data: _data } => reply.send(length as u32),
"""


def file(size: int) -> tuple[Json, str]:
    """The arguments for so many bytes, and the answer to them."""
    data = random.Random(size).randbytes(size)
    return {"data": base64.b64encode(data).decode()}, f"{size} {zlib.crc32(data):08x}"


def measure(size: int) -> tuple[int, int]:
    """The instructions and the peak stack of an upload, with no interrupt to disturb either."""
    arguments, answer = file(size)
    with tempfile.NamedTemporaryFile() as line:
        line.write(call("store", arguments))
        line.flush()
        options = ["-icount", "shift=10", "-device", f"loader,file={line.name},addr={LINE_ADDRESS},force-raw=on"]
        with Device(build.build(build.TEST_IMAGES, "bench-upload"), *options, paint=True) as device:
            expect(text(device.receive()), answer, f"an upload of {size} bytes")
            return round(int(device.receive()["ticks"]) / TICKS_PER_INSTRUCTION), device.peak_stack()


def rows() -> list[Row]:
    changes = {
        "enum Board<'a> {\n": "enum Board<'a> {\n/// Stores.\nStore { data: picomcp::StreamedBytes<1_000_000> },\n",
        "    let mut mcp =": "let (mut uploads, mut length) = (picomcp::Uploads::new(), 0);\nlet mut mcp =",
        "Engine::new(buffers)": "Engine::new(buffers).uploads(&mut uploads)",
        SERVE: SERVE_UPLOADS,
    }
    image, minimal = build.changed_minimal("uploads", changes, "", "--features=forbid-panics"), build.minimal()
    with Device(image) as device:
        expect(text(device.ask(call("store", file(3000)[0]))), "3000", "an upload")
    linked = [any("7uploads" in name for name in each.symbols) for each in (image, minimal)]
    expect(linked, [True, False], "the symbols of uploads, where they are used and where not")
    (tenth, tenth_stack), (whole, whole_stack) = measure(LARGE // 10), measure(LARGE)
    return [
        Row("Uploads, with a tool that takes base64, flash", image.flash - minimal.flash, 10 * KIB + 512),
        Row("`store` of 100 KiB, instructions a byte", round(whole / LARGE), 800),
        Row("  in percent of those of 10 KiB", round(10 * whole / tenth), 101),
        Row("  peak stack beyond that of 10 KiB, bytes", whole_stack - tenth_stack, 0),
    ]


def through_the_bridge(order: list[str]) -> None:
    image = build.board()
    runner = tuple("pty" if word == "stdio" else word for word in image.runner)
    with Device(replace(image, runner=runner), paint=True) as device:
        [port] = re.findall(r"/dev/\S+", device.lines.get(timeout=TIMEOUT).decode())
        with subprocess.Popen(
            [bridge.command(), "bridge", "--require-checked", port], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as picomcp:
            deadline = threading.Timer(600, picomcp.kill)
            deadline.start()

            def store(arguments: Json) -> Json:
                assert picomcp.stdin and picomcp.stdout
                members = {"name": "store", "arguments": arguments, "_meta": META}
                params = {key: members[key] for key in order}
                request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
                picomcp.stdin.write(json.dumps(request).encode() + b"\n")
                picomcp.stdin.flush()
                reply = picomcp.stdout.readline()
                require(reply, "the bridge gave no reply")
                return dict(json.loads(reply))

            def peak_stack_after(size: int) -> int:
                arguments, answer = file(size)
                expect(text(store(arguments)), answer, f"{size} bytes, in the order {order}")
                return device.peak_stack()

            try:
                peak_stack_after(0)
                small, large = peak_stack_after(3000), peak_stack_after(LARGE)
                print(f"{order}: the stack peaks at {small} bytes for 3,000 and at {large} for 100 KiB")
                require(large <= small + INTERRUPT_STACK, "the stack grew with the upload")
                refusal = store({"data": file(3000)[0]["data"] + "!"})
                require("Base64" in refusal.get("error", {}).get("message", ""), f"a late fault: {refusal}")
                peak_stack_after(2000)
            finally:
                deadline.cancel()
                picomcp.kill()


def check() -> None:
    expect(build.board().symbols["_stack_start"], 0x2000_0000 + 16 * KIB, "the end of RAM")
    bridge.command()
    in_parallel(through_the_bridge, [["name", "arguments", "_meta"], ["_meta", "arguments", "name"]])
