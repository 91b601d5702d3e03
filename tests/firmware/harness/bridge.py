"""The official clients drive the micro:bit through `picomcp bridge`, on a pseudo-terminal."""

import asyncio
import json
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import build, client, expect, in_parallel, require
from .build import Image

SCRIPT = build.ROOT / "tests/firmware/client.mjs"


def install() -> str:
    """Installs the TypeScript client, builds `picomcp`, and returns its path."""
    expect(subprocess.run([build.ROOT / "tests/interop/install", "node"], check=False).returncode, 0, "npm")
    modules = SCRIPT.with_name("node_modules")
    if not modules.is_symlink():
        modules.symlink_to("../interop/node_modules")
    # Not the workspace's own target folder, where it would replace the binary under other tests.
    command = [
        "cargo",
        "build",
        "--quiet",
        "--locked",
        "-p",
        "picomcp-stdio",
        f"--target-dir={build.TARGET / 'host'}",
        "--message-format=json-render-diagnostics",
    ]
    done = subprocess.run(command, cwd=build.ROOT, stdout=subprocess.PIPE, check=False)
    expect(done.returncode, 0, "building picomcp")
    return next(str(path) for line in done.stdout.splitlines() if (path := json.loads(line).get("executable")))


@contextmanager
def plugged_in(image: Image) -> Iterator[Path]:
    with subprocess.Popen(image.command("pty"), stdout=subprocess.PIPE, text=True) as qemu:
        try:
            assert qemu.stdout
            banner = qemu.stdout.readline()
            ports = re.findall(r"/dev/\S+", banner)
            require(ports, f"QEMU named no pseudo-terminal: {banner!r}")
            yield Path(ports[0])
        finally:
            qemu.kill()


def check() -> None:
    picomcp = install()

    def drive(image: Image) -> None:
        # The board is never reset, so each client meets what the one before it left behind.
        with plugged_in(image) as port:
            command = [picomcp, "bridge", str(port)]
            for revision in client.MODES:
                asyncio.run(client.session(command, revision, image.name))
                done = subprocess.run(["node", SCRIPT, image.name, revision, *command], timeout=300, check=False)
                expect(done.returncode, 0, f"the TypeScript client, at {revision}, on {image.name}")

    in_parallel(drive, [build.minimal(), build.board()])
