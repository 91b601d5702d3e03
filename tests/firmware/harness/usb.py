"""The USB examples: the two for the Pico run under rp2040js, and the others are built."""

import asyncio
import json
import queue
import re
import signal
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elftools.elf.elffile import ELFFile
from mcp import Client, StdioServerParameters

from . import Failed, bridge, build, client, expect, require
from .device import INITIALIZE, TIMEOUT, Json, call, text

FLASH = 0x10000000
CELSIUS = 40
LEGACY_LIST = b'{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n'


class Port:
    """The serial port, while it is open."""

    def __init__(self, link: socket.socket) -> None:
        self.link = link
        self.lines = link.makefile("rb")

    def ask_line(self, request: bytes) -> bytes:
        self.link.sendall(request)
        try:
            return next(line for line in self.lines if line.strip())
        except (TimeoutError, StopIteration):
            raise Failed(f"no reply to {request!r}") from None

    def ask(self, request: bytes) -> Json:
        reply: Json = json.loads(self.ask_line(request))
        return reply


class Pico:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.reports: queue.Queue[str] = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()
        self.address = ("127.0.0.1", int(self.report().removeprefix("port ")))

    def _read(self) -> None:
        for line in self.process.stdout or []:
            self.reports.put(line.strip())

    def report(self) -> str:
        try:
            return self.reports.get(timeout=4 * TIMEOUT)
        except queue.Empty:
            raise Failed("the emulator has nothing to report") from None

    @contextmanager
    def open(self, *, unplug: bool = False) -> Iterator[Port]:
        with socket.create_connection(self.address, TIMEOUT) as link:
            port = Port(link)
            with port.lines:
                yield port
            if unplug:
                self.process.send_signal(signal.SIGUSR2)
                expect(self.report(), "replugged", "the emulator")
                return
        expect(self.report(), "closed", "the emulator")


@contextmanager
def boot(elf: Path) -> Iterator[Pico]:
    flat = elf.with_suffix(".bin")
    with elf.open("rb") as source, flat.open("wb") as flash:
        for segment in ELFFile(source).iter_segments("PT_LOAD"):
            if segment["p_filesz"]:
                flash.seek(segment["p_paddr"] - FLASH)
                flash.write(segment.data())
    expect(boot2_checksum(flat.read_bytes()[:252]), flat.read_bytes()[252:256], "the second-stage loader's CRC")
    command = ["node", str(build.ROOT / "tests/firmware/pico.mjs"), str(flat), str(CELSIUS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Pico(process)
        finally:
            process.kill()


def boot2_checksum(loader: bytes) -> bytes:
    """What the boot ROM checks before it starts an image. The emulator has no boot ROM."""
    crc = 0xFFFFFFFF
    for byte in loader:
        crc ^= byte << 24
        for _ in range(8):
            crc = (crc << 1 ^ (0x04C11DB7 if crc >> 31 else 0)) & 0xFFFFFFFF
    return crc.to_bytes(4, "little")


def whole_packets(pico: Pico) -> None:
    with pico.open() as port:
        lengths = [len(port.ask_line(call("read_temperature", {}, "x" * n))) for n in range(64)]
    expect(sorted(length % 64 for length in lengths), list(range(64)), "the replies' last packets")


def clients_leave_nothing(pico: Pico) -> None:
    for unplug in [False, True]:
        with pico.open(unplug=unplug) as port:
            port.ask(INITIALIZE)
            require("result" in port.ask(LEGACY_LIST + b'{"jsonrpc":'), "a legacy client was refused")
        with pico.open() as port:
            reply = port.ask(LEGACY_LIST)
            expect((reply.get("id"), "error" in reply), (1, True), "a request without a handshake, from a new client")
            text(port.ask(call("read_temperature", {})))


async def session(command: list[str], revision: str, pico: Pico) -> None:
    server = StdioServerParameters(command=command[0], args=command[1:])
    try:
        async with Client(server, mode=client.MODES[revision], read_timeout_seconds=TIMEOUT) as mcp:
            expect(mcp.protocol_version, revision, "the revision")
            expect([tool.name for tool in (await mcp.list_tools()).tools], ["set_led", "read_temperature"], "tools")
            celsius = float(await client.text(mcp, "read_temperature"))
            require(abs(celsius - CELSIUS) < 0.5, f"the sensor is at {CELSIUS}, not {celsius}")
            for on in [True, False]:
                expect(await client.text(mcp, "set_led", on=on), "ok", "set_led")
                expect(pico.report(), "led on" if on else "led off", "the pin")
            if mcp.server_capabilities.resources:
                expect(await client.resource(mcp, "board://led"), "false", "the LED")
                if revision == "2026-07-28":
                    await client.announces(mcp, "board://led", "set_led", on=False)
    except ExceptionGroup as group:
        raise Failed(f"the Python client, at {revision}: {group!r}") from group
    expect(pico.report(), "closed", "the emulator")


def check_pico(elf: Path, *options: str) -> None:
    bridge.install_client()  # The emulator comes with it.
    picomcp = bridge.command()
    with boot(elf) as pico:
        whole_packets(pico)
        clients_leave_nothing(pico)
        for revision in client.MODES:
            asyncio.run(session([picomcp, "bridge", *options, "--tcp", "{}:{}".format(*pico.address)], revision, pico))


def check() -> None:
    check_pico(build.build(build.USB / "pico", "pico").path, "--require-checked")
    check_pico(build.build(build.USB / "rtic", "pico-rtic").path)


def others() -> None:
    """Links and lints every example, the ESP32-C6's too, and compiles the manual's lines for other HALs."""
    for folder in ["pico", "rtic", "esp32c6"]:
        build.cargo(build.USB / folder, "build", "--quiet", "--release", "--locked", linted=True)
    manual = (build.ROOT / "docs/firmware.md").read_text()
    for hal in ["nrf", "stm32"]:
        build.cargo(build.USB / "uarts", "check", "--quiet", "--release", "--locked", f"--features={hal}", linted=True)
        code = re.sub(r"\A//!.*\n\n", "", (build.USB / f"uarts/src/{hal}.rs").read_text())
        require(code in manual, f"docs/firmware.md does not show uarts/src/{hal}.rs as it is")
