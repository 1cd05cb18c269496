"""Finds a project's `.proto` files, and the files that they import."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import grpc_tools

from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Faults, Position
from prototab.schemas.files import clean_bytes, decode, read_if_present, walk
from prototab.schemas.packages.installed import Installation, Installed
from prototab.schemas.protos.listed import find_listed
from prototab.schemas.schema import WELL_KNOWN

GRPC_TOOLS = Path(grpc_tools.__file__).parent
"""Holds protoc, and the sources of the well-known types."""
_BUNDLED = str(GRPC_TOOLS / "_proto")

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
    """The files found in the roots."""
    sources: Mapping[str, ProtoText]
    installed: Mapping[str, Installed]
    excluded: tuple[str, ...]
    listed: tuple[str, ...]
    """The files that the setting `imports` adds."""
    read: Mapping[str, bytes | None]
    """The files behind the imports, by their absolute paths. None for one that was looked for."""
    config: Config

    def missing(self) -> dict[str, list[Position]]:
        """The imports that lead nowhere, each with the statements that ask for it."""
        found: dict[str, list[Position]] = {}
        for source in self.sources.values():
            for name, offset in source.imports():
                if name not in self.sources and name not in self.installed:
                    found.setdefault(name, []).append(source.position_at(offset))
        return found

    def dependents(self, names: Collection[str]) -> set[str]:
        """The files that import one of these, also through others."""
        importers = defaultdict(set)
        for name, source in self.sources.items():
            for imported, _ in source.imports():
                importers[imported].add(name)
        found: set[str] = set()
        pending = list(names)
        while pending:
            pending += (new := importers[pending.pop()] - found)
            found |= new
        return found


def find_tree(config: Config, skip: Sequence[str] = ()) -> Tree:
    """The protos in a project's roots and in its `imports`, and all that they import."""
    root, faults = config.root, Faults()
    sources: dict[str, ProtoText] = {}
    looked_at: dict[str, bytes | None] = {}

    def read(name: str, path: Path) -> None:
        if problem := _unusable_name(name):
            faults.add(None, f"protoc cannot take the file name {name!a}", problem)
            return
        try:
            sources[name] = ProtoText(path.as_posix(), clean_bytes((root / path).read_bytes()))
        except OSError as error:
            faults.add(Position(path.as_posix()), f"cannot read this file: {error.strerror}")

    def look_for(name: str, places: Sequence[str]) -> bool:
        for place in places:
            path = os.path.abspath(root / place / name)
            looked_at[path] = read_if_present(path)
            if os.path.isfile(path):
                read(name, Path(place, name))
                break
        return name in sources

    inputs, excluded = _own_files(config, skip, faults)
    for name, folder in inputs.items():
        read(name, Path(_BUNDLED if name in WELL_KNOWN else folder, name))

    installation = Installation([root / name for name in config.include])
    places = [*config.include, _BUNDLED]
    listed = find_listed(config, inputs, installation, lambda name: look_for(name, places), faults)
    pending = [name for source in sources.values() for name, _ in source.imports()]
    pending += [name for name in listed if name in WELL_KNOWN]
    seen = {*inputs, *(set(listed) - WELL_KNOWN)}
    while pending:
        name = pending.pop()
        if name in seen or name.startswith("/") or {"", ".", ".."} & set(name.split("/")):
            continue
        seen.add(name)
        if name in WELL_KNOWN:
            read(name, Path(_BUNDLED, name))
        elif installation.offers(name) or not look_for(name, places):
            continue
        pending.extend(imported for imported, _ in sources[name].imports())
    faults.raise_any()

    installed = installation.load(listed)
    for file in installed.values():
        pending.extend(name for name in file.descriptor.dependency if name in WELL_KNOWN)
    while pending:
        name = pending.pop()
        read(name, Path(_BUNDLED, name))
        pending.extend(imported for imported, _ in sources[name].imports())
    looked_at |= installation.read
    return Tree(tuple(inputs), sources, installed, excluded, listed, looked_at, config)


def _own_files(
    config: Config, skip: Sequence[str], faults: Faults
) -> tuple[dict[str, str], tuple[str, ...]]:
    """The root of each file by its import path, and the paths that `exclude` leaves out."""
    others = [config.root / name for name in (*skip, *config.include, *config.protos)]
    inputs: dict[str, str] = {}
    excluded = set()
    for folder in config.protos:
        # Among several roots, a glob can name the one that it is meant for.
        prefix = f"{folder}/" if len(config.protos) > 1 else ""
        globs = [glob for glob in config.exclude if not glob.startswith(prefix) or not prefix]
        from_root = [glob.removeprefix(prefix) for glob in config.exclude if glob not in globs]
        for name in proto_files(config.root / folder, others):
            if _is_excluded(name, globs) or _is_below(name, from_root):
                excluded.add(name)
            elif inputs.setdefault(name, folder) != folder and name not in WELL_KNOWN:
                path = Path(folder, name).as_posix()
                message = f"the root {inputs[name]} has a {name} too, and imports cannot tell which"
                faults.add(Position(path), message, f'rename one, or add "{path}" to `exclude`')
    return inputs, tuple(sorted(excluded - inputs.keys()))


def proto_files(folder: Path, skip: Collection[Path] = ()) -> list[str]:
    return [name for name in walk(folder, skip) if name.lower().endswith(".proto")]


def _unusable_name(name: str) -> str:
    """What to do about a name that would not come back from protoc as it went in."""
    if not name.isascii() and sys.getfilesystemencoding() != "utf-8":
        return "file names are not read as UTF-8 here: set PYTHONUTF8=1, or rename the file"
    return "rename the file" if not name.isprintable() or "\\" in name else ""


def _is_excluded(name: str, globs: Sequence[str]) -> bool:
    file_name = name.rpartition("/")[2]
    return _is_below(name, globs) or any(fnmatchcase(file_name, glob) for glob in globs)


def _is_below(name: str, globs: Sequence[str]) -> bool:
    return any(_matches(name.split("/"), glob.strip("/").split("/")) for glob in globs)


def _matches(parts: Sequence[str], glob: Sequence[str]) -> bool:
    """Whether the glob matches the path, or a folder that holds it."""
    if not glob:
        return True
    if glob[0] == "**":
        return any(_matches(parts[start:], glob[1:]) for start in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], glob[0]) and _matches(parts[1:], glob[1:])
