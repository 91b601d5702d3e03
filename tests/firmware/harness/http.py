"""What HTTP and its sessions add to `minimal`, and the official Python client against the HTTP images."""

import asyncio
import json
import socket
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection

from mcp import Client
from mcp.types import ResourceUpdatedNotification

from . import Failed, budget, build, client, expect, hosts, require
from .build import Image
from .device import LOOPBACK, TIMEOUT, Device, free_port
from .row import Row

ALIGNMENT_NOISE = 32
"""Any change of features reorders code, which moves the size by a few instructions."""
ENDPOINT = 'static ENDPOINT: picomcp::http::Endpoint = picomcp::http::Endpoint::new("/mcp");\n'
SESSIONS = """
#[path = "tasks/chip.rs"]
mod chip;
static HUB: picomcp::Hub = picomcp::Hub::new();
static SESSIONS: picomcp::http::Sessions<chip::Chip, 2, 2> = picomcp::http::Sessions::new(chip::Chip);
"""
SESSION_ID = "Mcp-Session-Id"


def minimal_over_http(name: str, engine: str, items: str = "", setup: str = "") -> Image:
    changes = {"Engine::new(buffers)": engine, "    loop {\n": setup + "    loop {\nmcp.engine().reset();\n"}
    return build.changed_minimal(name, changes, ENDPOINT + items, "--features=http")


def await_port(port: int) -> None:
    deadline = time.monotonic() + TIMEOUT
    while time.monotonic() < deadline:
        try:
            return socket.create_connection((LOOPBACK, port), TIMEOUT).close()
        except ConnectionRefusedError:
            time.sleep(0.05)
    raise Failed(f"QEMU did not listen on port {port}")


def connect(port: int, mode: str) -> Client:
    return Client(f"http://{LOOPBACK}:{port}/mcp", mode=mode, read_timeout_seconds=TIMEOUT)


async def use_minimal(port: int) -> None:
    for revision, mode in client.MODES.items():
        async with connect(port, mode) as session:
            expect(session.protocol_version, revision, "the revision")
            expect(await client.text(session, "add", a=2, b=3), "5", "add")
            await client.minimal(session)


def post_workload(connection: HTTPConnection, session: dict[str, str]) -> None:
    """Sends the frames by which the stack of `minimal` is measured, with the headers that fit them."""
    statuses = set()
    for frame in budget.WORKLOAD:
        headers = {"Content-Type": "application/json"} | session
        if b'protocolVersion":"2026' in frame:
            request = json.loads(frame)
            headers |= {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": request["method"]}
            headers |= {"Mcp-Name": request["params"].get("name", "")}
        connection.request("POST", "/mcp", frame, headers)
        response = connection.getresponse()
        expect(json.load(response)["jsonrpc"], "2.0", "a response's body")
        statuses.add(response.status)
    expect(statuses, {200, 400, 404, 413}, "the workload's statuses")


def use_session(connection: HTTPConnection) -> None:
    def ask(verb: str, method: str, headers: dict[str, str]) -> tuple[int, str]:
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method}) if method else None
        connection.request(verb, "/mcp", body, {"Content-Type": "application/json"} | headers)
        response = connection.getresponse()
        response.read()
        return response.status, response.headers.get(SESSION_ID, "")

    _, named = ask("POST", "initialize", {})
    session = {SESSION_ID: named}
    expect(ask("POST", "ping", session), (200, ""), "a ping in the session")
    expect(ask("DELETE", "", session), (204, ""), "its end")
    expect(ask("POST", "ping", session), (404, ""), "a ping after that")
    post_workload(connection, {SESSION_ID: ask("POST", "initialize", {})[1]})


def count_symbols(image: Image, *parts: str) -> int:
    return sum(any(part in name for part in parts) for name in image.symbols)


@contextmanager
def on_port(image: Image) -> Iterator[tuple[Device, int]]:
    """The UART is a TCP server that takes one connection at a time."""
    port = free_port()
    serial = f"tcp:{LOOPBACK}:{port},server=on,wait=off,nodelay=on"
    runner = tuple(serial if word == "stdio" else word for word in image.runner)
    with Device(replace(image, runner=runner), paint=True) as device:
        await_port(port)
        yield device, port


