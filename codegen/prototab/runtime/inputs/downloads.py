"""Reads the file at a URL. It flows as from a pipe, so that no pass over it fetches it again."""

import errno
import io
import os
import tempfile
import weakref
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import lru_cache
from typing import Any

from ..places import Status, Url

_START, _LARGEST_REQUEST = 2**20, 2**23


class Download:
    """Telling what a file holds takes several looks at its start, which is fetched for the first."""

    def __init__(self, url: Url) -> None:
        self._blocks = _all_blocks(url, _start_of(url, url.stat()))
        self._block = io.BytesIO()

    def read(self, size: int) -> bytes:
        while not (data := self._block.read(size)) and (block := next(self._blocks, None)):
            self._block = io.BytesIO(block)
        return data


class Copy(os.PathLike[str]):
    """A temporary file of the same name, which is there as long as this object is."""

    def __init__(self, url: Url) -> None:
        folder = tempfile.TemporaryDirectory(prefix="download-", ignore_cleanup_errors=True)
        weakref.finalize(self, folder.cleanup)
        self._path = os.path.join(folder.name, url.name)
        with open(self._path, "wb") as file:
            file.writelines(_all_blocks(url, _start_of(url, url.stat())))

    def __fspath__(self) -> str:
        return self._path


def whole_if_short(url: Url) -> bytes | None:
    start = _start_of(url, url.stat())
    return start if len(start) < _START else None


@lru_cache(32)
def _start_of(url: Url, status: Status) -> bytes:
    if status.is_folder:
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), url)
    with closing(_blocks(url)) as blocks:
        return next(blocks, b"")


def _all_blocks(url: Url, start: bytes) -> Iterator[bytes]:
    yield start
    if len(start) == _START:
        blocks = _blocks(url)
        if next(blocks, None) != start:
            raise ValueError("the file was changed while it was being read")
        yield from blocks


def _blocks(url: Url) -> Generator[bytes, None, None]:
    # A web server need not serve ranges, and one answer may take hours.
    options = {"block_size": 0, "timeout": None} if url.is_on_the_web else {"cache_type": "none"}
    size, done = _START, 0
    with url.store() as (store, path), store.open(path, "rb", **options) as file:
        while True:
            block = _read(file, size)
            done += len(block)
            if len(block) < size and done < url.stat().st_size:
                raise ValueError(f"it ends after {done:,} of {url.stat().st_size:,} bytes")
            yield block
            if len(block) < size:
                return
            size = min(2 * size, _LARGEST_REQUEST)


def _read(file: Any, size: int) -> bytes:
    """Less than `size` only at the end."""
    pieces = []
    while size and (piece := file.read(size)):
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)
