"""Helpers for tests that look at whole folders."""

from pathlib import Path

AWKWARD = Path(__file__).parents[1] / "projects" / "awkward"


def write_files(root, files):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(root)


def read_files(root):
    """Every file below a folder, by its relative path."""
    paths = (path for path in sorted(Path(root).rglob("*")) if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def snapshot(root):
    """As `read_files`, without bytecode."""
    return {name: data for name, data in read_files(root).items() if "__pycache__/" not in name}


def proto(body, package="shop", syntax="proto3"):
    """A small .proto file, whose body starts on line 3."""
    return f'syntax = "{syntax}";\npackage {package};\n{body}\n'
