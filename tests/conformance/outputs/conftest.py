import os
import shutil
import subprocess
from pathlib import Path

import pytest

from conformance.environments import EXTRAS, uv
from support.depot import depot_project
from support.projects import REPOSITORY


class Installed:
    """The bundled package, installed beside every library that it can work with."""

    def __init__(self, folder):
        self.site = folder
        self.variables = EXTRAS.variables([folder])
        self.variables["PATH"] = os.pathsep.join([str(folder / "bin"), os.environ["PATH"]])

    def run(self, *command, **options):
        options = {"capture_output": True, "text": True, "env": self.variables, **options}
        return subprocess.run(list(map(str, command)), **options)

    def convert(self, *arguments, **options):
        return self.run("profile-tables", "convert", *arguments, **options)

    def python(self, *arguments, **options):
        return EXTRAS.run(*arguments, path=[self.site], **options)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    uv(
        *("pip", "install", "--python", EXTRAS.python, "--target", site),
        *("--no-deps", "--reinstall", "--compile-bytecode", REPOSITORY / "generated"),
    )
    return Installed(site)


@pytest.fixture(scope="session")
def depot(tmp_path_factory):
    return depot_project(tmp_path_factory.mktemp("depot"))


@pytest.fixture
def profiles(shared_data):
    return shared_data / "profiles"


@pytest.fixture(scope="session")
def chromium():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if not found:
        pytest.skip("Chromium is not installed")
    return found


@pytest.fixture
def in_browser(chromium):
    """Runs a check, named with its module, on each page."""
    script = Path(__file__).with_name("browser.py")
    return lambda check, *pages: EXTRAS.run(
        script, chromium, check, *pages, path=[REPOSITORY / "generated"]
    )
