"""Tasks on the micro:bit: the official client through the bridge, and what they cost."""

import re
import subprocess
import tempfile
import time

from . import bridge, build, expect, require
from .build import Image
from .device import META, TIMEOUT, Device, Json, call, frame, text
from .row import KIB, Row

SOURCE = build.MICROBIT / "src/bin/tasks"
CAPABILITIES: Json = {"extensions": {"io.modelcontextprotocol/tasks": {}}}
DECLARING = META | {"io.modelcontextprotocol/clientCapabilities": CAPABILITIES}
WITHOUT_TASKS = {
    "use chip::Chip;\n": "",
    "use picomcp::{TaskCalls, Tasks};\n": "",
    "static TASKS: Tasks<Chip, 4, 128> = Tasks::new(Chip);\n": "",
    "TaskCalls<1, 128> = TaskCalls::new(&HUB, &TASKS)": "picomcp::Calls<1> = picomcp::Calls::new(&HUB)",
    ".tasks(&mut calls)": ".calls(&mut calls)",
}


def image() -> Image:
    return build.build(build.MICROBIT, "tasks", "--features=tasks,forbid-panics")


def deferring(*flags: str) -> Image:
    """The same program, with deferred calls alone."""
    source = (SOURCE / "main.rs").read_text()
    for old, new in WITHOUT_TASKS.items():
        require(source.count(old) == 1, f"main.rs must hold {old!r} once")
        source = source.replace(old, new)
    chip, removed = re.subn(r"(?ms)^pub struct Chip;.*?^}", "", (SOURCE / "chip.rs").read_text())
    expect(removed, 1, "implementations of Platform in chip.rs")
    return build.on_microbit("deferring", source.replace("mod chip;", f"mod chip {{\n{chip}}}"), *flags)


def check() -> None:
    bridge.install_client()
    picomcp = bridge.command()
    with tempfile.TemporaryDirectory() as folder:
        monitor = f"{folder}/qmp"
        with bridge.plugged_in(image(), "-qmp", f"unix:{monitor},server=on,wait=off") as port:
            script = bridge.SCRIPT.with_name("tasks.mjs")
            done = subprocess.run(["node", script, monitor, picomcp, "bridge", port], timeout=300, check=False)
    expect(done.returncode, 0, "the TypeScript client's tasks")


def ram(measured: Image) -> int:
    """Statics and the peak of the stack, after a call and all that can be asked about its task."""
    with Device(measured, paint=True) as device:
        device.ask(frame("server/discover", {}))
        reply = device.ask(call("calibrate", {"step_ms": 1}, meta=DECLARING))
        if "taskId" in reply["result"]:
            task, deadline = {"taskId": reply["result"]["taskId"]}, time.monotonic() + TIMEOUT
            while "result" not in (reply := device.ask(frame("tasks/get", task, meta=DECLARING))["result"]):
                require(time.monotonic() < deadline, f"the task did not end: {reply}")
            for method in ["tasks/update", "tasks/cancel"]:
                acknowledged = device.ask(frame(method, task | {"inputResponses": {}}, meta=DECLARING))
                expect(acknowledged["result"]["resultType"], "complete", method)
        expect(text(reply), "Calibrated.", "the result")
        return device.stack.start + device.peak_stack()


def rows() -> list[Row]:
    def symbols(measured: Image) -> int:
        return sum("6tables5tasks" in name for name in measured.symbols)

    plain, unused = deferring(), deferring("--features=tasks")
    require(symbols(image()), "the symbols of tasks have other names")
    return [
        Row("Tasks, flash beyond deferred calls", image().flash - plain.flash, 13 * KIB),
        Row("  RAM, for four of 128 bytes", ram(image()) - ram(plain), 2 * KIB + 512),
        Row("  flash of the feature without a table", unused.flash - plain.flash, 512),
        Row("  symbols of the table that this links", symbols(unused), 0),
    ]
