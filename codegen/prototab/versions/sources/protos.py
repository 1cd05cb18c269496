"""Compiles the `.proto` files of an archive, and finds the imports that a package lacks."""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.schemas.descriptors import imported_by
from prototab.schemas.diagnostics import UserError, relocating
from prototab.schemas.files import clean_bytes, is_plain_relative
from prototab.schemas.names import stock_module
from prototab.schemas.packages.archives import read_file
from prototab.schemas.packages.embedded import embedded_descriptor
from prototab.schemas.protos.load import compile_folders
from prototab.schemas.protos.sources import ProtoText


def compile_sources(sources: Mapping[str, bytes]) -> list[tuple[FileDescriptorProto, bool]]:
    """As `compile_folders`, for `.proto` files by their paths in an archive."""
    root = _import_root(sources)
    with tempfile.TemporaryDirectory(prefix="prototab-") as scratch:
        for name, data in sources.items():
            if not is_plain_relative(name):
                raise ValueError(f"the path {name!r} leads out of the archive")
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(data)
        with relocating(lambda path: path.removeprefix(f"{Path(scratch).as_posix()}/")):
            return compile_folders([Path(scratch, root)])


def _import_root(sources: Mapping[str, bytes]) -> str:
    """The folder that most imports start at, or else the deepest that holds all files."""
    imported = {
        name for data in sources.values() for name, _ in ProtoText("", clean_bytes(data)).imports()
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
