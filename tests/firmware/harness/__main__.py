"""Runs the parts that are named, or all of the checks. One that fails does not stop the others."""

import sys
import time
from collections.abc import Callable
from functools import partial

from . import Failed, behaviour, bridge, budget, build, client, deprecated, http, logs, tutorial

Parts = dict[str, Callable[[], None]]

CHECKS: Parts = {
    "budget": partial(budget.check, *budget.GROUPS.values()),
    "panics": budget.no_panics,
    "stack": budget.stack_is_constant,
    "deprecated": deprecated.check,
    "wire": behaviour.wire_cases,
    "devices": behaviour.devices,
    "client": client.check,
    "bridge": bridge.check,
    "defmt": logs.check,
    "tutorial": tutorial.check,
}
ON_REQUEST: Parts = {"http": http.check, "lint": build.lint, "relock": build.relock} | {
    name: partial(budget.check, rows) for name, rows in budget.GROUPS.items()
}


def main(names: list[str]) -> int:
    parts = CHECKS | ON_REQUEST
    if unknown := [name for name in names if name not in parts]:
        print(f"unknown part {unknown[0]!r}: choose from {', '.join(parts)}", file=sys.stderr)
        return 2
    failed = False
    for name in names or CHECKS:
        started = time.monotonic()
        try:
            parts[name]()
            print(f"ok   {name} ({time.monotonic() - started:.0f} s)", flush=True)
        except Failed as failure:
            print(f"FAIL {name} ({time.monotonic() - started:.0f} s): {failure}", flush=True)
            failed = True
    return int(failed)


sys.exit(main(sys.argv[1:]))
