"""Keeps compiled schemas and converters in the user's cache folder. Losing them only costs time."""

import atexit
import contextlib
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from prototab.project import fingerprint
from prototab.schemas.files import read_if_present

_KEPT_FOR_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = 32
_generator = cache(fingerprint.of_generator)


def key(*parts: object) -> str:
    """It changes with prototab and with Python too."""
    return hashlib.sha256(ascii((_generator(), parts)).encode()).hexdigest()[:24]


def stamp(paths: Iterable[str]) -> list[tuple[str, int, int, int]]:
    """Changes whenever one of the files does, or comes or goes."""

    def of(path: str) -> tuple[str, int, int, int]:
        try:
            status = os.stat(path)
        except OSError:
            return path, -1, 0, 0
        return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    return list(map(of, paths))


def find(name: str) -> tuple[Path, bytes] | None:
    """An entry's file and its data, unless it is missing or damaged."""
    with contextlib.suppress(OSError, RuntimeError):
        stored = read_if_present(path := _folder() / name) or b""
        data = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] == hashlib.sha256(data).digest():
            with contextlib.suppress(OSError):
                os.utime(path)
            return path, data
    return None


def store(name: str, data: bytes) -> Path:
    """Where there is no cache to write to, the file lasts as long as this process."""
    from prototab.app.atomic import write_all

    stored = hashlib.sha256(data).digest() + data
    try:
        folder = _folder()
        write_all([(folder / name, stored)], folder)
    except (OSError, RuntimeError):
        folder = Path(tempfile.mkdtemp(prefix="prototab-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        write_all([(folder / name, stored)], folder)
    for path in folder.iterdir():
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_FOR_SECONDS:
                path.unlink()
    return folder / name


def _folder() -> Path:
    return fingerprint.cache_folder().absolute() / "convert"
