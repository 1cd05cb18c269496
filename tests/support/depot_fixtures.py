"""Fixtures around the generated package `depot`."""

import contextlib
import io
import os

import pytest
from google.protobuf import text_format

from support.depot import PACKAGE, SAMPLE, depot_project
from support.projects import Project, Result
from support.zoo import zoo_project


@pytest.fixture(scope="session")
def depot(tmp_path_factory):
    # Where prototab itself cannot be installed, the conformance tests generate it beforehand.
    if root := os.environ.get("PROTOTAB_GENERATED_DEPOT"):
        return Project(root, package=PACKAGE)
    return depot_project(tmp_path_factory.mktemp("depot"))


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    if root := os.environ.get("PROTOTAB_GENERATED_ZOO"):
        return Project(root, package="zoo_tables")
    return zoo_project(tmp_path_factory.mktemp("zoo"))


@pytest.fixture
def package(depot):
    return depot.load()


@pytest.fixture
def pb(depot):
    return depot.load("protos.depot_pb2")


@pytest.fixture
def stock(package):
    return package.tool("stock")


@pytest.fixture
def sample(pb):
    return text_format.Parse(SAMPLE, pb.Stock())


@pytest.fixture
def save(tmp_path, monkeypatch):
    """`save(name, message or bytes)` writes a file in the current folder, which is empty."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.SerializeToString())
        return name

    return write


class _Stream(io.TextIOWrapper):
    def __init__(self, terminal):
        super().__init__(io.BytesIO(), "utf-8", write_through=True)
        self.isatty = lambda: terminal


@pytest.fixture
def cli(depot, package, monkeypatch):
    """Runs the package's command line in this process; with `width`, as on a terminal."""
    monkeypatch.syspath_prepend(depot.output)  # For the workers.

    def run(*arguments, width=None, extension=None, inferred=False):
        monkeypatch.setenv("COLUMNS", str(width or 100))
        out, err = _Stream(bool(width)), _Stream(bool(width))
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            command = depot.load("_runtime.app.main").run
            status = command(package.TOOLS, "depot", arguments, extension, inferred)
        return Result(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    return run
