"""Runs the official suite, which judges by the files in expected/, and counts what passed."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from fixture import HERE, server

SUITE = HERE / "node_modules/@modelcontextprotocol/conformance"
RESULTS = HERE / "target/results"
UNSCORED = ["http-header-validation", "http-custom-header-server-validation", "json-schema-2020-12"]


def required(revision: str) -> list[str]:
    text = (SUITE / f"requirements/{revision}.yaml").read_text()
    section = re.split(r"^\w+:$", text.partition("\nserver:\n")[2], flags=re.MULTILINE)[0]
    return re.findall(r"^  - (\S+)$", section, re.MULTILINE)


def task_scenarios(revision: str) -> list[str]:
    """All but the one that the suite itself always skips."""
    text = (SUITE / f"requirements/{revision}.yaml").read_text()
    return [name for name in re.findall(r"scenario: (tasks-\S+)", text) if name != "tasks-status-notifications"]


def results(name: str) -> Path:
    return RESULTS / re.sub(r"\W+", "-", name)


def run(name: str, url: str, expected: str, scenarios: list[str], least: int, *selection: str) -> bool:
    folder = results(name)
    command: list[str | Path] = [
        HERE / "node_modules/.bin/conformance",
        "server",
        "--url",
        url,
        *selection,
        "--output-dir",
        folder,
    ]
    command += ["--expected-failures", HERE / f"expected/{expected}.yml"]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300, check=False
    )
    is_ok = count(name, folder, scenarios, least, has_run=done.returncode == 0)
    if not is_ok:
        print(done.stdout)
    return is_ok


def count(name: str, folder: Path, scenarios: list[str], least: int, *, has_run: bool = True) -> bool:
    """A scenario passes if it has a check that succeeded, and none that failed or warned."""
    statuses: dict[str, set[str]] = {}
    for path in folder.glob("*/checks.json"):
        scenario = re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", path.parent.name)
        statuses[scenario] = {check["status"] for check in json.loads(path.read_text())}
    verdicts = {"SUCCESS", "FAILURE", "WARNING"}
    others = [scenario for scenario in scenarios if statuses.get(scenario, set()) & verdicts != {"SUCCESS"}]
    passed = len(scenarios) - len(others)
    is_ok = has_run and passed >= least
    print(
        f"{'ok  ' if is_ok else 'FAIL'} {name}: {passed} of {len(scenarios)}", *others, sep="\n       not: ", flush=True
    )
    return is_ok


def runs() -> Iterator[bool]:
    modern, legacy = "2026-07-28", "2025-11-25"
    with server("deprecated") as url:
        yield run(f"{modern}, deprecated", url, modern, required(modern), 37, "--requirements", modern)
        # That run had these too, unscored.
        yield count("the tasks extension", results(f"{modern}, deprecated"), task_scenarios(modern), 9)
        for scenario in UNSCORED:
            yield run(scenario, url, modern, [scenario], 1, "--scenario", scenario, "--spec-version", modern)
        yield run(f"{legacy}, deprecated", url, legacy, required(legacy), 30, "--requirements", legacy)
    with server("default") as url:
        yield run(f"{modern}, default", url, f"{modern}-default", required(modern), 32, "--requirements", modern)


shutil.rmtree(RESULTS, ignore_errors=True)
sys.exit(False in list(runs()))
