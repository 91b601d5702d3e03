"""Follows docs/firmware.md from an empty crate, and calls the tool that it makes."""

import json
import re
import shutil

from . import build, commands, expect
from .device import Device, text

FILES = ["Cargo.toml", ".cargo/config.toml", "memory.x", "src/main.rs"]


def check() -> None:
    manual = (build.ROOT / "docs/firmware.md").read_text()
    blocks = dict(re.findall(r"^`(\S+)`[^\n]*:\n\n```\S+\n(.*?)^```", manual, re.DOTALL | re.MULTILINE))
    expect(list(blocks), FILES, "the files in the manual")
    package = build.TARGET / "tutorial"
    for name, content in blocks.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(content.replace("../picomcp", str(build.ROOT)))
    for name in ["src/uart.rs", "Cargo.lock"]:
        shutil.copy(build.MICROBIT / name, package / name)
    # The example's lock file pins the versions, once Cargo has pruned it.
    build.cargo(package, "update", "--quiet", "--workspace")
    request, reply = re.findall(r'^\{"jsonrpc".*\n', manual, re.MULTILINE)
    image = build.build(package, "calculator")
    expect(commands.run(["--", *image.command()], "call", "add", "a=2", "b=3"), (0, "5\n", ""), "the manual's call")
    with Device(image) as device:
        answer = device.ask(request.encode())
    expect(text(answer), "5", "the manual's request")
    expect(answer, json.loads(reply), "the manual's reply")
