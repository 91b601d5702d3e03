"""Validates a server's frames against the official schema of their revision."""

import json
import os
from functools import cache
from pathlib import Path

from jsonschema.validators import validator_for

from .session import Json, Session

DATA = os.environ.get("PICOMCP_TEST_DATA")
RESULTS = {
    "initialize": "InitializeResult",
    "server/discover": "DiscoverResult",
    "tools/list": "ListToolsResult",
    "tools/call": "CallToolResult",
    "resources/list": "ListResourcesResult",
    "resources/templates/list": "ListResourceTemplatesResult",
    "resources/read": "ReadResourceResult",
    "prompts/list": "ListPromptsResult",
    "prompts/get": "GetPromptResult",
    "completion/complete": "CompleteResult",
}
# A task is defined by its extension, which the conformance suite checks.
RESULT_TYPES = {"input_required": "InputRequiredResult", "task": "Result"}


@cache
def load(revision: str) -> Json:
    assert DATA
    return json.loads(Path(DATA, "spec", revision, "schema.json").read_bytes())


def validate(revision: str, name: str, value: Json) -> None:
    root = load(revision)
    schema = {**root, "$ref": f"#/{'$defs' if '$defs' in root else 'definitions'}/{name}"}
    for error in validator_for(schema)(schema).iter_errors(value):
        raise AssertionError(f"not a {name} at {error.json_path}: {error.message:.300}")


def check(session: Session) -> None:
    assert session.frames("server"), "the server wrote nothing"
    methods = {}
    for sender, frame in session.traffic():
        if sender == "client":
            if "method" in frame and "id" in frame:
                methods[frame["id"]] = frame["method"]
            continue
        validate(session.revision, "JSONRPCMessage", frame)
        if "method" in frame:
            validate(session.revision, "ServerRequest" if "id" in frame else "ServerNotification", frame)
        elif "result" in frame:
            usual = RESULTS.get(methods[frame["id"]], "Result")
            name = RESULT_TYPES.get(frame["result"].get("resultType"), usual)
            validate(session.revision, name, frame["result"])
