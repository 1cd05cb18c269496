"""Throwaway prototab projects, driven through the command line."""

import contextlib
import importlib
import io
import itertools
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

from support.trees import write_files

REPOSITORY = Path(__file__).parents[2]
_NUMBERS = itertools.count()


class Result(NamedTuple):
    status: int
    out: str
    err: str


def prototab(*arguments):
    """Runs the command line in this process."""
    from prototab.cli import main

    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit_:
            status = exit_.code
    return Result(status, out.getvalue(), err.getvalue())


class Project:
    """A project folder. Its package name is unique, so that tests can import many."""

    def __init__(self, root, files=(), package=None, config='pool = "private"'):
        self.root = Path(root)
        self.package = package or f"demo{next(_NUMBERS)}"
        self.output = self.root / "generated"
        self.write({"pyproject.toml": f'[tool.prototab]\npackage = "{self.package}"\n{config}\n'})
        self.write(dict(files))

    def write(self, files):
        """Text is dedented; bytes are written as they are."""
        texts = {
            name: textwrap.dedent(text) for name, text in files.items() if isinstance(text, str)
        }
        write_files(self.root, files | texts)

    def run(self, *arguments):
        return prototab("-C", self.root, *arguments)

    def generate(self):
        result = self.run("generate")
        assert result.status == 0, result.err
        return self

    def load(self, module=""):
        """Imports the generated package, or one of its modules, into this process."""
        sys.path.insert(0, str(self.output))
        try:
            importlib.invalidate_caches()
            return importlib.import_module(f"{self.package}.{module}".rstrip("."))
        finally:
            sys.path.remove(str(self.output))

    def python(self, *arguments, **options):
        """Runs a fresh interpreter that can import the generated package."""
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            **{
                "cwd": self.root,
                "env": {**os.environ, "PYTHONPATH": str(self.output)},
                "capture_output": True,
                "text": True,
                **options,
            },
        )

    def ruff(self):
        """Checks the generated tools by this repository's rules."""
        tools = self.output / self.package / "tools"
        return self.python("-m", "ruff", "check", "--config", REPOSITORY / "pyproject.toml", tools)

    def mypy(self, *files):
        """Runs strict mypy on the given files, or else on the whole generated package."""
        cache = REPOSITORY / ".mypy_cache" / f"tests-{os.environ.get('PYTEST_XDIST_WORKER', '')}"
        return self.python(
            *("-m", "mypy", "--strict", "--config-file=", f"--cache-dir={cache}"),
            *(files or ("-p", self.package)),
            env={**os.environ, "MYPYPATH": str(self.output)},
        )
