"""What the library exports and needs, and what the two-tool image takes."""

import re
from pathlib import Path

from harness import expect, require
from harness.budget import RAM_START, WORKLOAD
from harness.device import INTERRUPT_STACK, Device, call, text

from . import header
from .project import LIBRARY, MACHINES, OUTSIDE, STRICT, attempt, built, image, run

KIB = 1024
FLASH = 22 * KIB + 512
RAM = 3 * KIB
HEAP = r"malloc|calloc|_sbrk|__rust_alloc"
PANICS = r"panicking|rust_begin_unwind"
# Parts of the names of what `minimal.c` does not use. `lamp.c` has each.
UNUSED = ["transport7checked", "tables5calls", "subscriptions", "parking", "uploads", "float", "resources", "prompts"]
APPLICATION = {"picomcp_enter_critical", "picomcp_exit_critical"}
DEPRECATED = {"picomcp_log", "picomcp_ask_roots", "picomcp_ask_model"}
# The C library's string functions, and the compiler's arithmetic.
RUNTIME = r"mem(cpy|move|set|cmp)|bcmp|strlen|__aeabi_(?!unwind)\w+|__\w+[sdt][if][23]|_GLOBAL_OFFSET_TABLE_"


def names(path: Path, *options: str) -> set[str]:
    return {line.split()[0] for line in run("nm", "--format=posix", *options, path).splitlines() if line[-1] != ":"}


def budget() -> None:
    minimal, lamp = image("microbit", "minimal"), image("microbit", "lamp")
    with Device(minimal, paint=True) as device:
        for line in WORKLOAD:
            device.ask(line)
        statics, stack = device.stack.start - RAM_START, device.peak_stack()
        device.send(b'{"jsonrpc":"2.0","id":1')
        device.send_break()
        require("lost bytes" in device.ask(b"}\n")["error"]["message"], "a line error went unnoticed")
        expect(text(device.ask(call("add", {"a": 2, "b": 3}))), "5", "the call after a line error")
    ram = statics + stack + INTERRUPT_STACK
    print(f"minimal.c on the Cortex-M0: flash {minimal.flash:,} of {FLASH:,}; RAM {ram:,} of {RAM:,}", end=" ")
    print(f"(statics {statics:,}, stack {stack:,}, an interrupt {INTERRUPT_STACK}). lamp.c: flash {lamp.flash:,}")

    for program in [minimal, lamp]:
        expect([name for name in program.symbols if re.search(HEAP, name)], [], f"heap symbols in {program.name}")
    expect([name for name in minimal.symbols if re.search(PANICS, name)], [], "paths to a panic")
    for part in UNUSED:
        expect([name for name in minimal.symbols if part in name], [], "what minimal.c does not use")
        require(any(part in name for name in lamp.symbols), f"no symbol is named after {part} any more")
    expect([name for name in lamp.symbols if "transport4http" in name or "httparse" in name], [], "HTTP in lamp.c")
    require(minimal.flash <= FLASH and ram <= RAM, "minimal.c is over its budget")


def symbols() -> None:
    for build in ["host", *MACHINES]:
        library = built(build) / "examples/picomcp/libpicomcp.a"
        exported = names(library, "--extern-only", "--defined-only")
        expect(exported ^ header.declared() - APPLICATION - DEPRECATED, set(), f"{build}: exports unlike the header's")
        needed = {name for name in names(library, "--undefined-only") if not re.fullmatch(RUNTIME, name)}
        expect(needed, APPLICATION, f"{build}: what the library needs beyond the C runtime")
        sections = re.findall(r"^(\.t?(?:data|bss)\S*)", run("size", "-A", library), re.M)
        expect([name for name in sections if not name.startswith(".data.rel.ro")], [], f"{build}: globals")

    # A header of another version.
    (OUTSIDE / "picomcp.h").write_text(header.HEADER.replace("_abi1", "_abi0"))
    examples, library = LIBRARY / "examples", built("host") / "examples/picomcp/libpicomcp.a"
    files: list[str | Path] = [examples / "minimal.c", examples / "boards/host.c", f"-I{examples / 'boards'}", library]
    links, errors = attempt("gcc", "-I.", *STRICT, "-Wl,--gc-sections", *files)
    require(not links and "picomcp_server_new_abi0" in errors, f"a header of another version gave: {errors}")
