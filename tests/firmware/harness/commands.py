"""`picomcp list`, `call` and `read` on boards under QEMU, by a serial port and by a socket."""

import json
import random
import subprocess
import tempfile
import zlib
from functools import partial

from . import bridge, build, expect, http, in_parallel, require, tasks
from .device import LOOPBACK


def run(server: list[str], *words: str) -> tuple[int, str, str]:
    done = subprocess.run([bridge.command(), *words, *server], capture_output=True, text=True, timeout=300, check=False)
    return done.returncode, done.stdout, done.stderr


def use_add(server: list[str]) -> None:
    picomcp = partial(run, server)
    for era, revision in [([], "2026-07-28"), (["--era=legacy"], "2025-11-25")]:
        status, listed, errors = picomcp("list", *era)
        expect((status, errors), (0, ""), "list")
        require(f"(MCP {revision})\n" in listed and "\n  add a=" in listed, f"list gave: {listed}")
        expect(picomcp("call", "add", "a=20", "b=22", *era), (0, "42\n", ""), f"add, at {revision}")
    expect(picomcp("call", "echo", "text=007"), (0, "007\n", ""), "text that looks like a number")


def on_serial_port() -> None:
    with bridge.plugged_in(build.board()) as port, tempfile.NamedTemporaryFile() as file:
        server = ["--port", str(port), "--require-checked"]
        picomcp = partial(run, server)
        use_add(server)
        data = random.Random(0).randbytes(20_000)
        file.write(data)
        file.flush()
        stored = f"{len(data)} {zlib.crc32(data):08x}\n"
        expect(picomcp("call", "store", f"data=@{file.name}"), (0, stored, ""), "a file larger than RAM")
        expect(picomcp("call", "gpio_write", "pin=1", "high=true"), (0, "ok\n", ""), "gpio_write")
        expect(picomcp("read", "gpio://pins"), (0, "010", ""), "the pins")
        status, result, _ = picomcp("call", "set_led_level", "level=0.5", "--json")
        expect((status, json.loads(result)["structuredContent"]["percent"]), (0, 50), "a structured result")
        status, result, errors = picomcp("call", "gpio_read", "pin=7")
        expect((status, result, "from 0 to 2" in errors), (1, "", True), f"a refusal, with {errors!r}")


def on_socket() -> None:
    with http.on_port(build.minimal()) as (_, port):
        use_add(["--tcp", f"{LOOPBACK}:{port}"])


def with_task() -> None:
    with bridge.plugged_in(tasks.image()) as port:
        expect(run(["--port", str(port)], "call", "calibrate", "step_ms=20"), (0, "Calibrated.\n", ""), "a task")


def check() -> None:
    bridge.command()
    in_parallel(lambda part: part(), [on_serial_port, on_socket, with_task])
