"""Checks picomcp.h against the Rust side: every layout, signature, constant and symbol.

The Rust declarations are translated to C, and the compiler compares the two for 32 and 64 bits.
"""

import re

from harness import expect, require

from .project import LIBRARY, attempt

HEADER = (LIBRARY / "include/picomcp.h").read_text()
SOURCE = re.sub(r"//.*", "", "".join(path.read_text() for path in sorted(LIBRARY.glob("src/*.rs"))))
SCALARS = {
    **{f"{sign}{bits}": f"{name}{bits}_t" for sign, name in [("i", "int"), ("u", "uint")] for bits in (8, 16, 32, 64)},
    **{"usize": "size_t", "f32": "float", "f64": "double", "bool": "bool", "c_char": "char", "c_void": "void"},
    **{"()": "void", "Text": "char *"},
}
ALIASES = dict(re.findall(r'type (\w+) = (extern "C" fn[^;]*);', SOURCE))
# A byte pointer is `void *` or `char *`, and a link is also a request. `const` has no part in an ABI.
PREAMBLE = """
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#define const
#define char void
#define picomcp_request picomcp_link
#define PICOMCP_DEPRECATED
"""


def snake(name: str) -> str:
    return re.sub(r"(?<!^)([A-Z])", r"_\1", name).lower()


def split(text: str) -> list[str]:
    """Splits at the commas that are not within parentheses."""
    return [part.strip() for part in re.split(r",(?![^(]*\))", text) if part.strip()]


def declare(rust: str, name: str = "") -> str:
    """The C declaration of `name` with that Rust type."""
    rust = ALIASES.get(rust, rust)
    if found := re.fullmatch(r"Option<(&.*|extern.*|\w+Callback|Handler)>", rust):
        return declare(found[1], name)
    if found := re.fullmatch(r"(?:Out<(.*)>|(?:&'static |&mut |&|\*const |\*mut )(.*))", rust):
        return declare((found[1] or found[2]).replace("u8", "c_void"), f"*{name}")
    if found := re.fullmatch(r"\[(.*); (\d+)\]", rust):
        return declare(found[1], f"{name}[{found[2]}]")
    if found := re.fullmatch(r'extern "C" fn\((.*)\)(?: -> (.*))?', rust):
        return function(f"(*{name})", split(found[1]), found[2])
    require(re.fullmatch(r"\w+|\(\)", rust), f"the Rust type {rust} has no translation")
    return f"{SCALARS.get(rust, f'picomcp_{snake(rust)}')} {name}"


def function(name: str, parameters: list[str], result: str | None) -> str:
    return declare(result or "()", f"{name}({', '.join(map(declare, parameters)) or 'void'})")


def typed(text: str) -> list[tuple[str, str]]:
    """The names and types in a list of fields or parameters."""
    pairs = (item.split(": ", 1) for item in split(" ".join(text.split())))
    return [(name.removeprefix("pub ").removeprefix("r#"), rust) for name, rust in pairs]


def functions() -> dict[str, str]:
    found = re.findall(r"fn (picomcp_\w+)\(([^)]*)\)(?: -> ([^{;]*?))? ?[{;]", SOURCE)
    return {name: function(name, [rust for _, rust in typed(list_)], result) for name, list_, result in found}


def statics() -> dict[str, str]:
    return {name: f"extern {declare(rust, name)}" for name, rust in re.findall(r"static (picomcp_\w+): (\w+)", SOURCE)}


def layouts() -> list[str]:
    lines = []
    for name, body in re.findall(r"#\[repr\(C\)\]\npub struct (\w+) \{(.*?)\n\}", SOURCE, re.S):
        c, fields = f"picomcp_{snake(name)}", typed(body)
        lines.append(f"struct {name} {{ {''.join(declare(rust, field) + '; ' for field, rust in fields)}}}")
        lines.append(f'_Static_assert(sizeof({c}) == sizeof(struct {name}), "the size of {c}")')
        for field, _ in fields:
            types = f"__typeof__((({c} *)0)->{field}), __typeof__(((struct {name} *)0)->{field})"
            same = (
                f"offsetof({c}, {field}) == offsetof(struct {name}, {field}) && __builtin_types_compatible_p({types})"
            )
            lines.append(f'_Static_assert({same}, "{c}.{field}")')
    return lines


def constants() -> dict[str, str]:
    statuses = {snake(name).upper(): value for name, value in re.findall(r"^    (\w+) = (-?\d+),$", SOURCE, re.M)}
    return statuses | dict(re.findall(r"const ((?:HINT|TYPE)_\w+): u32 = (\d+);", SOURCE))


def mismatch(header: str) -> str | None:
    declarations = [*layouts(), *functions().values(), *statics().values()]
    program = PREAMBLE + header + "".join(f"{line};\n" for line in declarations)
    for compiler in ["gcc", "arm-none-eabi-gcc"]:
        agrees, errors = attempt(compiler, "-std=c11", "-fsyntax-only", "-xc", "-", stdin=program)
        if not agrees:
            return errors
    return None


def declared() -> set[str]:
    """The header's functions and objects, by their symbols."""
    code = re.sub(r"/\*.*?\*/|^static inline .*?^\}|^#(?:\\\n|[^\n])*", "", HEADER, flags=re.S | re.M)
    objects = " ".join(re.findall(r"^extern const \w+ ([^;]*);", code, re.M))
    names = {*re.findall(r"\b(picomcp_\w+)\(", code), *re.findall(r"\w+", objects)}
    renamed = dict(re.findall(r"#define (picomcp_\w+) (\w+)", HEADER))
    return {renamed.get(name, name) for name in names}


def check() -> None:
    expect(declared() ^ {*functions(), *statics()}, set(), "symbols that only one side has")
    expect(dict(re.findall(r"^    PICOMCP_(\w+) = (-?\d+)", HEADER, re.M)), constants(), "the constants")
    structs = set(re.findall(r"typedef struct (\w+) \{", HEADER))
    expect(structs, set(re.findall(r"the size of (\w+)", " ".join(layouts()))), "the structures")
    require(not (errors := mismatch(HEADER)), f"the header differs from the Rust side:\n{errors}")
    for old, new in [("int64_t min, max", "int64_t max, min"), ("uint16_t bytes", "size_t bytes")]:
        require(mismatch(HEADER.replace(old, new)), f"the check misses a change to {new}")
