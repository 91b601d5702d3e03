"""A copy of the C sources outside the checkout, and its CMake builds."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import require
from harness.build import ROOT, Image

LIBRARY = ROOT / "core/c"
TESTS = ROOT / "tests/c"
OUTSIDE = Path(tempfile.mkdtemp(prefix="picomcp c "))
atexit.register(shutil.rmtree, OUTSIDE)

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{LIBRARY / 'include'}"]
SANITIZED = "-DCMAKE_C_FLAGS=-g -fsanitize=address,undefined -fno-sanitize-recover=all"
MACHINES = {"microbit": "microbit", "mps2": "mps2-an386"}

# Flags from the environment would change the figures. Nothing here has a heap to leak from.
ENVIRONMENT = {name: value for name, value in os.environ.items() if "RUSTFLAGS" not in name} | {
    "CARGO_TARGET_DIR": str(ROOT / "target/c"),
    "ASAN_OPTIONS": "detect_leaks=0",
}
os.environ["ASAN_OPTIONS"] = ENVIRONMENT["ASAN_OPTIONS"]


def attempt(*command: str | Path, stdin: str = "", cwd: Path = OUTSIDE) -> tuple[bool, str]:
    """Whether the command succeeded, and all that it wrote."""
    done = subprocess.run(
        command,
        input=stdin,
        cwd=cwd,
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    return done.returncode == 0, done.stdout


def run(*command: str | Path, stdin: str = "", cwd: Path = OUTSIDE) -> str:
    succeeded, output = attempt(*command, stdin=stdin, cwd=cwd)
    require(succeeded, f"{' '.join(map(str, command))} failed:\n{output[-6000:]}")
    return output


@functools.cache
def sources() -> Path:
    copy = OUTSIDE / "sources"
    shutil.copytree(TESTS, copy)
    shutil.copytree(LIBRARY / "examples", copy / "examples")
    return copy


@functools.cache
def built(name: str) -> Path:
    """The build folder for `host` or a board. With `deprecated-` before either, only the unit tests are built."""
    machine = name.removeprefix("deprecated-")
    board = [f"--toolchain={sources()}/examples/boards/{machine}.cmake", "-DCMAKE_BUILD_TYPE=MinSizeRel"]
    options = [
        *([SANITIZED] if machine == "host" else board),
        *(["-DPICOMCP_DEPRECATED=ON"] if machine != name else []),
    ]
    folder = OUTSIDE / name
    run("cmake", "-S", sources(), "-B", folder, f"-DPICOMCP_DIR={LIBRARY}", *options)
    run("cmake", "--build", folder, *(["--target", "unit"] if machine != name else []))
    return folder


def image(board: str, program: str) -> Image:
    runner = f"qemu-system-arm -M {MACHINES[board.removeprefix('deprecated-')]} -display none -monitor none -serial stdio -kernel"
    return Image(f"{program}.c on {board}", path(board, program), tuple(runner.split()), ())


def path(build: str, program: str) -> Path:
    return built(build) / ("" if program == "unit" else "examples") / program


def commands(program: str) -> list[list[str]]:
    """What runs the program on this machine and on each board."""
    return [[str(path("host", program))], *(image(board, program).command() for board in MACHINES)]
