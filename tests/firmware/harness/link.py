"""The checked link: the built bridge and a board under QEMU, with a line between that does damage."""

import json
import os
import queue
import random
import re
import select
import signal
import socket
import subprocess
import threading
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from . import Failed, bridge, build, expect, in_parallel, require
from .build import Image
from .device import INITIALIZE, META, TIMEOUT, Json, call, frame, text

CALLS = 600
MAX_BYTES = 190
CLIENT = META | {"io.modelcontextprotocol/clientInfo": {"name": "mcp", "version": "0.1.0"}}


@dataclass
class Direction:
    """Counts the bytes that go one way, and damages the one at `place`."""

    rng: random.Random
    count: int = 0
    place: int = -1
    faults: int = 0

    def carry(self, data: bytes) -> bytes:
        at, self.count = self.place - self.count, self.count + len(data)
        if not 0 <= at < len(data):
            return data
        self.faults += 1
        flipped = bytes([data[at] ^ 1 << self.rng.randrange(8)])
        return data[:at] + self.rng.choice([b"", data[at : at + 1] * 2, flipped]) + data[at + 1 :]


@dataclass
class Host:
    process: "subprocess.Popen[bytes]"
    inward: Direction
    outward: Direction
    replies: queue.Queue[bytes] = field(default_factory=queue.Queue)

    def read(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            self.replies.put(line)

    def send(self, line: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(line)
        self.process.stdin.flush()

    def ask(self, line: bytes) -> Json:
        self.send(line)
        try:
            reply: Json = json.loads(self.replies.get(timeout=2 * TIMEOUT))
        except queue.Empty:
            raise Failed(f"the bridge did not answer {line!r}") from None
        return reply

    def add(self, era: str, a: int, b: int) -> Json:
        if era == "modern":
            return self.ask(call("add", {"a": a, "b": b}, meta=CLIENT))
        params = {"name": "add", "arguments": {"a": a, "b": b}}
        return self.ask(
            f"{json.dumps({'jsonrpc': '2.0', 'id': 1, 'method': 'tools/call', 'params': params})}\n".encode()
        )

    def finish(self) -> str:
        assert self.process.stdin
        assert self.process.stderr
        self.process.stdin.close()
        log = self.process.stderr.read().decode()
        expect(self.process.wait(), 0, f"the bridge's exit status, after {log}")
        return log


def relay(port: int, uart: socket.socket, host: Host) -> None:
    with suppress(OSError):
        while ready := select.select([port, uart.fileno()], [], [])[0]:
            if port in ready:
                uart.sendall(host.inward.carry(os.read(port, 4096)))
            elif data := uart.recv(4096):
                os.write(port, host.outward.carry(data))
            else:
                return


@contextmanager
def connected(image: Image, seed: str) -> Iterator[Host]:
    port, terminal = os.openpty()
    tty.setraw(terminal)
    uart, theirs = socket.socketpair()
    command = [bridge.command(), "bridge", "--require-checked", os.ttyname(terminal)]
    pipe = subprocess.PIPE
    with (
        uart,
        subprocess.Popen(image.command(), stdin=theirs.fileno(), stdout=theirs.fileno()) as qemu,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as process,
    ):
        theirs.close()
        host = Host(process, Direction(random.Random(seed)), Direction(random.Random(seed)))
        relaying = threading.Thread(target=relay, args=(port, uart, host), daemon=True)
        relaying.start()
        threading.Thread(target=host.read, daemon=True).start()
        try:
            yield host
        finally:
            process.kill()
            qemu.kill()
            relaying.join()
            os.close(port)
            os.close(terminal)


def clean_call(host: Host, era: str) -> tuple[int, int]:
    """The bytes of a call each way. It is the least of several, as a busy machine adds polls."""
    host.ask(frame("server/discover", {}, meta=CLIENT) if era == "modern" else INITIALIZE)
    counts = []
    for _ in range(20):
        time.sleep(0.02)
        before = host.inward.count, host.outward.count
        expect(text(host.add(era, 2, 3)), "5", "a call on a clean line")
        counts.append((host.inward.count - before[0], host.outward.count - before[1]))
    return min(counts, key=sum)


def through_faults(case: tuple[Image, str, str, int]) -> None:
    image, era, way, calls = case
    name = f"{image.name}, {era}, {way}"
    rng = random.Random(name)
    with connected(image, name) as host:
        inward, outward = clean_call(host, era)
        require(inward + outward <= MAX_BYTES, f"{name}: add(2,3) took {inward + outward} bytes")
        direction, length = (host.inward, inward) if way == "to the board" else (host.outward, outward)
        right, slowest = 0, 0.0
        for _ in range(calls):
            a, b = rng.randrange(100, 1000), rng.randrange(100, 1000)
            direction.place = direction.count + rng.randrange(length)
            began = time.monotonic()
            reply = host.add(era, a, b)
            slowest = max(slowest, time.monotonic() - began)
            if "result" in reply:
                expect(text(reply), str(a + b), f"{name}: the sum")
                right += 1
            else:
                expect(reply["error"].get("data", {}).get("reason"), "cut", f"{name}: the reason in {reply}")
        host.process.send_signal(signal.SIGUSR1)
        expect(text(host.ask(call("echo", {"text": "é" * 100}))), "é" * 100, "echo")
        log = host.finish()
    expect(direction.faults, calls, f"{name}: the faults")
    require(right >= 0.99 * calls, f"{name}: only {right} of {calls} calls were right")
    expect(log.count("checked link: pieces sent"), 2, "reports, on request and at exit")
    print(f"     {name}: {right} of {calls} right, slowest {slowest:.2f} s; add(2,3) is {inward + outward} bytes")


def refuses_a_plain_board() -> None:
    with connected(build.minimal(), "") as host:
        error = host.add("modern", 2, 3)["error"]
        require("--require-checked" in error["message"], f"an unclear refusal: {error}")
        expect(host.process.wait(TIMEOUT), 1, "the bridge's exit status")


def dictionary_is_as_specified() -> None:
    page = (build.ROOT / "docs/link.md").read_text()
    specified = page.split("the session's memory:")[1].split("```")[1].split()[1:]
    for end in ["core/src/transport", "stdio-bin/src/bin/picomcp/bridge/machine/link"]:
        source = (build.ROOT / end / "checked/dictionary.rs").read_text()
        expect(re.findall(r'r#"(.*)"#,', source), specified, f"the dictionary in {end}")


def check() -> None:
    dictionary_is_as_specified()
    bridge.command()
    images = [(build.board(), CALLS), (build.embassy(), CALLS // 10)]
    for image, calls in images:
        ways = ["to the board", "from the board"]
        in_parallel(through_faults, [(image, era, way, calls) for era in ["modern", "legacy"] for way in ways])
    refuses_a_plain_board()
