"""A confirmation that begins on one server process and ends on another, as behind a load balancer."""

import asyncio
import json

import httpx2
from fixture import server
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult, TextContent

KEY, OTHER_KEY = "k" * 32, "x" * 32


class Balancer(httpx2.AsyncHTTPTransport):
    """Sends the round that carries a state to the second server, and all else to the first."""

    def __init__(self, second: str) -> None:
        super().__init__()
        self.second = httpx2.URL(second)
        self.diverted = 0

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if "requestState" in json.loads(request.content).get("params", {}):
            request.url = self.second
            self.diverted += 1
        return await super().handle_async_request(request)


async def agree(*_: object, **__: object) -> ElicitResult:
    return ElicitResult(action="accept", content={"confirm": True})


async def confirm(first: str, second: str) -> str:
    balancer = Balancer(second)
    async with (
        httpx2.AsyncClient(transport=balancer, timeout=30) as http,
        Client(streamable_http_client(first, http_client=http), elicitation_callback=agree) as client,
    ):
        try:
            content = (await client.call_tool("test_input_required_result_tampered_state")).content[0]
            outcome = content.text if isinstance(content, TextContent) else repr(content)
        except MCPError as error:
            outcome = error.message
    return outcome if balancer.diverted == 1 else f"{balancer.diverted} rounds reached the second server"


def check(name: str, second_key: str, expected: str) -> None:
    with server("default", "--key", KEY) as first, server("default", "--key", second_key) as second:
        outcome = asyncio.run(confirm(first, second))
    if not outcome.startswith(expected):
        raise SystemExit(f"FAIL {name}: {outcome}")
    print(f"ok   {name}")


check("a confirmation ends on another process with the same key", KEY, "Confirmed.")
check("a process with another key refuses it", OTHER_KEY, "requestState is refused")
