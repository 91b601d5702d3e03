"""Starts conformance-server."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent


@contextmanager
def server(build: str, *options: str) -> Iterator[str]:
    """Gives the URL of a new process, on a free loopback port."""
    with subprocess.Popen([HERE / "target" / build, *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            url = process.stdout.readline().strip()
            if not url:
                raise SystemExit("conformance-server did not start")
            yield url
        finally:
            process.kill()
