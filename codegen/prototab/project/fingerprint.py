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
from typing import TYPE_CHECKING, Any, NamedTuple

from prototab.compiler import resources
from prototab.schemas.files import modules, read_if_present, walk, with_lf

if TYPE_CHECKING:
    from prototab.schemas.config import Config

_NO_RECORD = (OSError, RuntimeError, ValueError, LookupError, TypeError)


class Layout(NamedTuple):
    """Where a project's files are, so that they can be compared before its settings are read."""

    output: str
    generated_folder: str
    package_path: str
    files: Sequence[str]
    folders: Sequence[str]
    import_roots: Sequence[str]


def layout(config: "Config") -> Layout:
    from prototab.schemas.config import RELEASES

    return Layout(
        config.output,
        config.generated_folder,
        config.package_path,
        files=[*filter(None, ("pyproject.toml", config.helpers, *config.license_files))],
        folders=[*filter(None, (config.specs, config.templates, RELEASES))],
        # With `imports`, the default root counts as soon as it exists.
        import_roots=[*(config.protos or ["protos"]), *config.include],
    )


def of_sources(root: Path, where: Layout) -> str:
    """A digest of all that the output depends on, but for imports and what plugins read."""
    roots = [*sys.path, *(str(root / name) for name in where.import_roots)]
    installed = [(folder, distributions(folder)) for folder in roots]
    return digest((of_generator(), installed, _of_files(_source_files(root, where))))


def of_imports(root: Path) -> str:
    """A digest of the files that the last run's imports were read from, as they are now."""
    try:
        return _of_files(_record(root)["imported"])
    except _NO_RECORD:
        return ""


def idle_report(root: Path) -> str | None:
    """What to print, if all that the last run read and wrote is untouched."""
    try:
        root = root.resolve()
        record = _record(root)
        where = Layout(*record["layout"])
        if (record["sources"], record["imports"]) != (of_sources(root, where), of_imports(root)):
            return None
        folder = os.path.join(root, where.output)
        names = sorted({*record["files"], *modules(Path(folder), where.package_path)})
        found = ((name, read_if_present(os.path.normpath(f"{folder}/{name}"))) for name in names)
        return str(record["report"]) if _of_output(found) == record["output"] else None
    except _NO_RECORD:
        return None


def remember(
    root: Path,
    where: Layout,
    sources: str | None,
    imported: Mapping[str, bytes | None],
    files: Mapping[str, bytes],
    report: str,
) -> None:
    """`sources` is the digest from before the run; None if no later run may be skipped."""
    with contextlib.suppress(OSError, RuntimeError):
        record = {
            "layout": where,
            "sources": sources if sources and of_sources(root, where) == sources else None,
            "imported": [*imported],
            "imports": _of_contents(imported.items()),
            "files": [*files],
            "output": _of_output(sorted(files.items())),
            "report": report,
        }
        path = cache_folder() / digest(root)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record))


def _of_output(files: Iterable[tuple[str, bytes | None]]) -> str:
    return _of_contents((name, data and with_lf(data)) for name, data in files)


def _record(root: Path) -> Any:
    return json.loads((cache_folder() / digest(root.resolve())).read_bytes())


def cache_folder() -> Path:
    return Path(
        os.environ.get("PROTOTAB_CACHE_DIR")
        or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "prototab")
    )


def of_generator() -> str:
    """A digest of this prototab and this Python.

    prototab's own files are many, and change by being replaced, so they are not read.
    """
    folders = resources.PACKAGE, resources.TEMPLATES, resources.FORMATS
    stamps = [stamp(f"{folder}/{name}") for folder in folders for name in walk(folder)]
    return digest((sys.version, stamps))


def stamp(path: str) -> tuple[str, int, int, int]:
    try:
        status = os.stat(path)
    except OSError:
        return path, -1, 0, 0
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]


def _source_files(root: Path, where: Layout) -> Iterator[str]:
    skip = [root / where.generated_folder]
    yield from (os.path.join(root, name) for name in where.files)
    for folder in (root / name for name in where.import_roots):
        for name in walk(folder, skip):
            if name.lower().endswith((".proto", "_pb2.py")):
                yield f"{folder}/{name}"
    for folder in (root / name for name in where.folders):
        yield from (f"{folder}/{name}" for name in walk(folder, skip, hidden=True))


def distributions(folder: str) -> list[str]:
    """What is installed in a folder, with versions."""
    try:
        return sorted(name for name in os.listdir(folder or ".") if name.endswith("-info"))
    except OSError:
        return []


def _of_files(paths: Iterable[str]) -> str:
    return _of_contents((path, read_if_present(path)) for path in paths)


def _of_contents(files: Iterable[tuple[str, bytes | None]]) -> str:
    return digest([(name, data and hashlib.sha256(data).digest()) for name, data in files])
