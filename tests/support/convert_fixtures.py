"""Fixtures that run `prototab convert`."""

import contextlib
import io
import json
import sys

import pytest

from prototab.cli import main
from support.projects import Result
from support.trees import write_files


@pytest.fixture
def here(tmp_path, monkeypatch):
    """`here({path: text or bytes})` writes into the current folder, which starts empty."""
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", [*sys.path])
    return lambda files: write_files(folder, files)


@pytest.fixture
def convert(here, monkeypatch):
    """Runs `prototab convert` in this process."""

    def run(*arguments, stdin=b"", command="convert"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            status = main([command, *map(str, arguments)])
        return Result(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    return run


@pytest.fixture
def tables(convert, tmp_path_factory):
    """Each table's rows, as dicts."""

    def run(*arguments, **options):
        folder = tmp_path_factory.mktemp("tables")
        result = convert(*arguments, "-o", f"{folder}/", "--format=jsonl", **options)
        assert result.status == 0, result.err
        return {
            file.stem: list(map(json.loads, file.read_bytes().splitlines()))
            for file in folder.iterdir()
        }

    return run
