"""One client connected to one server, with a tap between them."""

import json
import os
import signal
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from typing import Any, TypeAlias, TypeVar

HERE = Path(__file__).resolve().parent.parent
BIN = HERE / "target/bin"
MODERN = "2026-07-28"
LEGACY = "2025-11-25"
TIMEOUT = 60

Json: TypeAlias = Any
Command: TypeAlias = Sequence[str | Path]
T = TypeVar("T")


class ClientError(Exception):
    """The message with which a client tells its user of a failure."""


def expect(actual: object, wanted: object) -> None:
    assert actual == wanted, f"expected {wanted!r:.300}, got {actual!r:.300}"


def until(what: str, look: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + TIMEOUT
    while not (found := look()):
        assert time.monotonic() < deadline, f"no {what} in {TIMEOUT} s"
        time.sleep(0.02)
    return found


class Session(ABC):
    def __init__(self, revision: str, server: Command, folder: Path) -> None:
        self.revision = revision
        self.folder = folder
        is_url = str(server[0]).startswith("http://")
        self.server = [str(word) for word in (server if is_url else (HERE / "tap", folder, *server))]
        self.events: dict[str, list[Json]] = defaultdict(list)

    @abstractmethod
    def connect(self) -> None: ...

    @abstractmethod
    def order(self, order: str, /, **params: Json) -> Json: ...

    @abstractmethod
    def close(self) -> None: ...

    def call(self, name: str, answer: Json = None, **arguments: Json) -> str:
        """The text of a tool call that must succeed."""
        result = self.order("call", name=name, arguments=arguments, answer=answer)
        assert not result.get("isError"), result
        [block] = result["content"]
        return str(block["text"])

    def traffic(self) -> list[tuple[str, Json]]:
        """Every frame so far, with its sender."""
        lines = (self.folder / "frames").read_bytes().split(b"\n")[:-1]
        return [(sender.decode(), json.loads(frame)) for sender, frame in (line.split(b" ", 1) for line in lines)]

    def frames(self, sender: str, method: str | None = None) -> list[Json]:
        return [frame for by, frame in self.traffic() if by == sender and method in (None, frame.get("method"))]

    def stderr(self) -> str:
        """What the server has written there."""
        return (self.folder / "stderr").read_text()


class Driven(Session):
    """An SDK, through a driver that takes orders on stdin."""

    def __init__(self, driver: Command, revision: str, server: Command, folder: Path) -> None:
        super().__init__(revision, server, folder)
        with (folder / "client-stderr").open("w") as stderr:
            self.process = subprocess.Popen(
                [*driver, revision, *self.server],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )
        self.outcomes: Queue[tuple[str, Json]] = Queue()
        threading.Thread(target=self.read_reports, daemon=True).start()

    def read_reports(self) -> None:
        assert self.process.stdout
        for kind, value in map(json.loads, self.process.stdout):
            if kind in ("result", "error"):
                self.outcomes.put((kind, value))
            else:
                self.events[kind].append(value)
        self.outcomes.put(("exit", None))

    def outcome(self) -> Json:
        try:
            kind, value = self.outcomes.get(timeout=TIMEOUT)
        except Empty:
            self.kill()
            raise TimeoutError(f"the client hung for {TIMEOUT} s") from None
        assert kind != "exit", "the driver exited"
        if kind == "error":
            raise ClientError(value)
        return value

    def connect(self) -> None:
        self.outcome()

    def order(self, order: str, /, **params: Json) -> Json:
        assert self.process.stdin
        self.process.stdin.write(json.dumps([order, params]).encode() + b"\n")
        self.process.stdin.flush()
        return self.outcome()

    def close(self) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        try:
            expect(self.process.wait(TIMEOUT), 0)
        except subprocess.TimeoutExpired:
            self.kill()
            raise

    def kill(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
