"""Reads a crate's modules, and finds the file that defines what a path names.

It reads tokens and not types, so it sees `use`, inline paths and macro calls, but no method calls.
It reads the code of every feature, and skips what is under `#[cfg(test)]`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | b?r(\#*)".*?"\1 | b?"(?:\\.|[^"\\])*" | b?'(?:\\.[^']*|[^'\\])'
      | (?P<kept> '?\w+ | :: | \S )""",
    re.VERBOSE | re.DOTALL,
)
CLOSERS = {"(": ")", "[": "]", "{": "}"}
DEFINING = {"const", "enum", "fn", "static", "struct", "trait", "type", "union"}

Segments = tuple[str, ...]


@dataclass
class Group:
    """The tokens between two brackets."""

    bracket: str
    tokens: list[Token]


Token = str | Group


def tokenize(text: str) -> list[Token]:
    stack = [Group("", [])]
    for match in TOKEN.finditer(text):
        token = match["kept"]
        if token in CLOSERS:
            stack.append(Group(token, []))
            stack[-2].tokens.append(stack[-1])
        elif token in CLOSERS.values():
            stack.pop()
        elif token:
            stack[-1].tokens.append(token)
    return stack[0].tokens


def is_name(token: Token) -> bool:
    return isinstance(token, str) and token.isidentifier()


def heads(tokens: list[Token]) -> Iterator[str]:
    """The first capitalised name of each entry in a macro's call, which the macro may define."""
    is_head = True
    for token in tokens:
        if token in (",", ";") or getattr(token, "bracket", "") == "{":
            is_head = True
        elif is_head and isinstance(token, str) and token[0].isupper():
            is_head = False
            yield token


def imports(tokens: list[Token], prefix: Segments = ()) -> Iterator[tuple[str, Segments]]:
    """Flattens the tree after `use` into names, or `*`, and the paths that they stand for."""
    path, alias = prefix, None
    for before, token in zip([",", *tokens], [*tokens, ","], strict=True):
        if isinstance(token, Group):
            yield from imports(token.tokens, path)
        elif token == ",":
            if before == "*":
                yield "*", path
            elif is_name(before):
                yield alias or path[-1], path
            path, alias = prefix, None
        elif before == "as":
            alias = token
        elif is_name(token) and token != "as" and not (token == "self" and path):
            path = (*path, token)


@dataclass(eq=False)
class Module:
    file: Path
    folder: Path
    parent: Module | None = None
    children: dict[str, Module] = field(default_factory=dict)
    items: set[str] = field(default_factory=set)
    macros: set[str] = field(default_factory=set)
    macro_arguments: set[str] = field(default_factory=set)
    imported: dict[str, list[Segments]] = field(default_factory=dict)
    paths: set[Segments] = field(default_factory=set)
    macro_calls: set[str] = field(default_factory=set)

    def read(self, tokens: list[Token], at_top: bool = True) -> None:
        padded: list[Token] = ["", *tokens, "", "", ""]
        at = 1
        while at <= len(tokens):
            before, token, after, third = padded[at - 1 : at + 3]
            at += 1
            if token == "#" and after == Group("[", ["cfg", Group("(", ["test"])]):
                while padded[at] not in (";", "") and getattr(padded[at], "bracket", "") != "{":
                    at += 1
                at += 1
            elif isinstance(token, Group):
                if at_top and before == "!":
                    self.macro_arguments.update(heads(token.tokens))
                if before != "pub":
                    self.read(token.tokens, at_top=False)
            elif token == "use" and after != "<":
                end = padded.index(";", at)
                for name, path in imports(padded[at:end]):
                    self.imported.setdefault(name, []).append(path)
                at = end
            elif token == "mod" and isinstance(after, str) and is_name(after):
                self.read_child(after, third)
                at += 2
            elif token == "macro_rules" and isinstance(third, str):
                self.macros.add(third)
            elif token in list(DEFINING) and isinstance(after, str):
                if at_top:
                    self.items.add(after)
            elif is_name(token) and before != ".":
                path = (token,)
                while padded[at] == "::" and is_name(padded[at + 1]):
                    path = (*path, str(padded[at + 1]))
                    at += 2
                self.paths.add(path)
                if after == "!" and isinstance(third, Group):
                    self.macro_calls.add(token)

    def read_child(self, name: str, body: Token) -> None:
        folder = self.folder / name
        if isinstance(body, Group):
            file, tokens = self.file, body.tokens
        else:
            file = folder / "mod.rs" if (folder / "mod.rs").exists() else folder.with_suffix(".rs")
            tokens = tokenize(file.read_text())
        self.children.setdefault(name, Module(file, folder, self)).read(tokens)

    def walk(self) -> Iterator[Module]:
        yield self
        for child in self.children.values():
            yield from child.walk()

    def resolve(self, path: Segments, seen: Seen = frozenset()) -> set[Module | Path]:
        """The modules that `path` names here, and the files of the items that it names."""
        found: set[Module | Path] = {self}
        for index, name in enumerate(path):
            modules = {each for each in found if isinstance(each, Module)}
            if not modules:
                break  # The rest names a variant or an associated item.
            found = {each for module in modules for each in module.lookup(name, seen)}
            if not found and index > 0:
                # No keyword defines it there, so a macro does.
                found = {
                    module.file
                    for module in modules
                    if module.parent and name not in module.imported and (module, name) not in seen
                }
        return found

    def lookup(self, name: str, seen: Seen) -> set[Module | Path]:
        if name in ("crate", "picomcp"):
            return self.parent.lookup(name, seen) if self.parent else {self}
        if name in ("self", "super"):
            return {self.parent if name == "super" and self.parent else self}
        found: set[Module | Path] = set()
        if name in self.children:
            found.add(self.children[name])
        if name in self.items or name in self.macros:
            found.add(self.file)
        if (self, name) in seen:
            return found
        seen |= {(self, name)}
        for path in self.imported.get(name, []):
            found |= self.resolve(path, seen)
        if found or name in self.imported:
            return found
        for path in self.imported.get("*", []):
            for module in self.resolve(path, seen | {(self, path[0])}):
                if isinstance(module, Module):
                    found |= module.lookup(name, seen)
        if not found and name in self.macro_arguments:
            found.add(self.file)
        return found


Seen = frozenset[tuple[Module, str]]


def dependencies(source: Path) -> dict[str, dict[str, set[str]]]:
    """For each file under `source`, the files that it depends on, and the names that cause that."""
    root = Module(source / "lib.rs", source)
    root.read(tokenize(root.file.read_text()))
    modules = list(root.walk())
    graph: dict[str, dict[str, set[str]]] = {}
    for module in modules:
        used = [path for name, paths in module.imported.items() if name != "*" for path in paths]
        targets = [(path[-1], to) for path in {*used, *module.paths} for to in module.resolve(path)]
        # `#[macro_use]` brings a macro into scope without a path.
        for name in module.macro_calls - module.macros - set(module.imported):
            targets += [(f"{name}!", other.file) for other in modules if name in other.macros]
        edges = graph.setdefault(module.file.relative_to(source).as_posix(), {})
        for name, to in targets:
            if isinstance(to, Path) and to != module.file:
                edges.setdefault(to.relative_to(source).as_posix(), set()).add(name)
    return graph
