"""Runs the parts that are named, or all of the checks. One that fails does not stop the others."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from . import (
    Failed,
    behaviour,
    bridge,
    budget,
    build,
    client,
    commands,
    deprecated,
    greenhouse,
    hosts,
    http,
    link,
    logs,
    messages,
    released,
    tasks,
    template,
    tutorial,
    uploads,
    usb,
)

Parts = dict[str, Callable[[], None]]

CHECKS: Parts = {
    "budget": partial(budget.check, *budget.GROUPS.values()),
    "panics": budget.no_panics,
    "stack": budget.stack_is_constant,
    "deprecated": deprecated.check,
    "wire": behaviour.wire_cases,
    "defmt": logs.check,
    "devices": behaviour.devices,
    "client": client.check,
    "bridge": bridge.check,
    "commands": commands.check,
    "link": link.check,
    "hosts": hosts.check,
    "websocket": messages.check,
    "uploads": uploads.check,
    "tasks": tasks.check,
    "released": released.check,
    "greenhouse": greenhouse.check,
    "tutorial": tutorial.check,
    "usb": usb.check,
    "boards": usb.others,
}
ON_REQUEST: Parts = {"http": http.check, "template": template.check, "lint": build.lint, "relock": build.relock} | {
    name: partial(budget.check, rows) for name, rows in budget.GROUPS.items()
}
PARTS = CHECKS | ON_REQUEST


def passes(name: str) -> bool:
    started = time.monotonic()
    try:
        PARTS[name]()
    except Failed as failure:
        print(f"FAIL {name} ({time.monotonic() - started:.0f} s): {failure}", flush=True)
        return False
    print(f"ok   {name} ({time.monotonic() - started:.0f} s)", flush=True)
    return True


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in PARTS]:
        print(f"unknown part {unknown[0]!r}: choose from {', '.join(PARTS)}", file=sys.stderr)
        return 2
    outcomes = []
    with ThreadPoolExecutor() as pool:
        beside = []
        for name in names or CHECKS:
            if name == "wire" and not names:
                # It mostly waits, on images that are built by now, so the next builds go on meanwhile.
                beside.append(pool.submit(passes, name))
            else:
                outcomes.append(passes(name))
        outcomes += [future.result() for future in beside]
    return int(not all(outcomes))


sys.exit(main(sys.argv[1:]))
