"""The rooms are those of docs/architecture.md. Imports point only down them, and make no circle."""

import ast
import graphlib
import importlib.util
import re
from functools import cache

import pytest

from support.projects import REPOSITORY

PACKAGE = REPOSITORY / "codegen" / "prototab"
PAGE = (REPOSITORY / "docs" / "architecture.md").read_text()
ROOMS = re.findall(r"(?m)^\| `(\w+)` \|", PAGE.split("## Rooms")[1].split("## ")[0])
COPIED = ("app", "runtime")
ONLY_IN = {
    "jinja2": ("compiler.backends", "project.templates"),
    "grpc_tools": ("schemas",),
    "yaml": ("compiler.spec", "schemas.protos.buf"),
    "pydantic": ("compiler.spec",),
}
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


@cache
def imports(module):
    """Each module that it imports, in functions and for types too, and whether by a relative name."""
    path, found = MODULES[module], []
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            found += [(alias.name, False) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{base}.{alias.name}" for alias in node.names)
            found += [(name if name in MODULES else base, bool(node.level)) for name in names]
    return found


def modules_of(room):
    return [module for module in MODULES if module.split(".")[1:2] == [room]]


def test_there_is_nothing_but_the_rooms():
    found = {module.split(".")[1] for module in MODULES if "." in module}
    assert found == {*ROOMS, "__main__"}


@pytest.mark.parametrize("room", ROOMS)
@pytest.mark.slow
def test_imports_point_down(room):
    for module in modules_of(room):
        for name, is_relative in imports(module):
            library, *inside = name.split(".")
            place = module.removeprefix("prototab.")
            assert place.startswith(ONLY_IN.get(library, "")), f"{module} imports {library}"
            if library == "prototab" and inside:
                assert inside[0] in ROOMS[ROOMS.index(room) :], f"{module} imports {name}"
            if library == "prototab" and room in COPIED:
                assert is_relative and inside, f"a copy of {module} would need prototab"


@pytest.mark.parametrize("room", ROOMS)
def test_there_is_no_circle(room):
    inside = modules_of(room)
    graph = {module: {name for name, _ in imports(module) if name in inside} for module in inside}
    assert list(graphlib.TopologicalSorter(graph).static_order())


def test_the_generator_knows_nothing_about_profilers():
    sources = [*PACKAGE.rglob("*.py"), *(REPOSITORY / "templates" / "package").rglob("*.jinja")]
    words = re.compile("tensorflow|xplane|xspace|profile", re.IGNORECASE)
    assert sources and not [path for path in sources if words.search(path.read_text())]
