"""Generates copies of the projects in `examples/` and `formats/`, beside the packages of their schemas."""

import os
import shutil
import subprocess
import sys

from conformance.schema_packages import importable_schemas
from support.projects import REPOSITORY

SCRIPTS = REPOSITORY / "tests" / "conformance" / "scripts"


def generated_example(name, folder):
    """A function that runs Python where the example's package can be imported."""
    root = shutil.copytree(REPOSITORY / name, folder / name)
    path = os.pathsep.join(map(str, [root / "generated", SCRIPTS, *importable_schemas()]))

    def python(*arguments):
        command = [sys.executable, *map(str, arguments)]
        variables = os.environ | {"PYTHONPATH": path}
        done = subprocess.run(command, cwd=root, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    assert not python("-m", "prototab", "generate").stderr
    return python
