"""Runs the C programs: the tests of the interface, the wire cases, and the official Python client."""

import asyncio
import base64
import json
import sys
from typing import Any

from harness import Failed, bridge, build, client, expect, in_parallel, require
from harness.device import TIMEOUT, Device
from mcp import Client, StdioServerParameters, types

from .project import MACHINES, STRICT, TESTS, attempt, commands, image, path, run


def report(where: str, lines: list[str]) -> None:
    failures = "\n".join(line for line in lines if not line.startswith("ok "))
    require(failures == "end: passed", f"{where}:\n{failures}")
    print(f"{where}: {len(set(lines)) - 1} checks")


def unit(prefix: str = "") -> None:
    report(f"{prefix}host", attempt(path(f"{prefix}host", "unit"))[1].splitlines())
    lines = [""]
    with Device(image(f"{prefix}mps2", "unit")) as device:
        while not lines[-1].startswith("end: "):
            lines.append(device.lines.get(timeout=TIMEOUT).decode(errors="replace").rstrip())
    report(f"{prefix}mps2", lines[1:])


def deprecated() -> None:
    command = ["gcc", *STRICT, "-fsyntax-only", str(TESTS / "unit/deprecated.c")]
    compiles, errors = attempt(*command)
    require(not compiles and "implicit declaration" in errors, f"the features are there unasked: {errors}")
    warnings = run(*command, "-DPICOMCP_DEPRECATED", "-Wno-error")
    for feature in ["Logging", "Roots", "Sampling"]:
        require(f"{feature} is deprecated" in warnings, f"the compiler does not warn of {feature}")
    unit("deprecated-")


def wire_cases() -> None:
    tool = [sys.executable, str(build.test_data() / "tools/check-wire")]

    def check(command: list[str]) -> None:
        output = run(*tool, "--device", "--frame-limit", "1024", "--timeout", "60", "--", *command)
        print(f"{command[2] if len(command) > 1 else 'the host'}: {output}", end="")

    in_parallel(check, commands("minimal"))


async def use_lamp(command: list[str], revision: str) -> None:
    answers, notes = [True, False], []

    async def confirm(*_: Any, **__: Any) -> types.ElicitResult:
        return types.ElicitResult(action="accept", content={"confirm": answers.pop(0)})

    async def note_progress(progress: float, total: float | None, message: str | None) -> None:
        notes.append((progress, total, message))

    server = StdioServerParameters(command=command[0], args=command[1:], env={"ASAN_OPTIONS": "detect_leaks=0"})
    mode = client.MODES[revision]
    async with Client(server, mode=mode, read_timeout_seconds=2 * TIMEOUT, elicitation_callback=confirm) as lamp:
        expect(lamp.protocol_version, revision, "the revision")
        result = await lamp.call_tool("set", {"level": 0.33})
        expect(result.structured_content, {"on": True, "level": 0.33}, "a structured result")
        require("`level`" in await client.text(lamp, "set", fails=True, level=2), "a level out of range passed")
        await lamp.call_tool("fade", {"ms": 50}, progress_callback=note_progress)
        expect(notes[-1:], [(5, 5, None)], "the last progress")
        expect(json.loads(await client.resource(lamp, "lamp://state"))["on"], False, "the lamp after its fade")
        pattern = bytes(range(256)) * 8
        loaded = await client.text(lamp, "load_pattern", data=base64.b64encode(pattern).decode())
        expect(loaded, str(sum(pattern)), "an upload")
        expect(await client.text(lamp, "erase_pattern"), "erased", "a confirmed call")
        require("kept" in await client.text(lamp, "erase_pattern", fails=True), "a declined call ran")
        expect(await client.resource(lamp, "lamp://manual"), "Set a level from 0 to 1.\n" * 100, "a stream")
        expect(len((await lamp.get_prompt("evening")).messages), 1, "the prompt's messages")
        if revision == "2026-07-28":
            await client.announces(lamp, "lamp://uptime", "set")


def use(program: str, command: list[str]) -> None:
    for revision in client.MODES:
        try:
            asyncio.run(use_lamp(command, revision) if program == "lamp" else client.session(command, revision, ""))
        except ExceptionGroup as group:
            raise Failed(f"{command} at {revision}: {group!r}") from group


def clients() -> None:
    programs = [("minimal", command) for command in commands("minimal")]
    programs += [("lamp", command) for command in commands("lamp")]
    in_parallel(lambda pair: use(*pair), programs)


def through_bridge() -> None:
    picomcp = bridge.command()

    def drive(pair: tuple[str, build.Image]) -> None:
        program, firmware = pair
        with bridge.plugged_in(firmware) as port:
            use(program, [picomcp, "bridge", *(["--require-checked"] if program == "lamp" else []), str(port)])

    in_parallel(drive, [(program, image(board, program)) for program in ["minimal", "lamp"] for board in MACHINES])
