"""The greenhouse: a twelve-tool product, written against the first release and built unchanged."""

import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from . import Failed, bridge, build, require
from .row import KIB, Row


@functools.cache
def package() -> Path:
    """A copy, beside the link to this repository that its manifest expects."""
    home = build.TARGET / "product"
    shutil.rmtree(home, ignore_errors=True)
    copy = Path(shutil.copytree(build.test_data() / "greenhouse", home / "greenhouse"))
    (home / "project").symlink_to(build.ROOT)
    # It has no lock file. With the example's versions, only a change here moves its figures.
    shutil.copy(build.MICROBIT / "Cargo.lock", copy)
    build.cargo(copy, "update", "--quiet", "--workspace")
    return copy


def image() -> build.Image:
    return build.build(package(), "greenhouse")


@functools.cache
def drive(mode: str) -> int:
    """Runs its own script through the bridge, and returns the peak stack that it reports."""
    command = [sys.executable, str(package() / "drive.py"), str(image().path), mode]
    env = os.environ | {"PICOMCP": bridge.command()}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    require(done.returncode == 0, f"drive.py {mode}:\n{done.stdout}{done.stderr}")
    if stack := re.search(r"peak stack: (\d+)\npassed", done.stdout):
        return int(stack[1])
    raise Failed(f"drive.py {mode} gave no peak stack:\n{done.stdout}")


def peak_stack() -> int:
    return max(drive("auto"), drive("legacy"))


def rows() -> list[Row]:
    return [
        Row("The greenhouse, a product with twelve tools: flash", image().flash, 68 * KIB),
        Row("  peak stack, with its buffers", peak_stack(), 10 * KIB + 512),
    ]


def check() -> None:
    features = ("--no-default-features", "--features=all")
    build.cargo(package(), "test", "--quiet", "--target=host-tuple", *features, "--test=host")
    peak_stack()
