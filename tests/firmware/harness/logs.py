"""What the core logs through defmt, decoded."""

import subprocess

from . import build, expect, require
from .device import INITIALIZE, Device, call, frame

SET_LEVEL = b'{"jsonrpc":"2.0","id":1,"method":"logging/setLevel","params":{"level":"info"}}\n'

# A request, and what the one line of the log that it causes must hold, if it causes one.
CASES: list[tuple[bytes, list[str]]] = [
    (call("add", {"a": 1, "b": 2}), []),
    (b"{]\n", ["WARN refused (-32700)"]),
    (frame("unknown", {}), ["WARN refused (-32601)"]),
    (call("\x1b[2J", {}), ["WARN refused (-32602)", r'"\u{1b}[2J"']),
    (call("echo", {"text": "x" * 2000}), ["WARN refused (-32600)", "1024"]),
    (call("set_led", {"on": True, "brightness": 150}), ["WARN refused arguments", "`brightness`", "150"]),
    (call("set_led", {"on": "\x1b[2J"}), ["WARN refused arguments", r"\u001b[2J"]),
    (INITIALIZE, []),
    (SET_LEVEL, ["warning: deprecated", "Logging"]),
    (SET_LEVEL, []),
]


def check() -> None:
    image = build.build(build.MICROBIT, "minimal", "--features=defmt,picomcp/deprecated-logging")
    build.cargo(build.DECODER, "build", "--quiet", "--locked")
    log = build.TARGET / "defmt.log"
    with Device(image, log=log) as device:
        for line, _ in CASES:
            device.ask(line)
    decoder = [build.TARGET / "debug/defmt-decode", image.path]
    done = subprocess.run(decoder, input=log.read_bytes(), stdout=subprocess.PIPE, check=False)
    expect(done.returncode, 0, "decoding the log")
    lines = done.stdout.decode().splitlines()
    wanted = [parts for _, parts in CASES if parts]
    expect(len(lines), len(wanted), f"lines in the log {lines}")
    for logged, parts in zip(lines, wanted, strict=True):
        require(logged.isprintable() and all(part in logged for part in parts), f"logged {logged!r}, not {parts}")
