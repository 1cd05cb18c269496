"""Tells, without generating, that neither sources nor output changed since the last run.

The record is kept in the user's cache folder, since it describes this machine. Losing it only
costs time.
"""

import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from prototab import output, resources
from prototab.files import walk
from prototab.model.config import RELEASES, Config


def of_sources(config: Config) -> str:
    """A digest of all that the output depends on, but for plugins."""
    files = (*_generator_files(), *_source_files(config))
    roots = [*sys.path, *(str(config.root / name) for name in config.include)]
    installed = [(root, "\n".join(_distributions(root)).encode()) for root in roots]
    contents = [(str(path), _read(path)) for path in files]
    # The repr covers settings that were read just before pyproject.toml changed.
    return _digest([(sys.version, repr(config).encode()), *installed, *contents])


def is_current(config: Config, sources: str) -> bool:
    """Whether the last run had these sources, and its output is untouched."""
    try:
        record = json.loads(_record_path(config).read_bytes())
        folder = output.folder(config)
        names = {*record["files"], *output.modules_on_disk(config)}
        found = _digest((name, _read(folder / name)) for name in sorted(names))
        return [record["sources"], record["output"]] == [sources, found]
    except (OSError, RuntimeError, ValueError, LookupError, TypeError):
        return False


def remember(config: Config, sources: str, files: Mapping[str, bytes]) -> None:
    # A plugin can read anything, so a project with plugins is always generated.
    if config.plugins or of_sources(config) != sources:
        return
    record = {"sources": sources, "output": _digest(sorted(files.items())), "files": [*files]}
    with contextlib.suppress(OSError, RuntimeError):
        path = _record_path(config)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record))


def _record_path(config: Config) -> Path:
    folder = os.environ.get("PROTOTAB_CACHE_DIR") or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "prototab"
    )
    return Path(folder, hashlib.sha256(os.fsencode(config.root)).hexdigest()[:24])


def _generator_files() -> Iterator[Path]:
    for folder in (resources.PACKAGE, resources.TEMPLATES):
        yield from (folder / name for name in walk(folder))


def _source_files(config: Config) -> Iterator[Path]:
    root, skip = config.root, [output.folder(config)]
    single = ("pyproject.toml", config.helpers, *config.license_files)
    yield from (root / name for name in single if name)
    for folder in (config.protos, *config.include):
        for name in walk(root / folder, skip):
            if name.lower().endswith((".proto", "_pb2.py")):
                yield root / folder / name
    for folder in filter(None, (config.specs, config.templates)):
        yield from (root / folder / name for name in walk(root / folder, skip, hidden=True))
    yield from sorted(root.glob(f"{RELEASES}/*/contract.json"))
    yield from sorted(root.glob(f"{RELEASES}/*/changes.md"))


def _distributions(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder or ".") if name.endswith("-info"))
    except OSError:
        return ["(missing)"]


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError:
        return None


def _digest(items: Iterable[tuple[str, bytes | None]]) -> str:
    digest = hashlib.sha256()
    for name, data in items:
        digest.update(f"{name!a} {None if data is None else len(data)}\n".encode())
        digest.update(data or b"")
    return digest.hexdigest()
