"""Gets at the bytes of an input, a piece at a time."""

import io
import os
import re
import stat
import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

from ..places import Url, named

MAX_BYTES = 2**31 - 1
"""Protobuf's own limit, for whatever is held at once."""
CHUNK = 2**16
_LARGE_CHUNK = 2**20
_READ_AT_ONCE = 2**24
_KEPT_WHILE_COUNTING = 2**27
# Real data shrinks far less. This spares unpacking gigabytes of padding only to refuse them.
_MAX_RATIO, _ANY_RATIO_UP_TO = 400, 2**28
_PLAINLY_TEXT = r"""(?s).*\n|\s*(\{\s*["}]|\[\s*[{\]]|\w+\s*(\{|:\s|:["'{\[]))"""

Progress = Callable[[int, int | None], None] | None


class CutShort(ValueError):
    """A compressed input ends early. What was unpacked before that is good."""


class Content:
    """One pass over the bytes of an input."""

    def __init__(
        self,
        read: Callable[[int], bytes],
        size: int | None = None,
        again: "Callable[[], Content] | None" = None,
        packed: "Content | None" = None,
    ) -> None:
        self.size = size
        self.again = again
        """Starts another pass, unless the bytes can be read only once."""
        self.position = 0
        self.cut_short: CutShort | None = None
        """Raised when reading gets that far."""
        self._read = read
        self._packed = packed
        self._ahead = b""
        self._ended = False

    def peek(self, size: int) -> bytes:
        """What `read` would give."""
        self._fill(size)
        return self._ahead[:size]

    def preview(self) -> "Content":
        """A pass that uses nothing up, if none has been read."""
        if self.again:
            return self.again()
        at = 0

        def read(size: int) -> bytes:
            nonlocal at
            if len(self._ahead) <= at:
                self._fill(max(at + size, 2 * at))
            data = self._ahead[at : at + size]
            if not data and self.cut_short:
                raise self.cut_short
            at += len(data)
            return data

        return Content(read)

    def _more(self, count: int) -> bytes:
        return self._read(count)

    def _fill(self, size: int) -> None:
        if len(self._ahead) < size and not self._ended:
            # It grows with what arrives, so asking for too much costs nothing.
            buffer = io.BytesIO()
            buffer.write(self._ahead)
            while (missing := size - buffer.tell()) > 0 and not self._ended:
                try:
                    self._ended = not buffer.write(self._more(min(missing, _LARGE_CHUNK)))
                except CutShort as error:
                    self._ended, self.cut_short = True, error
            self._ahead = buffer.getvalue()

    def read(self, size: int) -> bytes:
        """Less than `size` only at the end."""
        data = self.peek(size)
        if self.cut_short and len(data) < size:
            raise self.cut_short
        self.skip(len(data))
        return data

    def window(self, size: int) -> tuple[bytes, int, int]:
        """Bytes that hold what `peek` would give, and its start and end there. It may spare a copy."""
        self._fill(size)
        return self._ahead, 0, min(size, len(self._ahead))

    def skip(self, size: int) -> None:
        """Passes over bytes that `peek` or `window` has shown."""
        self._ahead = self._ahead[size:]
        self.position += size

    def whole(self, check: Callable[[int], None] | None = None) -> bytes:
        """All of it, if none has been read. `check` may refuse a size."""
        check = check or self._check_size
        buffer = io.BytesIO()
        # Large output is measured before it is kept, so that refusing it takes little memory.
        while chunk := self.read(_LARGE_CHUNK):
            check(self.position)
            if self._packed and self.position > max(
                _ANY_RATIO_UP_TO, _MAX_RATIO * self._packed.position
            ):
                raise ValueError(f"the input expands by more than the limit of {_MAX_RATIO} times")
            if self.again and self.position > _KEPT_WHILE_COUNTING:
                buffer = io.BytesIO()
            else:
                buffer.write(chunk)
        if self.again and self.position > _KEPT_WHILE_COUNTING:
            return self.again().read(self.position)
        return buffer.getvalue()

    def _check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            what = "the decompressed input" if self._packed else "the input"
            raise ValueError(f"{what} is larger than the limit of 2 GiB")


