"""The schemas inside anyone's Python package, from its generated modules or its `.proto` files."""

import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.diagnostics import UserError
from prototab.files import clean_bytes, is_plain_relative
from prototab.model.descriptors import imported_by
from prototab.schema.archives import read_file
from prototab.schema.embedded import embedded_descriptor
from prototab.schema.installed import stock_module
from prototab.schema.load import compile_folder
from prototab.schema.sources import Source

_MODULE = re.compile(r"(?P<stem>.*_pb2)(?:\.py|(?:\.[\w-]+)*\.pyc)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Module:
    path: str
    """Within the package, without suffix or `__pycache__`."""
    descriptor: FileDescriptorProto


def module_path(member: str) -> str | None:
    """Of a `_pb2.py` or its bytecode; None for other files."""
    match = _MODULE.fullmatch(member)
    return match["stem"].replace("__pycache__/", "") if match else None


def read_modules(members: Mapping[str, bytes]) -> tuple[list[Module], list[str]]:
    """One module for each `.proto` file, and notes on those left out. Raises ValueError."""
    chosen: dict[str, str] = {}
    for member in sorted(members, key=lambda name: name.lower().endswith(".pyc")):
        if path := module_path(member):
            chosen.setdefault(path, member)  # bytecode may be stale, so the source comes first
    copies: dict[str, list[Module]] = defaultdict(list)
    for path, member in chosen.items():
        try:
            file = embedded_descriptor(members[member], member.lower().endswith(".pyc"))
        except ValueError as error:
            raise ValueError(f"{member}: {error}") from None
        if file is not None:
            copies[file.name].append(Module(path, file))

    modules, notes = [], []
    for name, found in sorted(copies.items()):
        best, *others = sorted(found, key=_preference)
        modules.append(best)
        if differing := [other.path for other in others if other.descriptor != best.descriptor]:
            notes.append(f"{name} has differing copies: read {best.path}, not {differing[0]}")
    return modules, notes


def _preference(module: Module) -> tuple[bool, int, str]:
    """A copy at the path that protoc gives it, else the least deep: vendored ones are deeper."""
    expected = stock_module(module.descriptor.name).replace(".", "/")
    return not f"/{module.path}".endswith(f"/{expected}"), module.path.count("/"), module.path


def compile_sources(sources: Mapping[str, bytes]) -> list[tuple[FileDescriptorProto, bool]]:
    """As `compile_folder`, for `.proto` files by their paths in an archive."""
    root = _import_root(sources)
    with tempfile.TemporaryDirectory(prefix="prototab-") as scratch:
        for name, data in sources.items():
            if not is_plain_relative(name):
                raise ValueError(f"the path {name!r} leads out of the archive")
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(data)
        try:
            return compile_folder(Path(scratch, root))
        except UserError as error:
            raise error.moved(
                lambda path: path.removeprefix(f"{Path(scratch).as_posix()}/")
            ) from None


def _import_root(sources: Mapping[str, bytes]) -> str:
    """The folder that most imports start at, or else the deepest that holds all files."""
    imported = {
        name for data in sources.values() for name, _ in Source("", clean_bytes(data)).imports()
    }
    votes: Counter[str] = Counter()
    holding: Counter[str] = Counter()
    for path in map(PurePosixPath, sources):
        for folder in path.parents:
            holding[str(folder)] += 1
            if str(path.relative_to(folder)) in imported:
                votes[str(folder)] += 1
    return max(holding, key=lambda folder: (votes[folder], holding[folder], len(folder.strip("."))))


def find_imports(
    files: Iterable[FileDescriptorProto], near: Sequence[Path] = ()
) -> dict[str, FileDescriptorProto]:
    """`files`, and those of their imports that are installed here or lie below `near`."""
    found = {file.name: file for file in files}
    waiting = [name for file in found.values() for name in imported_by(file)]
    tried = set(found)
    while waiting:
        if (name := waiting.pop()) not in tried and is_plain_relative(name):
            tried.add(name)
            if file := _find_import(name, [*near, *map(Path, sys.path)]):
                found[name] = file
                waiting += imported_by(file)
    return found


def _find_import(name: str, roots: Sequence[Path]) -> FileDescriptorProto | None:
    module = stock_module(name).replace(".", "/") + ".py"
    try:
        for path in (root / module for root in roots):
            if path.is_file():
                return embedded_descriptor(read_file(path), compiled=False)
        if re.fullmatch(r"google/protobuf/\w+\.proto", name):  # protoc has some that Python lacks
            compiled = compile_sources({"importer.proto": f'import "{name}";'.encode()})
            return next(file for file, _ in compiled if file.name == name)
    except (OSError, ValueError, UserError):
        pass  # as good as absent
    return None
