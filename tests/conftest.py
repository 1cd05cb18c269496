import itertools
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support.projects import Project

GOLDEN = Path(__file__).parent / "golden"
CONFORMANCE = Path(__file__).parent / "conformance"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update", action="store_true", help="rewrite the golden files")


def pytest_ignore_collect(collection_path, config):
    """The conformance tests are collected only by their path or their mark."""
    return (collection_path == CONFORMANCE and "conformance" not in config.option.markexpr) or None


def pytest_itemcollected(item):
    if CONFORMANCE in item.path.parents:
        item.add_marker("conformance")


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold the time, as gzip's do, and all workers must agree on each test's id."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_warning_recorded(warning_message):
    """The process that gathers the workers' warnings cannot import a throwaway package's class."""
    if "._runtime." in warning_message.category.__module__:
        warning_message.message = UserWarning(str(warning_message.message))
        warning_message.category = UserWarning


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Keeps the fingerprints of throwaway projects out of the user's cache folder."""
    fingerprints = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROTOTAB_CACHE_DIR", str(fingerprints))
        yield


@pytest.fixture
def golden(request):
    """`golden(name, text)` compares the text with `tests/golden/<name>`."""

    def compare(name, text):
        path = GOLDEN / name
        if request.config.getoption("--update"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        assert text == path.read_bytes().decode(), "to accept the change: make test ARGS=--update"

    return compare


@pytest.fixture
def project(tmp_path):
    """`project({path: text}, ...)` writes a new project."""
    numbers = itertools.count()
    return lambda *args, **kwargs: Project(tmp_path / f"project{next(numbers)}", *args, **kwargs)
