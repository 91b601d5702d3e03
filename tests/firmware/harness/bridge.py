"""The official clients drive the micro:bit through `picomcp bridge`, on a pseudo-terminal."""

import asyncio
import functools
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import build, client, expect, in_parallel, require
from .build import Image

SCRIPT = build.ROOT / "tests/firmware/client.mjs"


def install_client() -> None:
    expect(subprocess.run([build.ROOT / "tests/interop/install", "node"], check=False).returncode, 0, "npm")
    modules = SCRIPT.with_name("node_modules")
    if not modules.is_symlink():
        modules.symlink_to("../interop/node_modules")


@functools.cache
def command(source: Path = build.ROOT, target: Path = build.TARGET) -> str:
    """Builds `picomcp`, and returns its path."""
    # Not the workspace's own target folder, where it would replace the binary under other tests.
    flags = ["--quiet", "--locked", "-p", "picomcp-stdio", f"--target-dir={target / 'host'}"]
    done = subprocess.run(["cargo", "build", *flags], cwd=source, env=build.environment(target), check=False)
    expect(done.returncode, 0, "building picomcp")
    return str(target / "host/debug/picomcp")


@contextmanager
def plugged_in(image: Image, *options: str) -> Iterator[Path]:
    with subprocess.Popen([*image.command("pty"), *options], stdout=subprocess.PIPE, text=True) as qemu:
        try:
            assert qemu.stdout
            banner = qemu.stdout.readline()
            ports = re.findall(r"/dev/\S+", banner)
            require(ports, f"QEMU named no pseudo-terminal: {banner!r}")
            yield Path(ports[0])
        finally:
            qemu.kill()


def check() -> None:
    install_client()
    picomcp = command()

    def drive(image: Image) -> None:
        # The board is never reset, so each client meets what the one before it left behind.
        with plugged_in(image) as port:
            bridge = [picomcp, "bridge", str(port)]
            for revision in client.MODES:
                asyncio.run(client.session(bridge, revision, image.name))
                done = subprocess.run(["node", SCRIPT, image.name, revision, *bridge], timeout=300, check=False)
                expect(done.returncode, 0, f"the TypeScript client, at {revision}, on {image.name}")

    in_parallel(drive, [build.minimal(), build.board()])
