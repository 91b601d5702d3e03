"""Generates a project for each board outside the checkout, builds it and runs its test."""

import os
import subprocess
import tempfile
from pathlib import Path

from . import build, expect, require, usb

# The last release that Rust 1.95 can install. docs/firmware.md names it too.
VERSION = "0.23.14"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / f"picomcp/cargo-generate-{VERSION}"
GENERATE = CACHE / "bin/cargo-generate"


def install() -> None:
    if not GENERATE.exists():
        command = ["cargo", "install", "--quiet", "--locked", "--debug", f"--root={CACHE}", f"cargo-generate@{VERSION}"]
        # In a build folder that others share, this would hold the lock for minutes.
        env = {name: value for name, value in os.environ.items() if name != "CARGO_BUILD_BUILD_DIR"}
        done = subprocess.run(command, env=env | {"CARGO_PROFILE_DEV_DEBUG": "false"}, check=False)
        expect(done.returncode, 0, "installing cargo-generate")


def generate(outside: Path, board: str) -> Path:
    name = f"my-{board}"
    command = [str(GENERATE), "generate", "--path", str(build.USB), "--name", name, "--silent", f"-dboard={board}"]
    done = subprocess.run(
        command, cwd=outside, env={"USER": "ada", **os.environ}, capture_output=True, text=True, check=False
    )
    require(done.returncode == 0, f"cargo generate for {board}:\n{done.stdout}{done.stderr}")
    return outside / name


def check() -> None:
    install()
    require(f"cargo-generate@{VERSION}" in (build.ROOT / "docs/firmware.md").read_text(), "the manual's cargo-generate")
    with tempfile.TemporaryDirectory() as folder:
        outside = Path(folder)
        (outside / "picomcp").symlink_to(build.ROOT)
        for board in build.toml(build.USB / "cargo-generate.toml")["placeholders"]["board"]["choices"]:
            project = generate(outside, board)
            # This prunes the lock file, and keeps its versions.
            build.cargo(project, "update", "--quiet", "--workspace")
            image = build.build(project, project.name)
            require(" 1 passed" in build.cargo(project, "test-host"), f"the test of {project.name} did not run")
            if board == "pico":
                usb.check_pico(image.path, "--require-checked")
