"""Finds a project's `.proto` files, and the files that they import."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import grpc_tools

from prototab.diagnostics import Faults, Position
from prototab.files import clean_bytes, decode, walk
from prototab.model.schema import WELL_KNOWN
from prototab.packages.installed import Installation, Installed

GRPC_TOOLS = Path(grpc_tools.__file__).parent
"""Holds protoc, and the sources of the well-known types."""

# Comments and other strings are matched only to step over them.
_IMPORT = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    rb"""|\bimport(?:\s|//[^\n]*|/\*.*?\*/|public|weak|option)*+(?:"([^"\n]*)"|'([^'\n]*)')""",
    re.DOTALL,
)


@dataclass(frozen=True)
class ProtoText:
    """A `.proto` file's text."""

    path: str
    """Where it is, as a diagnostic shows it."""
    data: bytes

    def imports(self) -> Iterator[tuple[str, int]]:
        """Each imported name, with the offset of its statement."""
        for match in _IMPORT.finditer(self.data):
            if match.lastindex:
                yield decode(match[match.lastindex]), match.start()

    def position_at(self, offset: int) -> Position:
        *above, line = self.data[:offset].split(b"\n")
        return Position(self.path, len(above) + 1, len(decode(line)) + 1)

    def position(self, line: int, column: int) -> Position:
        """Converts from protoc, which counts bytes from 0, with a tab stop at every eighth."""
        text = b"".join(self.data.split(b"\n")[line : line + 1])
        reached = length = 0
        while length < len(text) and reached < column:
            reached += 8 - reached % 8 if text[length] == ord("\t") else 1
            length += 1
        return Position(self.path, line + 1, len(decode(text[:length])) + 1)


@dataclass(frozen=True)
class Tree:
    """All that protoc needs to compile some files. Keys are import paths."""

    inputs: tuple[str, ...]
    """The files found in the folder."""
    sources: Mapping[str, ProtoText]
    installed: Mapping[str, Installed]
    excluded: tuple[str, ...]


def find_tree(
    root: Path,
    folder: str,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    skip: Sequence[str] = (),
) -> Tree:
    """The protos in `folder` and what they import. All paths are relative to `root`."""
    faults = Faults()
    sources: dict[str, ProtoText] = {}

    def read(name: str, path: Path) -> None:
        if not name.isprintable() or "\\" in name:
            faults.add(None, f"protoc cannot take the file name {name!a}", "rename the file")
            return
        try:
            sources[name] = ProtoText(path.as_posix(), clean_bytes((root / path).read_bytes()))
        except OSError as error:
            faults.add(Position(path.as_posix()), f"cannot read this file: {error.strerror}")

    others = [root / name for name in (*skip, *include)]
    found = [name for name in walk(root / folder, others) if name.lower().endswith(".proto")]
    inputs = [name for name in found if not _is_excluded(name, exclude)]
    bundled = str(GRPC_TOOLS / "_proto")
    for name in inputs:
        read(name, Path(bundled if name in WELL_KNOWN else folder, name))

    installation = Installation([root / name for name in include])
    pending = [name for source in sources.values() for name, _ in source.imports()]
    seen = set(inputs)
    while pending:
        name = pending.pop()
        if name in seen or name.startswith("/") or {"", ".", ".."} & set(name.split("/")):
            continue
        seen.add(name)
        if name not in WELL_KNOWN and installation.offers(name):
            continue
        for place in [bundled] if name in WELL_KNOWN else [*include, bundled]:
            if name not in sources and os.path.isfile(root / place / name):
                read(name, Path(place, name))
        if name in sources:
            pending.extend(imported for imported, _ in sources[name].imports())
    faults.raise_any()

    installed = installation.load()
    for file in installed.values():
        pending.extend(name for name in file.descriptor.dependency if name in WELL_KNOWN)
    while pending:
        name = pending.pop()
        read(name, Path(bundled, name))
        pending.extend(imported for imported, _ in sources[name].imports())
    return Tree(tuple(inputs), sources, installed, tuple(sorted({*found} - {*inputs})))


def _is_excluded(name: str, globs: Sequence[str]) -> bool:
    return any(_matches(name.split("/"), glob.strip("/").split("/")) for glob in globs) or any(
        fnmatchcase(name.rpartition("/")[2], glob) for glob in globs
    )


def _matches(parts: Sequence[str], glob: Sequence[str]) -> bool:
    """Whether the glob matches the path, or a folder that holds it."""
    if not glob:
        return True
    if glob[0] == "**":
        return any(_matches(parts[start:], glob[1:]) for start in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], glob[0]) and _matches(parts[1:], glob[1:])
