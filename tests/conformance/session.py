"""The official TypeScript client of 2025-11-25, in a session."""

import subprocess

from fixture import HERE, server

with server("deprecated") as url:
    subprocess.run(["node", HERE.parent / "interop/session.mjs", url], timeout=120, check=True)
