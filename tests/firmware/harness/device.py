"""A running image: its UART as lines of JSON, and its memory through QEMU's monitor."""

import json
import queue
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from . import Failed, expect, require
from .build import Image

Json = dict[str, Any]

LOOPBACK = "127.0.0.1"
TIMEOUT = 30
INTERRUPT_STACK = 64
"""An interrupt at the deepest moment: 36 bytes that the core saves, and the handler's own."""
PAINT = b"\xcc"
META: Json = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
INITIALIZE = (
    b'{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25",'
    b'"capabilities":{},"clientInfo":{"name":"test","version":"1"}}}\n'
)


def frame(method: str, params: Json, request_id: object = 1, meta: Json = META) -> bytes:
    message = {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params | {"_meta": meta}}
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def call(tool: str, arguments: Json, request_id: object = 1, meta: Json = META) -> bytes:
    return frame("tools/call", {"name": tool, "arguments": arguments}, request_id, meta)


def text(reply: Json) -> str:
    require("result" in reply and not reply["result"].get("isError"), f"the call failed: {reply}")
    return str(reply["result"]["content"][0]["text"])


class Device:
    def __init__(self, image: Image, *options: str, paint: bool = False, log: Path | None = None) -> None:
        """`log` takes what the image writes through semihosting."""
        self.image = image
        self.folder = tempfile.TemporaryDirectory()
        self.scratch = Path(self.folder.name)
        self.uart, theirs = socket.socketpair()
        command = [*image.command("chardev:serial0" if log else "stdio"), *options]
        command += ["-qmp", f"unix:{self.scratch}/qmp,server=on,wait=off"]
        if paint:
            # Painted from outside before reset, so the image that is measured is the one shipped.
            (self.scratch / "paint").write_bytes(PAINT * len(self.stack))
            command += ["-device", f"loader,file={self.scratch}/paint,addr={self.stack.start},force-raw=on"]
        with theirs:
            if log:
                # Semihosting takes QEMU's stdout.
                command += ["-semihosting", "-chardev", "socket,id=serial0,fd=0"]
                with log.open("wb") as file:
                    self.process = subprocess.Popen(command, stdin=theirs.fileno(), stdout=file)
            else:
                self.process = subprocess.Popen(command, stdin=theirs.fileno(), stdout=theirs.fileno())
        self.lines: queue.Queue[bytes] = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self.uart.close()
        self.folder.cleanup()

    def _read(self) -> None:
        with suppress(ConnectionResetError), self.uart.makefile("rb") as stream:
            for line in stream:
                if line.strip():
                    self.lines.put(line)

    def send(self, data: bytes) -> None:
        self.uart.sendall(data)

    def receive(self) -> Json:
        try:
            message: Json = json.loads(self.lines.get(timeout=TIMEOUT))
        except queue.Empty:
            raise Failed(f"{self.image.name} sent nothing for {TIMEOUT} s") from None
        return message

    def ask(self, data: bytes) -> Json:
        self.send(data)
        return self.receive()

    def monitor(self, command: str, arguments: Json) -> None:
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(TIMEOUT)
            link.connect(str(self.scratch / "qmp"))
            stream = link.makefile("rw")
            for request in [{"execute": "qmp_capabilities"}, {"execute": command, "arguments": arguments}]:
                print(json.dumps(request), file=stream, flush=True)
                replies = map(json.loads, stream)
                expect(next(r for r in replies if "return" in r or "error" in r), {"return": {}}, command)

    def send_break(self) -> None:
        """Holds the line low, which a UART reports as an error, after the bytes sent so far."""
        time.sleep(0.3)
        self.monitor("chardev-send-break", {"id": "serial0"})
        time.sleep(0.3)

    def memory(self, addresses: range) -> bytes:
        dump = self.scratch / "dump"
        self.monitor("memsave", {"val": addresses.start, "size": len(addresses), "filename": str(dump)})
        return dump.read_bytes()

    @property
    def stack(self) -> range:
        return range(self.image.symbols["_stack_end"], self.image.symbols["_stack_start"])

    def peak_stack(self) -> int:
        used = len(self.memory(self.stack).lstrip(PAINT))
        require(0 < used < len(self.stack), "the stack was not painted, or it overflowed")
        return used + -used % 4


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])
