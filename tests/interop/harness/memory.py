"""Sends the example `memory` and the official memory server the same calls."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .session import BIN, HERE, LEGACY, expect

Json = dict[str, Any]
OFFICIAL: list[str | Path] = ["node", HERE / "node_modules/@modelcontextprotocol/server-memory/dist/index.js"]
OURS: list[str | Path] = [BIN / "memory"]


def entity(name: str, kind: str, *observations: str) -> Json:
    return {"name": name, "entityType": kind, "observations": observations}


def relation(source: str, kind: str, target: str) -> Json:
    return {"from": source, "to": target, "relationType": kind}


def facts(name: str, *contents: str) -> Json:
    return {"entityName": name, "contents": contents}


ADA = entity("Ada", "person", "Born in 1815", 'Wrote "Note G"\nin 1843')
WROTE = relation("Ada", "wrote", "Notes")
CALLS: list[tuple[str, Json]] = [
    ("read_graph", {}),
    ("create_entities", {"entities": []}),
    ("create_entities", {"entities": [ADA, entity("Notes", "paper"), entity("Émile 🦀", "Person", "ÜBER")]}),
    ("create_entities", {"entities": [entity("Ada", "language"), entity("Twin", "a"), entity("Twin", "b")]}),
    ("create_entities", {"entities": [entity("Extra", "thing") | {"colour": "red"}]}),
    ("create_entities", {"entities": [{"name": "Half"}]}),
    ("create_entities", {"entities": "Ada"}),
    ("create_entities", {}),
    ("create_relations", {"relations": [WROTE, relation("Twin", "knows", "Nobody")]}),
    ("create_relations", {"relations": [WROTE, relation("Notes", "cites", "Émile 🦀")]}),
    ("create_relations", {"relations": [WROTE | {"to": 1}]}),
    ("add_observations", {"observations": [facts("Ada", "Born in 1815", "Liked horses"), facts("Twin", "x", "x")]}),
    ("add_observations", {"observations": [facts("Notes", "Never saved"), facts("Nobody", "Lost")]}),
    ("add_observations", {"observations": [{"entityName": "Ada"}]}),
    ("read_graph", {}),
    ("search_nodes", {"query": "PERSON"}),
    ("search_nodes", {"query": "über"}),
    ("search_nodes", {"query": '"note g"\n'}),
    ("search_nodes", {"query": "nothing at all"}),
    ("search_nodes", {"query": ""}),
    ("search_nodes", {"query": 1815}),
    ("open_nodes", {"names": ["Notes", "Nobody", "Notes"]}),
    ("open_nodes", {"names": ["ada"]}),
    ("open_nodes", {"names": None}),
    ("delete_observations", {"deletions": [{"entityName": "Ada", "observations": ["Born in 1815", "Unknown"]}]}),
    ("delete_observations", {"deletions": [{"entityName": "Nobody", "observations": ["x"]}]}),
    ("delete_relations", {"relations": [WROTE, relation("A", "b", "C")]}),
    ("delete_relations", {"relations": [{"from": "Ada"}]}),
    ("delete_entities", {"entityNames": ["Twin", "Nobody"]}),
    ("delete_entities", {"entity_names": ["Ada"]}),
    ("read_graph", {}),
]


def outcomes(
    command: list[str | Path], file: Path, calls: list[tuple[str, Json]]
) -> Iterator[tuple[bool, Json | None]]:
    """Each call's `isError` and structured result. They go one at a time, as the official server overlaps them."""
    environment = os.environ | {"MEMORY_FILE_PATH": str(file)}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment) as server:

        def ask(method: str, params: Json) -> Json:
            assert server.stdin and server.stdout
            frame = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            server.stdin.write(json.dumps(frame).encode() + b"\n")
            server.stdin.flush()
            result: Json = json.loads(server.stdout.readline())["result"]
            return result

        client = {"name": "comparison", "version": "1"}
        ask("initialize", {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": client})
        expect({tool["name"] for tool in ask("tools/list", {})["tools"]}, {name for name, _ in CALLS})
        for name, arguments in calls:
            result = ask("tools/call", {"name": name, "arguments": arguments})
            yield result.get("isError", False), result.get("structuredContent")


def compare() -> None:
    with tempfile.TemporaryDirectory() as folder:
        our_file, their_file = Path(folder, "ours.jsonl"), Path(folder, "theirs.jsonl")
        ours, theirs = list(outcomes(OURS, our_file, CALLS)), list(outcomes(OFFICIAL, their_file, CALLS))
        for call, our, their in zip(CALLS, ours, theirs, strict=True):
            expect((call, our), (call, their))
        expect(sum(is_error for is_error, _ in ours), 10)
        # Each reads the other's file.
        expect(list(outcomes(OURS, their_file, CALLS[-1:])), ours[-1:])
        expect(list(outcomes(OFFICIAL, our_file, CALLS[-1:])), ours[-1:])
