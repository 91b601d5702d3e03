"""The checks in which picomcp is not the server, or not only that."""

import json
import subprocess
from pathlib import Path

from .clients import TYPESCRIPT_1
from .session import BIN, HERE, LEGACY, TIMEOUT, Session, expect


def survey(record: str, *wrapper: str | Path) -> Session:
    with TYPESCRIPT_1.open(LEGACY, record, *wrapper, "node", HERE / "server.mjs") as session:
        session.connect()
        expect(session.call("survey"), "file:///project parrot")
    expect(session.events["log"], ["surveyed"])
    return session


def audit() -> None:
    alone = survey("alone")
    expect(alone.stderr(), "")
    audited = survey("audited", BIN / "picomcp", "audit", "--json", "--")
    expect(audited.frames("server"), alone.frames("server"))

    report = json.loads(audited.stderr().splitlines()[-1])
    expect((report["deprecatedUsed"], report["unreadable"]), (True, None))
    expect(report["messages"], len(audited.traffic()))
    used = {
        finding["feature"]: (
            finding["count"],
            finding["evidence"],
            finding["firstSender"],
            finding["earliestRemovalDate"],
        )
        for finding in report["findings"]
        if (finding["status"], finding["usage"]) == ("deprecated", "used")
    }
    methods = {"roots": "roots/list", "sampling": "sampling/createMessage", "logging": "notifications/message"}
    expect(used, {feature: (1, [method], "server", "2027-07-28") for feature, method in methods.items()})


def client_example() -> None:
    for server in ("picomcp", "picomcp-modern"):
        ran = subprocess.run([BIN / "client", BIN / server], capture_output=True, timeout=TIMEOUT, check=False)
        expect((ran.returncode, ran.stdout, ran.stderr), (0, b'"Hello"\n', b""))
