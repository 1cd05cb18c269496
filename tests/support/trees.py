"""Helpers for tests that look at whole folders."""

from pathlib import Path

AWKWARD = Path(__file__).parents[1] / "projects" / "awkward"


def snapshot(folder):
    """Every file below a folder, by its relative path, without bytecode."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def proto(body, package="shop", syntax="proto3"):
    """A small .proto file, whose body starts on line 3."""
    return f'syntax = "{syntax}";\npackage {package};\n{body}\n'
