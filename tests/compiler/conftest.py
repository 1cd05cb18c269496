import json
import shutil
from pathlib import Path

import pytest

from support.projects import Project

PROJECTS = Path(__file__).parents[1] / "projects"


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """`sample(name, files)` is a copy of one of `tests/projects`, not yet generated."""

    def copy(name, files=(), specs=True, **options):
        root = tmp_path_factory.mktemp(name)
        ignore = None if specs else shutil.ignore_patterns("*.yaml")
        shutil.copytree(PROJECTS / name, root, dirs_exist_ok=True, ignore=ignore)
        if (root / "specs" / "helpers.py").exists():
            options.setdefault("config", 'pool = "private"\nhelpers = "specs/helpers.py"')
        return Project(root, files, **options)

    return copy


@pytest.fixture(scope="session")
def compile_expressions(sample):
    """A project whose tool `probe` reads a station, and has a table for each expression."""

    def compile_(expressions):
        tables = {f"t{n}": {"columns": {"v": text}} for n, text in enumerate(expressions)}
        spec = {"tool": "probe", "input": "weather.Station", "tables": tables}
        text = json.dumps(spec, indent=1, ensure_ascii=False)
        return sample("weather", {"specs/probe.yaml": text}, specs=False).generate()

    return compile_
