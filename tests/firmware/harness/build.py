"""Cargo builds, and what can be read from an image without running it."""

import functools
import os
import shlex
import shutil
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from . import require

ROOT = Path(__file__).resolve().parents[3]
MICROBIT = ROOT / "core/examples/firmware/microbit"
EMBASSY = ROOT / "core/examples/firmware/embassy"
RISCV = ROOT / "core/examples/firmware/riscv"
USB = ROOT / "core/examples/firmware/usb"
TEST_IMAGES = ROOT / "tests/firmware/images"
DECODER = ROOT / "tests/firmware/defmt-decode"
PACKAGES = [MICROBIT, EMBASSY, RISCV, TEST_IMAGES, DECODER]
TARGET = ROOT / "target/firmware"


@dataclass(frozen=True)
class Image:
    name: str
    path: Path
    runner: tuple[str, ...]
    """The package's own runner, so that the tests boot what `cargo run` boots."""
    sources: tuple[str, ...]
    """The files of this repository that the compiler read."""

    def command(self, serial: str = "stdio") -> list[str]:
        return [*(serial if word == "stdio" else word for word in self.runner), str(self.path)]

    @functools.cached_property
    def symbols(self) -> dict[str, int]:
        with self.path.open("rb") as file:
            table = ELFFile(file).get_section_by_name(".symtab")
            assert isinstance(table, SymbolTableSection)
            return {symbol.name: symbol["st_value"] for symbol in table.iter_symbols()}

    @functools.cached_property
    def flash(self) -> int:
        """Every byte that is programmed: vectors, code, constants and the first values of statics."""
        with self.path.open("rb") as file:
            return sum(segment["p_filesz"] for segment in ELFFile(file).iter_segments("PT_LOAD"))


def toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text())


def test_data() -> Path:
    return Path(os.environ.get("PICOMCP_TEST_DATA", ROOT.parent / "shared"))


def environment(target: Path) -> dict[str, str]:
    """A target other than the usual one gets a build folder of its own."""
    own = {} if target == TARGET else {"CARGO_BUILD_BUILD_DIR": str(target / "build")}
    return os.environ | own | {"CARGO_TARGET_DIR": str(target)}


def cargo(package: Path, *arguments: str, linted: bool = False, target: Path = TARGET) -> str:
    # Flags from the environment would replace the package's own, and change the figures.
    overrides = (
        "RUSTFLAGS",
        "CARGO_ENCODED_RUSTFLAGS",
        "CARGO_PROFILE_",
        "CARGO_BUILD_RUSTFLAGS",
        "CARGO_BUILD_TARGET",
        "DEFMT_LOG",
    )
    env = {name: value for name, value in environment(target).items() if not name.startswith(overrides)}
    command = [*([str(ROOT / "tests/with-clippy")] if linted else []), "cargo", *arguments]
    done = subprocess.run(command, cwd=package, env=env, capture_output=True, text=True, check=False)
    require(done.returncode == 0, f"cargo {shlex.join(arguments)} in {package}:\n{done.stdout}{done.stderr}")
    return done.stdout


@functools.cache
def build(package: Path, binary: str, *flags: str, target: Path = TARGET) -> Image:
    cargo(package, "build", "--quiet", "--release", "--locked", "--bin", binary, *flags, target=target)
    config = toml(package / ".cargo/config.toml")
    triple = config["build"]["target"]
    # A build with other features would overwrite it.
    kept = target / "images" / "".join([binary, *flags]).replace("/", "-")
    kept.parent.mkdir(exist_ok=True)
    built = target / triple / "release" / binary
    shutil.copy(built, kept)
    sources = built.with_suffix(".d").read_text().split()[1:]
    return Image(binary, kept, tuple(shlex.split(config["target"][triple]["runner"])), tuple(sources))


def minimal() -> Image:
    return build(MICROBIT, "minimal")


def board() -> Image:
    return build(MICROBIT, "board")


def embassy() -> Image:
    return build(EMBASSY, "embassy-mps2")


def riscv() -> Image:
    return build(RISCV, "riscv-virt")


def examples() -> list[Image]:
    return [minimal(), board(), embassy(), riscv()]


def on_microbit(name: str, source: str, *flags: str) -> Image:
    """Builds `source` in a copy of the package of `minimal`."""
    package = TARGET / "extended"
    shutil.copytree(MICROBIT, package, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target"))
    manifest = package / "Cargo.toml"
    manifest.write_text(manifest.read_text().replace('"../../.."', '"../../../core"'))
    (package / f"src/bin/{name}.rs").write_text(source)
    return build(package, name, *flags)


def changed_minimal(name: str, changes: dict[str, str], items: str, *flags: str) -> Image:
    """Builds the source of `minimal` with some texts replaced, and with more items."""
    source = (MICROBIT / "src/bin/minimal.rs").read_text()
    for old, new in changes.items():
        require(source.count(old) == 1, f"minimal.rs must hold {old!r} once")
        source = source.replace(old, new)
    return on_microbit(name, source + items, *flags)


def extended_minimal(name: str, items: str, variants: str, arms: str, *flags: str) -> Image:
    """Builds the source of `minimal` with more tools."""
    source = (MICROBIT / "src/bin/minimal.rs").read_text()
    for anchor, addition in [("enum Board<'a> {\n", variants), ("match tool {\n", arms)]:
        require(source.count(anchor) == 1, f"minimal.rs must hold {anchor!r} once")
        source = source.replace(anchor, anchor + addition)
    if "Structured" in arms:
        source = source.replace("scratch: &mut []", "scratch: &mut [0; 64]")
    return on_microbit(name, source + items, *flags)


def lint() -> None:
    for package in [*PACKAGES, USB]:
        cargo(package, "fmt", "--check")
    # With all its features it cannot be linked.
    cargo(MICROBIT, "clippy", "--quiet", "--locked", "--release", "--all-features", "--", "-D", "warnings")
    for package in PACKAGES:
        profile = "--profile=dev" if package == DECODER else "--release"
        features = "--no-default-features" if package == MICROBIT else "--all-features"
        cargo(package, "build", "--quiet", "--locked", profile, features, linted=True)


def relock() -> None:
    for package in [*PACKAGES, USB, ROOT / "core/examples/libc"]:
        cargo(package, "update", "--quiet", "--workspace")