def on_uart() -> list[Row]:
    lines, image = build.minimal(), minimal_over_http("minimal-http", "Engine::http(buffers, &ENDPOINT)")
    with on_port(image) as (device, port):
        with closing(HTTPConnection(LOOPBACK, port, timeout=TIMEOUT)) as connection:
            post_workload(connection, {})
        ram = device.stack.start + device.peak_stack()
        asyncio.run(use_minimal(port))
        hosts.directly([sys.executable, str(build.ROOT / "tests/firmware/post.py"), str(port)], "HTTP")

    engine = "Engine::http_with_sessions(buffers, &ENDPOINT, &SESSIONS, &HUB)"
    sessions = minimal_over_http("minimal-sessions", engine, SESSIONS, "chip::start(chip.TIMER1, chip.RNG);\n")
    with on_port(sessions) as (device, port), closing(HTTPConnection(LOOPBACK, port, timeout=TIMEOUT)) as connection:
        use_session(connection)
        sessions_ram = device.stack.start + device.peak_stack()

    unused = build.build(build.MICROBIT, "minimal", "--features=http")
    of_http, of_sessions = ("9transport4http", "httparse"), ("8sessions", "SESSIONS")
    require(count_symbols(image, *of_http) > 0, "HTTP's symbols have other names")
    require(count_symbols(sessions, of_sessions[0]) > 0, "the symbols of sessions have other names")
    lines_ram = lines.symbols["_stack_end"] + budget.peak_stack(budget.WORKLOAD)
    return [
        Row("Flash that HTTP adds, bytes", image.flash - lines.flash),
        Row("RAM that HTTP adds, bytes", ram - lines_ram),
        Row("Flash that the feature adds to an image on lines", unused.flash - lines.flash, ALIGNMENT_NOISE),
        Row("  its symbols there", count_symbols(unused, *of_http, *of_sessions), 0),
        Row("Flash that sessions add to HTTP, bytes", sessions.flash - image.flash),
        Row("RAM that they add, bytes", sessions_ram - ram),
        Row("  of which statics", sessions.symbols["_stack_end"] - image.symbols["_stack_end"]),
        Row("Their symbols in HTTP without them", count_symbols(image, *of_sessions), 0),
    ]


async def hear_in_session(port: int, uri: str) -> None:
    """A legacy client's update comes on its GET stream, which another task of the board serves."""
    updated = asyncio.Event()

    async def on_message(message: object) -> None:
        if isinstance(message, ResourceUpdatedNotification) and str(message.params.uri) == uri:
            updated.set()

    url = f"http://{LOOPBACK}:{port}/mcp"
    async with Client(url, mode="legacy", read_timeout_seconds=TIMEOUT, message_handler=on_message) as session:
        with warnings.catch_warnings(action="ignore"):  # The client warns that 2026-07-28 has removed it.
            await session.subscribe_resource(uri)
        await client.text(session, "set_relay", on=True)
        await asyncio.wait_for(updated.wait(), TIMEOUT)


async def use_network(port: int) -> None:
    uri, words = "relay://state", '"é"\n😀' * 30
    for revision, mode in client.MODES.items():
        async with connect(port, mode) as session:
            expect(session.protocol_version, revision, "the revision")
            expect(await client.text(session, "echo", text=words), words, "echo")
    await hear_in_session(port, uri)
    # More subscriptions than the board has sockets, so each must be freed when its client leaves.
    for on in [True, False] * 3:
        async with connect(port, "auto") as session:
            # The client learns from the list that `on` is also a header.
            await session.list_tools()
            await client.announces(session, uri, "set_relay", on=on)
            expect(await client.resource(session, uri), json.dumps(on), "the relay")


def on_ethernet() -> None:
    image, port = build.build(build.EMBASSY, "http", "--features=http"), free_port()
    with Device(image, "-nic", f"user,restrict=on,hostfwd=tcp:{LOOPBACK}:{port}-:80"):
        await_port(port)
        asyncio.run(use_network(port))


def check() -> None:
    try:
        budget.check(on_uart)
        on_ethernet()
    except ExceptionGroup as group:
        raise Failed(f"the Python client: {group!r}") from group
