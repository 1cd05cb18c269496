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
    installed = [(folder, os.fsencode(" ".join(distributions(folder)))) for folder in roots]
    generator = [(sys.version, b""), *_generator_stamps(), *installed]
    return _digest([*generator, *_contents(_source_files(root, where))])


def of_imports(root: Path) -> str:
    """A digest of the files that the last run's imports were read from, as they are now."""
    try:
        return _digest(_contents(_record(root)["imported"]))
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
            "imports": _digest(imported.items()),
            "files": [*files],
            "output": _of_output(sorted(files.items())),
            "report": report,
        }
        path = _record_path(root)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record))


def _of_output(files: Iterable[tuple[str, bytes | None]]) -> str:
    return _digest((name, data and with_lf(data)) for name, data in files)


def _record(root: Path) -> Any:
    return json.loads(_record_path(root.resolve()).read_bytes())


def cache_folder() -> Path:
    return Path(
        os.environ.get("PROTOTAB_CACHE_DIR")
        or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "prototab")
    )


def _record_path(root: Path) -> Path:
    return cache_folder() / hashlib.sha256(os.fsencode(root)).hexdigest()[:24]


def of_generator() -> str:
    """A digest of this prototab and this Python."""
    return _digest([(sys.version, b""), *_generator_stamps()])


def _generator_stamps() -> Iterator[tuple[str, bytes]]:
    """prototab's own files are many, and change by being replaced, so they are not read."""
    for folder in (resources.PACKAGE, resources.TEMPLATES):
        for path in (f"{folder}/{name}" for name in walk(folder)):
            with contextlib.suppress(OSError):
                status = os.stat(path)
                yield path, b"%d %d %d" % (status.st_size, status.st_mtime_ns, status.st_ctime_ns)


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


def _contents(paths: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
    return ((path, read_if_present(path)) for path in paths)


def _digest(items: Iterable[tuple[str, bytes | None]]) -> str:
    digest = hashlib.sha256()
    for name, data in items:
        digest.update(f"{name!a} {None if data is None else len(data)}\n".encode())
        digest.update(data or b"")
    return digest.hexdigest()
