"""Counts the instructions that requests take on the Cortex-M0."""

import re

from . import build, expect, require
from .device import META, Device, Json, call, frame, text
from .row import Row

TICKS_PER_INSTRUCTION = 16.384
"""Under `-icount shift=10` an instruction takes 2^10 ns, and the timer ticks at 16 MHz."""

CLIENT = META | {
    "io.modelcontextprotocol/clientInfo": {"name": "client", "version": "1.0.0"},
    "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
}
ESCAPED = 'Line one\n\t"quoted" C:\\path, 21 °C 😀\n' * 3


def boot(binary: str, example: str) -> Device:
    """Boots a test image, having checked that it has the tools and the profile of an example."""
    profiles = [build.toml(package / "Cargo.toml")["profile"] for package in (build.TEST_IMAGES, build.MICROBIT)]
    expect(profiles[0], profiles[1], "the benchmark's profile")
    sources = [build.TEST_IMAGES / f"src/bin/{binary}.rs", build.MICROBIT / "src/bin" / example]
    tools = [re.findall(r"derive\(Tools\).*?static SERVER.*?;", source.read_text(), re.DOTALL) for source in sources]
    require(tools[0] and tools[0] == tools[1], f"the tools of {binary} differ from those of {example}")
    return Device(build.build(build.TEST_IMAGES, binary), "-icount", "shift=10")


def rows() -> list[Row]:
    with boot("bench", "minimal.rs") as minimal, boot("bench-board", "board/main.rs") as board:
        first = minimal.receive()

        def count(ticks: int) -> int:
            return round((ticks - int(first["nothing"])) / TICKS_PER_INSTRUCTION)

        def serve(device: Device, line: bytes) -> tuple[Json, int]:
            return device.ask(line), count(device.receive()["ticks"])

        thousand = count(first["thousand"])
        require(abs(thousand - 1000) <= 4, f"1000 instructions were counted as {thousand}")
        # The image serves its own 311 bytes first.
        reply, echo = serve(minimal, b"")
        expect(text(reply), "hello", "echo")
        reply, add = serve(minimal, call("add", {"a": 2_000_000_001, "b": 1_987_654_321}, 7, CLIENT))
        expect(text(reply), "3987654322", "add")
        reply, escaped = serve(minimal, call("echo", {"text": ESCAPED}, 7, CLIENT))
        expect(text(reply), ESCAPED, "an escaped text")
        reply, refused = serve(minimal, call("set_led", {"on": True, "brightness": 150}, 7, CLIENT))
        require(reply["result"]["isError"], f"150 percent was taken: {reply}")
        reply, short_list = serve(minimal, frame("tools/list", {}, 7, CLIENT))
        expect(len(reply["result"]["tools"]), 3, "the number of tools")
        reply, listed = serve(board, frame("tools/list", {}, 7, CLIENT))
        expect(len(reply["result"]["tools"]), 7, "the number of tools")
        reply, short_float = serve(board, call("set_led_level", {"level": 0.333}, 7, CLIENT))
        expect(reply["result"]["structuredContent"], {"percent": 33, "level": 0.33}, "a float")
        reply, long_float = serve(board, call("set_led_level", {"level": 0.1 + 0.2}, 7, CLIENT))
        expect(reply["result"]["structuredContent"], {"percent": 30, "level": 0.3}, "a long float")
    return [
        Row("A 311-byte tools/call, instructions", echo, 12_400),
        Row("  the parse to typed arguments", count(first["parse"]), count(first["peer"]) - 1),
        Row("  the same parse by serde-json-core", count(first["peer"])),
        Row("`add` of two ten-digit numbers, instructions", add, 18_000),
        Row(f"`echo` of {len(ESCAPED)} characters, 24 of them escaped", escaped, 27_000),
        Row("An argument out of range", refused, 24_000),
        Row("tools/list, 831 bytes", short_list, 50_000),
        Row("`board`: tools/list of seven tools", listed, 50_000),
        Row("`board`: a float in and out", short_float, 37_000),
        Row("  with 17 digits", long_float, 60_000),
    ]
