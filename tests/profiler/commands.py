import os
import subprocess
import sys

from support.projects import REPOSITORY


def run_bundled(*arguments):
    """Runs the bundled package's command line in a process of its own."""
    command = [sys.executable, "-m", "profile_tables", *map(str, arguments)]
    variables = {**os.environ, "PYTHONPATH": str(REPOSITORY / "generated")}
    return subprocess.run(command, env=variables, capture_output=True, text=True)
