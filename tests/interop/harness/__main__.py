"""Runs the rows side by side, and prints the matrix."""

import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from . import commands, memory, others, over_http, probe, scenarios, schema
from .clients import CLIENTS, RECORDS, Client
from .session import BIN, Session

ON_DEFAULT_BUILD: dict[str, Callable[[Session], None]] = {
    "list": scenarios.list_tools,
    "call": scenarios.call_tools,
    "read": scenarios.read,
    "complete": scenarios.complete,
    "subscribe": scenarios.subscribe,
    "changes": scenarios.list_changed,
    "progress": scenarios.progress,
    "cancel": scenarios.cancel,
    "decline": scenarios.decline,
    "accept": scenarios.accept,
    "era": scenarios.era,
}
COLUMNS = [*ON_DEFAULT_BUILD, "deprecated", "no-legacy", "schema"]
OTHERS = {
    **over_http.CHECKS,
    **commands.CHECKS,
    "audit of server.mjs": others.audit,
    "probe of the reference servers": probe.reference_servers,
    "probe of picomcp": probe.picomcp,
    "probe of SDK 1": probe.first_sdk,
    "probe of SDK 2": probe.second_sdk,
    "client example": others.client_example,
    "memory example": memory.compare,
}
NO_DATA = {} if schema.DATA else {"schema": "PICOMCP_TEST_DATA does not name the folder with the official schemas."}


def attempt(name: str, check: Callable[[], None]) -> str:
    try:
        check()
    except Exception:
        print(f"FAILED: {name}\n{traceback.format_exc()}", file=sys.stderr)
        return "FAIL"
    return "ok"


class Row:
    def __init__(self, client: Client, revision: str) -> None:
        self.client = client
        self.revision = revision
        self.name = f"{client.name:15} {revision}"
        self.cannot = client.cannot | NO_DATA
        self.cells: dict[str, str] = {}
        self.sessions: list[Session] = []

    def run(self) -> None:
        self.check("session", self.default_build)
        self.check("deprecated", self.deprecated_build)
        self.check("no-legacy", self.modern_build)
        self.check("schema", self.validate)

    def check(self, column: str, check: Callable[[], None]) -> None:
        if column not in self.cannot:
            self.cells[column] = attempt(f"{self.name} {column}", check)

    def default_build(self) -> None:
        with self.client.open(self.revision, "default", BIN / "picomcp") as session:
            self.sessions.append(session)
            session.connect()
            for column, scenario in ON_DEFAULT_BUILD.items():
                self.check(column, partial(scenario, session))
        assert not session.stderr(), session.stderr()

    def deprecated_build(self) -> None:
        with self.client.open(self.revision, "deprecated", BIN / "picomcp-deprecated") as session:
            self.sessions.append(session)
            session.connect()
            scenarios.use_deprecated(session)

    def modern_build(self) -> None:
        with self.client.open(self.revision, "no-legacy", BIN / "picomcp-modern") as session:
            self.sessions.append(session)
            scenarios.without_legacy(session)

    def validate(self) -> None:
        for session in self.sessions:
            schema.check(session)


def print_matrix(rows: list[Row]) -> None:
    reasons = list(dict.fromkeys(row.cannot[column] for row in rows for column in COLUMNS if column in row.cannot))

    def cell(row: Row, column: str) -> str:
        return f"[{reasons.index(row.cannot[column]) + 1}]" if column in row.cannot else row.cells.get(column, "FAIL")

    print(f"{'client':15} {'revision':10}", *(f"{column:4}" for column in COLUMNS))
    for row in rows:
        print(row.name, " ".join(cell(row, column).ljust(max(len(column), 4)) for column in COLUMNS).rstrip())
    for number, reason in enumerate(reasons, 1):
        print(f"[{number}] {reason}")


def main(wanted: list[str]) -> str | None:
    def chosen(name: str) -> bool:
        return not wanted or any(word in name for word in wanted)

    rows = [row for client in CLIENTS for revision in client.revisions if chosen((row := Row(client, revision)).name)]
    # A row spends most of its time waiting for the tool `wait`.
    with ThreadPoolExecutor(6) as pool:
        running = [pool.submit(row.run) for row in rows]
        checks = {name: pool.submit(attempt, name, check) for name, check in OTHERS.items() if chosen(name)}
    for future in running:
        future.result()
    if rows:
        print_matrix(rows)
    for name, check in checks.items():
        print(f"{name}: {check.result()}")

    outcomes = [cell for row in rows for cell in row.cells.values()] + [check.result() for check in checks.values()]
    if not outcomes:
        return f"nothing is named {' or '.join(wanted)}"
    return f"{outcomes.count('FAIL')} failed. The frames are in {RECORDS}." if "FAIL" in outcomes else None


sys.exit(main(sys.argv[1:]))
