"""Keeps compiled schemas and converters in the user's cache folder. Losing them only costs time."""

import contextlib
import hashlib
import marshal
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from prototab.app.atomic import write_all
from prototab.project import fingerprint
from prototab.schemas.files import read_if_present, walk

_KEPT_FOR_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = 32
_SOURCES = (".proto", ".py", "_pb2.pyc", "pyproject.toml", ".json", ".yaml", ".yml", ".jinja")
_generator = cache(fingerprint.of_generator)


class Sources(NamedTuple):
    """What something was made from."""

    files: Sequence[str] = ()
    folders: Sequence[str] = ()

    def stamps(self) -> list[tuple[str, int, int, int]]:
        """They change whenever a source does, or comes or goes."""
        paths = list(self.files)
        for folder in self.folders:
            names = walk(Path(folder), only_readable=True)
            paths += [f"{folder}/{name}" for name in names if name.lower().endswith(_SOURCES)]
        return list(map(fingerprint.stamp, paths))


_recent: dict[str, tuple[str, Any, Sources]] = {}
_MOST_RECENT = 64


def kept(key: object, make: Callable[[], tuple[Any, Sources]]) -> tuple[Any, Sources]:
    """What `make` gives, or gave for this key if its sources are unchanged. It must marshal."""
    name = fingerprint.digest((_generator(), key))
    if (entry := _recent.get(name) or _stored(name)) is None or entry[0] != _state(entry[2])[0]:
        started = time.time_ns()
        value, sources = make()
        state, last_change = _state(sources)
        # A file that was saved meanwhile may have been read before.
        if last_change >= started:
            return value, sources
        entry = state, value, sources
        _store(name, marshal.dumps((state, value, *map(list, sources))))
    if len(_recent) >= _MOST_RECENT:
        _recent.clear()
    _recent[name] = entry
    return entry[1:]


def _state(sources: Sources) -> tuple[str, int]:
    """A digest of the sources and of what is installed, and when a source last changed."""
    stamps = sources.stamps()
    installed = list(filter(None, map(fingerprint.distributions, sys.path))) if stamps else ()
    return fingerprint.digest((stamps, installed)), max((stamp[3] for stamp in stamps), default=0)


def _stored(name: str) -> tuple[str, Any, Sources] | None:
    """None if it is missing or damaged."""
    with contextlib.suppress(OSError, RuntimeError):
        stored = read_if_present(path := _folder() / name) or b""
        if stored[:_CHECKSUM_BYTES] == hashlib.sha256(stored[_CHECKSUM_BYTES:]).digest():
            with contextlib.suppress(OSError):
                os.utime(path)
            state, value, *sources = marshal.loads(stored[_CHECKSUM_BYTES:])
            return state, value, Sources(*sources)
    return None


def _store(name: str, data: bytes) -> None:
    with contextlib.suppress(OSError, RuntimeError):
        write_all([(_folder() / name, hashlib.sha256(data).digest() + data)], _folder())
        for path in _folder().iterdir():
            if path.stat().st_mtime < time.time() - _KEPT_FOR_SECONDS:
                path.unlink()


def _folder() -> Path:
    return fingerprint.cache_folder().absolute() / "convert"
