"""The Rust target that CMake picks for a toolchain."""

import re

from harness import expect, require

from .project import LIBRARY, OUTSIDE, attempt

TARGETS = {
    "-mcpu=cortex-m0plus": "thumbv6m-none-eabi",
    "-mcpu=cortex-m3": "thumbv7m-none-eabi",
    "-mcpu=cortex-m4 -mfloat-abi=softfp -mfpu=fpv4-sp-d16": "thumbv7em-none-eabi",
    "-mcpu=cortex-m7 -mfloat-abi=hard -mfpu=fpv5-d16": "thumbv7em-none-eabihf",
    "-mcpu=cortex-m23": "thumbv8m.base-none-eabi",
    "-mcpu=cortex-m33 -mfloat-abi=softfp": "thumbv8m.main-none-eabi",
    "-mcpu=cortex-m33 -mfloat-abi=hard": "thumbv8m.main-none-eabihf",
}


def configure(flags: str, *options: str) -> tuple[bool, str]:
    cross = ["-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_C_COMPILER=arm-none-eabi-gcc", "-DCMAKE_C_COMPILER_WORKS=ON"]
    return attempt("cmake", "-S", LIBRARY, "-B", OUTSIDE / "targets", *cross, f"-DCMAKE_C_FLAGS={flags}", *options)


def targets() -> None:
    for flags, target in TARGETS.items():
        expect(re.findall(r"the Rust target is (\S+)", configure(flags)[1]), [target], flags)
    succeeded, output = configure("-mcpu=cortex-a9")
    require(not succeeded and "PICOMCP_RUST_TARGET" in output, f"an unknown processor gave: {output}")
    output = configure("-mcpu=cortex-a9", "-DPICOMCP_RUST_TARGET=armv7a-none-eabi")[1]
    require("the Rust target is armv7a-none-eabi" in output, f"a named target gave: {output}")
    succeeded, output = attempt("cmake", "-DTARGET=armv7a-none-eabi", "-DOUT=lacking", "-P", LIBRARY / "build.cmake")
    require(not succeeded and "rustup target add" in " ".join(output.split()), f"a missing target gave: {output}")
