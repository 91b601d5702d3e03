"""The SDKs over HTTP: against `serve --http`, and against `bridge --http` with a board on a pseudo-terminal."""

import json
import os
import pty
import re
import socket
import subprocess
import threading
import tty
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from typing import IO, Any
from urllib.parse import urlsplit

from . import scenarios
from .clients import CLIENTS, Client
from .session import BIN, MODERN, Json, Session, expect, until

COMMAND = BIN / "picomcp-http"
SDKS = ("typescript-1", "typescript-2", "python-1", "python-2")


class Relay:
    """A port that leads to another, and keeps what crosses it. Bytes are kept before they are passed on."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}/mcp"
        self.records: dict[str, list[bytearray]] = {"client": [], "server": []}
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        while True:
            client, _ = self.listener.accept()
            server = socket.create_connection(("127.0.0.1", self.port))
            for sender, source, sink in ("client", client, server), ("server", server, client):
                self.records[sender].append(record := bytearray())
                threading.Thread(target=self.copy, args=(source, sink, record), daemon=True).start()

    @staticmethod
    def copy(source: socket.socket, sink: socket.socket, record: bytearray) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                record.extend(data)
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def messages(self, sender: str) -> list[Json]:
        """The whole ones. Each follows a head or begins an event."""
        found = []
        for record in self.records[sender]:
            text = record.decode(errors="replace")
            for start in re.finditer(r"(\r\n\r\n|\ndata: )(?=\{)", text):
                with suppress(json.JSONDecodeError):
                    found.append(json.JSONDecoder().raw_decode(text, start.end())[0])
        return found


@contextmanager
def running(*args: str, **options: Any) -> Iterator[IO[bytes] | None]:
    with subprocess.Popen([COMMAND, *args], **options) as process:
        try:
            yield process.stdout
        finally:
            process.kill()


@contextmanager
def listening(*args: str) -> Iterator[int]:
    with running(*args, "--http", "0", stdout=subprocess.PIPE) as stdout:
        assert stdout
        port = urlsplit(stdout.readline().strip()).port
        assert port, "no URL"
        yield port


@contextmanager
def bridged() -> Iterator[int]:
    with ExitStack() as stack:
        board, port = pty.openpty()
        for descriptor in board, port:
            stack.callback(os.close, descriptor)
        tty.setraw(port)
        stack.enter_context(running("serve", stdin=board, stdout=board, stderr=subprocess.DEVNULL))
        yield stack.enter_context(listening("bridge", os.ttyname(port), "--baud", "4000000"))


def subscribe(session: Session) -> None:
    session.order("subscribe", uri="note://watched")
    session.call("note_set", key="unwatched", value="1")
    session.call("note_set", key="watched", value="1")
    expect(until("update", lambda: session.events["updated"])[0], "note://watched")
    session.order("unsubscribe", uri="note://watched")


def cancel(session: Session, relay: Relay) -> None:
    """A modern client closes its request, and a legacy one sends a notification."""
    arguments = {"ms": 20000}
    session.events["progress"].clear()
    session.order("start", name="wait", arguments=arguments)
    until("progress", lambda: [step for step in session.events["progress"] if step[1] == 20000])
    [call] = [it for it in relay.messages("client") if it.get("params", {}).get("arguments") == arguments]
    expect(session.order("cancel", request_id=call["id"]), "cancelled")

    def steps() -> int:
        return sum(it.get("params", {}).get("total") == 20000 for it in relay.messages("server"))

    def has_stopped() -> bool:
        before = steps()
        expect(session.call("wait", ms=2200), "Waited 2200 ms.")
        return steps() == before

    until("end of the progress", has_stopped)
    assert "Waited 20000 ms." not in json.dumps(relay.messages("server")), "the call ran to its end"


def era(session: Session, relay: Relay) -> None:
    requests = [it for it in relay.messages("client") if "method" in it and "id" in it]
    claimed = {it.get("params", {}).get("_meta", {}).get(scenarios.VERSION_KEY) for it in requests}
    expect(claimed, {MODERN if session.revision == MODERN else None})


def check(client: Client, revision: str, name: str, start: Callable[[], AbstractContextManager[int]]) -> None:
    with start() as port:
        relay = Relay(port)
        with client.open(revision, f"http-{name}", relay.url) as session:
            session.connect()
            for scenario in (
                scenarios.list_tools,
                scenarios.call_tools,
                scenarios.read,
                scenarios.complete,
                subscribe,
                scenarios.list_changed,
                scenarios.progress,
                partial(cancel, relay=relay),
                scenarios.decline,
                scenarios.accept,
                partial(era, relay=relay),
            ):
                scenario(session)


SERVERS: dict[str, Callable[[], AbstractContextManager[int]]] = {
    "serve": partial(listening, "serve"),
    "bridge": bridged,
}
CHECKS: dict[str, Callable[[], None]] = {
    f"{name} --http with {client.name} {revision}": partial(check, client, revision, name, start)
    for name, start in SERVERS.items()
    for client in CLIENTS
    if client.name in SDKS
    for revision in client.revisions
}
