"""clang-tidy on all the C, and the header in C++."""

from harness import require

from .project import LIBRARY, STRICT, TESTS, attempt, built, run

BOARDS = LIBRARY / "examples/boards"


def check() -> None:
    tidy = ["clang-tidy", "--quiet", f"--config-file={TESTS / '.clang-tidy'}"]
    flags = ["--", "-std=c99", *STRICT, f"-I{BOARDS}"]
    on_host = [*LIBRARY.glob("examples/*.c"), BOARDS / "host.c", *TESTS.glob("unit/*.c")]
    run(*tidy, *on_host, *flags, "-D_XOPEN_SOURCE=700", "-DPICOMCP_DEPRECATED", "-Wno-deprecated-declarations")
    # A register is an integer made into a pointer.
    on_arm = [path for path in BOARDS.glob("*.c") if path not in on_host]
    run(
        *tidy,
        "--checks=-performance-no-int-to-ptr",
        *on_arm,
        *flags,
        "--target=thumbv7em-none-eabihf",
        "-ffreestanding",
    )

    library = ["-Wl,--gc-sections", str(built("host") / "examples/picomcp/libpicomcp.a")]
    run("g++", "-std=c++11", *STRICT, "-Wconversion", TESTS / "unit/from_cpp.cpp", *library, "-o", "from_cpp")
    run("./from_cpp")

    table = "#include <picomcp.h>\nconst int wrong[1];\nconst picomcp_schema schema = PICOMCP_OBJECT(wrong);\n"
    compiles, errors = attempt("gcc", *STRICT, "-fsyntax-only", "-xc", "-", stdin=table)
    require(not compiles and "pointer type mismatch" in errors, f"a table of the wrong type gave: {errors}")
