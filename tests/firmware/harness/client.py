"""The official Python client, with QEMU as its stdio server."""

import asyncio
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent, TextResourceContents

from . import build, expect, require
from .build import Image
from .device import TIMEOUT


def connect(image: Image, mode: str) -> Client:
    command, *args = image.command
    return Client(StdioServerParameters(command=command, args=args), mode=mode, read_timeout_seconds=TIMEOUT)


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


async def embassy(client: Client) -> None:
    expect(await text(client, "wait", ms=20), "done", "wait")
    require(int(await resource(client, "clock://uptime")) >= 0, "the uptime")


async def announces(image: Image, uri: str, tool: str, **arguments: Any) -> None:
    async with connect(image, "auto") as client, client.listen(resource_subscriptions=[uri]) as events:
        await text(client, tool, **arguments)
        event = await asyncio.wait_for(anext(aiter(events)), TIMEOUT)
        expect(getattr(event, "uri", event), uri, "the changed resource")


async def session() -> None:
    for mode, revision in [("auto", "2026-07-28"), ("legacy", "2025-11-25")]:
        for image, checks in zip(build.examples(), [minimal, board, embassy, None], strict=True):
            async with connect(image, mode) as client:
                expect(client.protocol_version, revision, "the revision")
                expect(await text(client, "echo", text='"é"\n😀'), '"é"\n😀', "echo")
                expect(await text(client, "add", a=2**31 - 1, b=1), str(2**31), "add")
                if checks:
                    await checks(client)
    await announces(build.board(), "gpio://pins", "gpio_write", pin=1, high=True)
    await announces(build.embassy(), "clock://uptime", "wait", ms=1)


def check() -> None:
    asyncio.run(session())
