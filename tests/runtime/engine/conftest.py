import importlib.util
import os

import pytest

from support import port
from support.projects import Project


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("port"), port.written_specs()).generate()


@pytest.fixture(scope="session")
def pb(written):
    return written.load("protos.port_pb2")


@pytest.fixture
def engine():
    """With PROTOTAB_NATIVE=1, it is a failure if the engine is missing."""
    if os.environ.get("PROTOTAB_NATIVE") != "1" and not importlib.util.find_spec("prototab_native"):
        pytest.skip("the native engine is not installed; run `make native`")
    return importlib.import_module("prototab_native")
