"""What HTTP adds to `minimal`, and the official Python client against both HTTP images."""

import asyncio
import json
import socket
import sys
import time
from dataclasses import replace
from http.client import HTTPConnection

from mcp import Client

from . import Failed, budget, build, client, expect, hosts, require
from .build import Image
from .device import LOOPBACK, TIMEOUT, Device, free_port
from .row import Row

ALIGNMENT_NOISE = 32
"""Any change of features reorders code, which moves the size by a few instructions."""
ENDPOINT = 'static ENDPOINT: picomcp::http::Endpoint = picomcp::http::Endpoint::new("/mcp");\n'


def minimal_over_http() -> Image:
    changes = {
        "Engine::new(buffers)": "Engine::http(buffers, &ENDPOINT)",
        "    loop {\n": "    loop {\nmcp.engine().reset();\n",
    }
    return build.changed_minimal("minimal-http", changes, ENDPOINT, "--features=http")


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


def post_workload(port: int) -> None:
    """Sends the frames by which the stack of `minimal` is measured, with the headers that fit them."""
    connection = HTTPConnection(LOOPBACK, port, timeout=TIMEOUT)
    statuses = set()
    for frame in budget.WORKLOAD:
        headers = {"Content-Type": "application/json"}
        if b'protocolVersion":"2026' in frame:
            request = json.loads(frame)
            headers |= {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": request["method"]}
            headers |= {"Mcp-Name": request["params"].get("name", "")}
        connection.request("POST", "/mcp", frame, headers)
        response = connection.getresponse()
        expect(json.load(response)["jsonrpc"], "2.0", "a response's body")
        statuses.add(response.status)
    connection.close()
    expect(statuses, {200, 400, 404, 413}, "the workload's statuses")


def names_http(image: Image) -> bool:
    return any("picomcp4http" in name or "httparse" in name for name in image.symbols)


def on_uart() -> list[Row]:
    """The UART is a TCP server that takes one connection at a time."""
    image, lines, port = minimal_over_http(), build.minimal(), free_port()
    serial = f"tcp:{LOOPBACK}:{port},server=on,wait=off,nodelay=on"
    runner = tuple(serial if word == "stdio" else word for word in image.runner)
    with Device(replace(image, runner=runner), paint=True) as device:
        await_port(port)
        post_workload(port)
        ram = device.stack.start + device.peak_stack()
        asyncio.run(use_minimal(port))
        hosts.directly([sys.executable, str(build.ROOT / "tests/firmware/post.py"), str(port)], "HTTP")
    ram -= lines.symbols["_stack_end"] + budget.peak_stack(budget.WORKLOAD)
    unused = build.build(build.MICROBIT, "minimal", "--features=http")
    require(names_http(image) and not names_http(unused), "HTTP's symbols must be in the HTTP image alone")
    return [
        Row("Flash that HTTP adds, bytes", image.flash - lines.flash),
        Row("RAM that HTTP adds, bytes", ram),
        Row("Flash that the feature adds to an image on lines", unused.flash - lines.flash, ALIGNMENT_NOISE),
    ]


async def use_network(port: int) -> None:
    uri, words = "relay://state", '"é"\n😀' * 30
    for revision, mode in client.MODES.items():
        async with connect(port, mode) as session:
            expect(session.protocol_version, revision, "the revision")
            expect(await client.text(session, "echo", text=words), words, "echo")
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
