"""Pairs the released bridge with today's boards, and today's bridge with the released boards."""

import asyncio
import subprocess
from pathlib import Path

from . import bridge, build, client, in_parallel
from .build import Image

RELEASE = "574ffdc"


def checkout() -> Path:
    source = build.TARGET / RELEASE
    source.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", RELEASE], cwd=build.ROOT, stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x"], cwd=source, input=archive.stdout, check=True)
    return source


def check() -> None:
    source = checkout()
    # In a shared folder, cargo would take today's build of a crate for the released one.
    target = source / "target"
    microbit = source / build.MICROBIT.relative_to(build.ROOT)
    released_bridge = bridge.command(source, target)
    pairs = [(released_bridge, image) for image in (build.minimal(), build.board())]
    pairs += [(bridge.command(), build.build(microbit, name, target=target)) for name in ("minimal", "board")]

    def drive(pair: tuple[str, Image]) -> None:
        picomcp, image = pair
        with bridge.plugged_in(image) as port:
            for revision in client.MODES:
                asyncio.run(client.session([picomcp, "bridge", str(port)], revision, image.name))

    in_parallel(drive, pairs)
