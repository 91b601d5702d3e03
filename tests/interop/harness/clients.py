"""The clients, their revisions, and what each cannot do."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .inspector import Mcpdo, OneShot
from .session import HERE, LEGACY, MODERN, Command, Driven, Session

RECORDS = HERE / "target/records"


@dataclass
class Client:
    name: str
    revisions: list[str]
    new_session: Callable[[str, Command, Path], Session]
    cannot: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def open(self, revision: str, record: str, *server: str | Path) -> Iterator[Session]:
        folder = RECORDS / f"{self.name}-{revision}-{record}"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        with closing(self.new_session(revision, server, folder)) as session:
            yield session


def node(driver: str) -> Callable[[str, Command, Path], Session]:
    return partial(Driven, ["node", HERE / f"drivers/{driver}.mjs"])


def python(driver: str) -> Callable[[str, Command, Path], Session]:
    return partial(Driven, [HERE / f"target/{driver}/bin/python", HERE / f"drivers/{driver}.py"])


NO_SESSION = "`mcp-inspector --cli` starts a new server for each request, so it keeps no note or subscription."
INSPECTOR_CANNOT = {
    "progress": "The Inspector's command lines send no progress token.",
    "deprecated": "The Inspector's command lines do not declare sampling.",
}

TYPESCRIPT_1 = Client("typescript-1", [LEGACY], node("sdk1"))
CLIENTS = [
    Client(
        "inspector-mcpdo",
        [LEGACY, MODERN],
        Mcpdo,
        INSPECTOR_CANNOT | {"changes": "mcpdo has no command that shows list changes."},
    ),
    Client(
        "inspector-cli",
        [LEGACY, MODERN],
        OneShot,
        INSPECTOR_CANNOT
        | dict.fromkeys(["read", "subscribe", "changes"], NO_SESSION)
        | dict.fromkeys(["complete", "cancel"], "`mcp-inspector --cli` has no method for it.")
        | dict.fromkeys(["decline", "accept"], "`mcp-inspector --cli` does not declare elicitation."),
    ),
    TYPESCRIPT_1,
    Client("typescript-2", [LEGACY, MODERN], node("client2")),
    Client("python-1", [LEGACY], python("mcp1")),
    Client("python-2", [LEGACY, MODERN], python("mcp2")),
    Client("rmcp", ["2025-06-18", LEGACY, MODERN], partial(Driven, [HERE / "target/rmcp/debug/rmcp-client"])),
]
