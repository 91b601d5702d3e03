"""Runs the parts that the command line names, or all of them."""

import sys
import time

from harness import Failed

from . import behaviour, building, footprint, header, lint, manual, sockets

PARTS = {
    "header": header.check,
    "lint": lint.check,
    "unit": behaviour.unit,
    "budget": footprint.budget,
    "symbols": footprint.symbols,
    "targets": building.targets,
    "wire": behaviour.wire_cases,
    "clients": behaviour.clients,
    "bridge": behaviour.through_bridge,
    "sockets": sockets.check,
    "deprecated": behaviour.deprecated,
    "manual": manual.check,
}


def main() -> int:
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"there is no part {', '.join(unknown)}; there are: {' '.join(PARTS)}")
    status = 0
    for name in sys.argv[1:] or PARTS:
        started = time.monotonic()
        try:
            PARTS[name]()
            print(f"ok   {name} ({time.monotonic() - started:.0f} s)", flush=True)
        except Failed as why:
            status = 1
            print(f"FAIL {name}: {why}", flush=True)
    return status


sys.exit(main())
