"""The HTTP example on real sockets, with the official Python client and clients that pause."""

import asyncio
import socket
import subprocess
from contextlib import ExitStack
from http.client import HTTPResponse
from urllib.parse import urlsplit

from harness import client, expect, require
from harness.device import LOOPBACK, TIMEOUT
from mcp import Client

from .project import path

LINKS = 4


def request(term: int) -> bytes:
    body = (
        f'{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"add","arguments":{{"a":{term},"b":10}}}}}}'
    )
    head = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


async def use(url: str) -> None:
    for revision, mode in client.MODES.items():
        async with Client(url, mode=mode, read_timeout_seconds=TIMEOUT) as session:
            expect(session.protocol_version, revision, "the revision")
            expect(await client.text(session, "add", a=2, b=3), "5", "add")
            require("`b`" in await client.text(session, "add", fails=True, a=2), "a missing argument passed")


def pause_on_every_link(port: int) -> None:
    """Each client stops within its request. The first then hangs up, and one that was waiting gets its link."""
    with ExitStack() as stack:
        peers = [stack.enter_context(socket.create_connection((LOOPBACK, port), TIMEOUT)) for _ in range(LINKS + 1)]
        for term, peer in enumerate(peers):
            peer.sendall(request(term)[:-20])
        peers[0].close()
        for term in range(LINKS, 0, -1):
            peers[term].sendall(request(term)[-20:])
            with HTTPResponse(peers[term]) as response:
                response.begin()
                require(f'"text":"{term + 10}"' in (body := response.read().decode()), f"client {term} got {body}")


def check() -> None:
    with subprocess.Popen([path("host", "sockets"), "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            url = server.stderr.readline().strip()
            pause_on_every_link(urlsplit(url).port or 0)
            asyncio.run(use(url))
            expect(server.poll(), None, "the server's exit status")
        finally:
            server.kill()
