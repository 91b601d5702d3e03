"""Follows docs/c.md from an empty folder to a call, and builds firmware as its section on Make does."""

import re
import shutil

from harness import bridge, expect, require
from harness.build import ROOT, Image
from harness.device import Device, call, text

from .project import LIBRARY, OUTSIDE, STRICT, image, run

MANUAL = (ROOT / "docs/c.md").read_text()


def blocks(language: str, section: str) -> list[str]:
    body = MANUAL.split(f"\n## {section}\n")[1].split("\n## ")[0]
    return re.findall(rf"^```{language}\n(.*?)^```", body, re.S | re.M)


def first_server() -> None:
    folder, section = OUTSIDE / "first", "A first server"
    folder.mkdir()
    (folder / "main.c").write_text(blocks("c", section)[0])
    (folder / "CMakeLists.txt").write_text(blocks("cmake", section)[0])
    # The checkout stands in for the download.
    commands = blocks("sh", section)[0].replace("cmake -B", 'cmake "-DFETCHCONTENT_SOURCE_DIR_PICOMCP=$1" -B')
    script = f'picomcp() {{ "$command" "$@"; }}\ncommand=$2\n{commands}'
    strict = "CFLAGS=-Wall -Wextra -Wpedantic -Werror"
    output = run("env", strict, "bash", "-ec", script, "manual", ROOT, bridge.command(), cwd=folder)
    require(output.endswith(blocks("text", section)[0]), f"the manual's commands gave: {output}")


def with_make() -> None:
    folder, examples = OUTSIDE / "make", LIBRARY / "examples"
    shutil.copytree(examples / "boards", folder)
    shutil.copy(examples / "minimal.c", folder)
    (folder / "checkout").symlink_to(ROOT)
    run("bash", "-ec", blocks("sh", "Make and vendors' IDEs")[0].replace("path/to/picomcp", "checkout"), cwd=folder)
    flags = [
        "-mcpu=cortex-m0",
        "-Os",
        "-nostartfiles",
        "--specs=nano.specs",
        "-Wl,--defsym=ram_size=16K,-T,cortex_m.ld",
    ]
    library = re.findall(r"`(-Ipicomcp[^`]*)`", MANUAL)[0].split()
    run("arm-none-eabi-gcc", *flags, "minimal.c", "cortex_m.c", "microbit.c", *library, cwd=folder)
    with Device(Image("the image by hand", folder / "a.out", image("microbit", "minimal").runner, ())) as device:
        expect(text(device.ask(call("add", {"a": 2, "b": 3}))), "5", "add")


def readme() -> None:
    [source] = re.findall(r"^```c\n(.*?)^```", (ROOT / "README.md").read_text(), re.S | re.M)
    run("gcc", "-std=c99", *STRICT, "-fsyntax-only", "-xc", "-", stdin=source)


def check() -> None:
    readme()
    first_server()
    with_make()
