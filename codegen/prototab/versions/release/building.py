"""Builds the sdist and the wheel, away from the project."""

import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from prototab.schemas.diagnostics import fault

_SHOWN_LINES = 15


def build(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The archives by file name, from a distribution's files by their paths."""
    with tempfile.TemporaryDirectory(prefix="prototab-") as scratch:
        for name, data in files.items():
            if not name.startswith("../"):  # a protoc plugin's output
                path = Path(scratch, "source", name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
        # The backend is installed with prototab; an isolated build would download it.
        done = subprocess.run(
            [sys.executable, "-P", "-m", "build", "--no-isolation", "--outdir", "dist", "source"],
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        if done.returncode:
            lines = done.stdout.decode(errors="replace").splitlines()
            # Of the backend's traceback, only the last line says what is wrong.
            kept = [line for line in lines if line and not line.startswith((" ", "Traceback"))]
            said = "".join(f"\n    {line}" for line in kept[-_SHOWN_LINES:])
            raise fault(None, f"the build failed, and nothing was changed:{said}")
        return {path.name: path.read_bytes() for path in sorted(Path(scratch, "dist").iterdir())}
