"""Tells, without generating, that neither sources nor output changed since the last run.

The record is kept in the user's cache folder, since it describes this machine. Losing it only
costs time. This module imports little, because a run with nothing to do needs no other.
"""

import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from prototab import resources
from prototab.files import modules, walk

if TYPE_CHECKING:
    from prototab.model.config import Config


class Layout(NamedTuple):
    """Where a project's files are, so that they can be compared before its settings are read."""

    output: str
    package: str
    files: Sequence[str]
    folders: Sequence[str]
    import_roots: Sequence[str]


def layout(config: "Config") -> Layout:
    from prototab.model.config import RELEASES

    return Layout(
        config.output,
        config.package,
        files=[*filter(None, ("pyproject.toml", config.helpers, *config.license_files))],
        folders=[*filter(None, (config.specs, config.templates, RELEASES))],
        import_roots=[config.protos, *config.include],
    )


def of_sources(root: Path, where: Layout) -> str:
    """A digest of all that the output depends on, but for what plugins read."""
    roots = [*sys.path, *(str(root / name) for name in where.import_roots)]
    installed = [(folder, os.fsencode(" ".join(_distributions(folder)))) for folder in roots]
    files = [*_generator_files(), *_source_files(root, where)]
    return _digest([(sys.version, b""), *installed, *((path, _read(path)) for path in files)])


def current_output(root: Path) -> str | None:
    """The output folder, if the last run had these sources and its files are untouched."""
    try:
        root = root.resolve()
        record = json.loads(_record_path(root).read_bytes())
        where = Layout(*record["layout"])
        if record["sources"] != of_sources(root, where):
            return None
        folder = os.path.join(root, where.output)
        names = sorted({*record["files"], *modules(Path(folder), where.package)})
        found = _digest((name, _read(os.path.normpath(f"{folder}/{name}"))) for name in names)
        return where.output if found == record["output"] else None
    except (OSError, RuntimeError, ValueError, LookupError, TypeError):
        return None


def remember(root: Path, where: Layout, sources: str, files: Mapping[str, bytes]) -> None:
    """`sources` is the digest from before the run, which must still hold."""
    output = _digest(sorted(files.items()))
    record = {"layout": where, "sources": sources, "output": output, "files": [*files]}
    with contextlib.suppress(OSError, RuntimeError):
        if of_sources(root, where) == sources:
            path = _record_path(root)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(record))


def _record_path(root: Path) -> Path:
    folder = os.environ.get("PROTOTAB_CACHE_DIR") or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "prototab"
    )
    return Path(folder, hashlib.sha256(os.fsencode(root)).hexdigest()[:24])


def _generator_files() -> Iterator[str]:
    for folder in (resources.PACKAGE, resources.TEMPLATES):
        yield from (f"{folder}/{name}" for name in walk(folder))


def _source_files(root: Path, where: Layout) -> Iterator[str]:
    skip = [root / where.output]
    yield from (os.path.join(root, name) for name in where.files)
    for folder in (root / name for name in where.import_roots):
        for name in walk(folder, skip):
            if name.lower().endswith((".proto", "_pb2.py")):
                yield f"{folder}/{name}"
    for folder in (root / name for name in where.folders):
        yield from (f"{folder}/{name}" for name in walk(folder, skip, hidden=True))


def _distributions(folder: str) -> list[str]:
    """What is installed in a folder, with versions."""
    try:
        return sorted(name for name in os.listdir(folder or ".") if name.endswith("-info"))
    except OSError:
        return []


def _read(path: str) -> bytes | None:
    # Opening a named pipe would block.
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
            return file.readall()
    return None


def _digest(items: Iterable[tuple[str, bytes | None]]) -> str:
    digest = hashlib.sha256()
    for name, data in items:
        digest.update(f"{name!a} {None if data is None else len(data)}\n".encode())
        digest.update(data or b"")
    return digest.hexdigest()
