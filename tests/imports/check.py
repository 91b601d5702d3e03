#!/usr/bin/env python3
"""Checks that the core's modules depend one way, and that its circles of imports are small."""

import argparse
import sys
from pathlib import Path

from modules import dependencies

# Each module uses only those before it. One that is not listed comes last, so it can re-export.
LAYERS = [
    *("tuning", "hook", "texts", "json", "schema", "lifecycle", "wire"),
    *("rpc", "catalog", "transport", "server", "driver"),
]
LARGEST_CIRCLE = 6

Graph = dict[str, dict[str, set[str]]]


def layer(file: str) -> int:
    module = file.split("/")[0].removesuffix(".rs")
    return LAYERS.index(module) if module in LAYERS else len(LAYERS)


def circles(graph: Graph) -> list[list[str]]:
    """The sets of files that all reach each other, largest first."""
    reached: dict[str, set[str]] = {}
    for start in graph:
        reached[start], pending = set(), [start]
        while pending:
            new = graph[pending.pop()].keys() - reached[start]
            reached[start] |= new
            pending += new
    found = {frozenset(to for to in reached[file] if file in reached[to]) for file in graph}
    return sorted((sorted(circle) for circle in found if circle), key=lambda c: (-len(c), c))


def describe(graph: Graph, file: str, to: str) -> str:
    return f"{file} -> {to} ({', '.join(sorted(graph[file][to]))})"


def faults(graph: Graph) -> list[str]:
    found = [
        f"against the order of modules: {describe(graph, file, to)}"
        for file in sorted(graph)
        for to in sorted(graph[file])
        if layer(to) > layer(file)
    ]
    for circle in circles(graph):
        if len(circle) > LARGEST_CIRCLE:
            edges = [describe(graph, a, b) for a in circle for b in circle if b in graph[a]]
            found.append("\n  ".join([f"a circle of {len(circle)} files:", *edges]))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", type=Path, default=Path("core/src"))
    graph = dependencies(parser.parse_args().source)
    found = faults(graph)
    print(*found, sep="\n", end="\n" if found else "")
    print(f"{len(graph)} files; sizes of circles: {[len(circle) for circle in circles(graph)]}")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
