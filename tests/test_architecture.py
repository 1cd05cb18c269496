"""Imports point only down the stages that docs/architecture.md lists."""

import ast
import re

import pytest

from support.projects import REPOSITORY

PACKAGE = REPOSITORY / "codegen" / "prototab"
ONLY_IN = {"jinja2": "emit", "grpc_tools": "schema", "yaml": "spec config", "pydantic": "spec"}


def levels():
    page = (REPOSITORY / "docs" / "architecture.md").read_text()
    rows = re.findall(r"^\| (`.*?`) \|", page.split("## Stages")[1].split("## ")[0], re.MULTILINE)
    return {stage: level for level, row in enumerate(rows) for stage in re.findall(r"\w+", row)}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


@pytest.mark.parametrize(
    "top", sorted(path.stem for path in PACKAGE.glob("[a-z]*") if path.stem != "py")
)
def test_imports_point_down(top):
    level = levels()
    for path in [*PACKAGE.glob(f"{top}.py"), *PACKAGE.glob(f"{top}/**/*.py")]:
        for library, *inside in imports(path):
            assert top in ONLY_IN.get(library, top).split(), f"{path} imports {library}"
            if library == "prototab":
                assert top != "runtime", f"{path} must stand alone"
                if inside[0] not in (top, "__version__"):
                    assert level[inside[0]] > level[top], f"{path} imports {inside[0]}"


def test_the_generator_knows_nothing_about_profilers():
    sources = [*PACKAGE.rglob("*.py"), *(REPOSITORY / "templates" / "package").rglob("*.jinja")]
    words = re.compile("tensorflow|xplane|xspace|profile", re.IGNORECASE)
    assert sources and not [path for path in sources if words.search(path.read_text())]
