"""Runs the parts that are named, or all but the lint. One that fails does not stop the others."""

import sys
import time
from collections.abc import Callable

from . import Failed, behaviour, budget, build, client

PARTS: dict[str, Callable[[], None]] = {
    "flash": lambda: budget.report(budget.flash()),
    "ram": lambda: budget.report(budget.ram()),
    "instructions": lambda: budget.report(budget.instructions()),
    "growth": lambda: budget.report(budget.growth()),
    "panics": budget.no_panics,
    "stack": budget.stack_is_constant,
    "wire": behaviour.wire_cases,
    "devices": behaviour.devices,
    "client": client.check,
    "defmt": behaviour.defmt,
    "lint": build.lint,
}


def main(names: list[str]) -> int:
    if names == ["budget"]:
        names = ["flash", "ram", "instructions", "growth", "panics"]
    if unknown := [name for name in names if name not in PARTS]:
        print(f"unknown part {unknown[0]!r}: choose from {', '.join(PARTS)}", file=sys.stderr)
        return 2
    failed = False
    for name in names or [name for name in PARTS if name != "lint"]:
        started = time.monotonic()
        try:
            PARTS[name]()
            print(f"ok   {name} ({time.monotonic() - started:.0f} s)", flush=True)
        except Failed as failure:
            print(f"FAIL {name}: {failure}", flush=True)
            failed = True
    return int(failed)


sys.exit(main(sys.argv[1:]))