class _Stored(Content):
    """Bytes in memory or in a file, which can be read at any place."""

    def __init__(self, source: "bytes | _File", size: int, progress: Progress) -> None:
        super().__init__(bytes, size, partial(_Stored, source, size, progress))
        self._source, self._size, self._progress = source, size, progress
        self._next = 0

    def _more(self, count: int) -> bytes:
        data = self._read_at(self._next, count)
        self._reach(self._next + len(data))
        return data

    def _read_at(self, at: int, count: int) -> bytes:
        source, count = self._source, min(count, self._size - at)
        return source[at : at + count] if isinstance(source, bytes) else source.read_at(at, count)

    def _reach(self, at: int) -> None:
        self._next = at
        if self._progress:
            self._progress(at, self._size)

    def window(self, size: int) -> tuple[bytes, int, int]:
        if isinstance(self._source, bytes):
            return self._source, self.position, min(self.position + size, self._size)
        return (data := self._read_at(self.position, size)), 0, len(data)

    def skip(self, size: int) -> None:
        super().skip(size)
        if self.position > self._next:
            self._reach(self.position)

    def whole(self, check: Callable[[int], None] | None = None) -> bytes:
        (check or self._check_size)(self.size or 0)
        return self._read_at(0, self.size or 0)


class _File:
    """Stays open while a table may still be computed from it, so that it may be moved or deleted."""

    def __init__(self, file: io.BufferedReader) -> None:
        weakref.finalize(self, file.close)
        self._file = file
        self._lock = threading.Lock()
        self._status = os.fstat(file.fileno())
        self._start = file.read(CHUNK)

    def read_at(self, at: int, size: int) -> bytes:
        with self._lock:
            before, now = self._status, os.fstat(self._file.fileno())
            if (now.st_size, now.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
                # A log may grow. What is added is not read.
                self._file.seek(0)
                if now.st_size <= before.st_size or self._file.read(CHUNK) != self._start:
                    raise ValueError("the file was changed while it was being read")
            self._file.seek(at)
            return self._file.read(size)


def of_bytes(raw: bytes, progress: Progress = None) -> Content:
    return _Stored(raw, len(raw), progress)


def open_content(data: object, progress: Progress = None) -> Content | None:
    """None for what is neither bytes, a path, a URL nor an open file."""
    if isinstance(data, Content):
        return data
    if isinstance(data, (bytes, bytearray, memoryview)):
        return of_bytes(bytes(data), progress)
    if isinstance(data, str) and isinstance(data := named(data), Url):
        return _of_url(data, progress)
    if isinstance(data, str) and re.match(_PLAINLY_TEXT, data) and not os.path.exists(data):
        raise ValueError("a str is a path, and this one names no file; pass text as text.encode()")
    if isinstance(data, (str, os.PathLike)):
        return _of_path(data, progress)
    return _of_open_file(data, progress) if hasattr(data, "read") else None


def _of_path(path: str | os.PathLike[str], progress: Progress) -> Content:
    file = open(path, "rb")
    size = _size_of(file)
    if size is None:
        content = _of_open_file(file, progress)
        weakref.finalize(content, file.close)
        return content
    if size > _READ_AT_ONCE:
        return _Stored(_File(file), size, progress)
    with file:
        return of_bytes(file.read(), progress)


def _of_url(url: Url, progress: Progress) -> Content:
    from .downloads import Download, whole_if_short

    if (raw := whole_if_short(url)) is not None:
        return of_bytes(raw, progress)
    return _of_open_file(Download(url), progress, url.stat().size)


def _of_open_file(file: Any, progress: Progress, known_size: int | None = None) -> Content:
    done, size = 0, known_size or (_size_of(file) if progress else None)

    def read(count: int) -> bytes:
        nonlocal done
        chunk = file.read(count)
        data: bytes = chunk.encode() if isinstance(chunk, str) else chunk or b""
        done += len(data)
        if progress:
            progress(done, size)
        return data

    return Content(read, known_size)


def _size_of(file: object) -> int | None:
    """None for a pipe, and for whatever else is no plain file."""
    if not isinstance(getattr(file, "raw", None), io.FileIO):
        return None
    status = os.fstat(file.fileno())  # type: ignore[attr-defined]
    return status.st_size or None if stat.S_ISREG(status.st_mode) else None
