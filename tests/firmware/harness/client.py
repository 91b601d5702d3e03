"""The official Python client, on each image."""

import asyncio
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent, TextResourceContents

from . import Failed, build, expect, in_parallel, require
from .build import Image
from .device import TIMEOUT

MODES = {"2026-07-28": "auto", "2025-11-25": "legacy"}


async def text(client: Client, tool: str, *, fails: bool = False, **arguments: Any) -> str:
    result = await client.call_tool(tool, arguments)
    expect(result.is_error, fails, f"isError of {tool} {arguments}")
    content = result.content[0]
    assert isinstance(content, TextContent)
    return content.text


async def resource(client: Client, uri: str) -> str:
    content = (await client.read_resource(uri, cache_mode="bypass")).contents[0]
    assert isinstance(content, TextResourceContents)
    return content.text


async def announces(client: Client, uri: str, tool: str, **arguments: Any) -> None:
    async with client.listen(resource_subscriptions=[uri]) as events:
        await text(client, tool, **arguments)
        event = await asyncio.wait_for(anext(aiter(events)), TIMEOUT)
        expect(getattr(event, "uri", event), uri, "the changed resource")


async def minimal(client: Client) -> None:
    expect([tool.name for tool in (await client.list_tools()).tools], ["echo", "add", "set_led"], "the tools")
    expect(await text(client, "set_led", on=True, brightness=40), "ok", "set_led")
    refusal = await text(client, "set_led", fails=True, on=True, brightness=150)
    require("brightness" in refusal and "100" in refusal, f"an unclear refusal: {refusal}")


async def board(client: Client) -> None:
    for pin, high in [(0, True), (1, True), (0, False), (2, True)]:
        await text(client, "gpio_write", pin=pin, high=high)
        expect(await text(client, "gpio_read", pin=pin), "high" if high else "low", f"pin {pin}")
    expect(await resource(client, "gpio://pins"), "011", "the pins")
    result = await client.call_tool("set_led_level", {"level": 0.333})
    expect(result.structured_content, {"percent": 33, "level": 0.33}, "a structured result")
    expect(await text(client, "pulse", pin=0, ms=20), "done", "pulse")
    if client.protocol_version == "2026-07-28":
        await announces(client, "gpio://pins", "gpio_write", pin=0, high=True)


async def embassy(client: Client) -> None:
    expect(await text(client, "wait", ms=20), "done", "wait")
    if client.protocol_version == "2026-07-28":
        await announces(client, "clock://uptime", "wait", ms=1)
        require(int(await resource(client, "clock://uptime")) >= 1, "a second was announced before it had passed")


async def session(command: list[str], revision: str, image: str) -> None:
    server = StdioServerParameters(command=command[0], args=command[1:])
    try:
        async with Client(server, mode=MODES[revision], read_timeout_seconds=TIMEOUT) as client:
            expect(client.protocol_version, revision, "the revision")
            expect(await text(client, "echo", text='"é"\n😀'), '"é"\n😀', "echo")
            expect(await text(client, "add", a=2**31 - 1, b=1), str(2**31), "add")
            if own_tools := {"minimal": minimal, "board": board, "embassy-mps2": embassy}.get(image):
                await own_tools(client)
    except ExceptionGroup as group:
        raise Failed(f"the Python client, at {revision}, on {image}: {group!r}") from group


def check() -> None:
    def drive(image: Image) -> None:
        for revision in MODES:
            asyncio.run(session(image.command(), revision, image.name))

    in_parallel(drive, build.examples())
