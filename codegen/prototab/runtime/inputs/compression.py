"""Unpacks gzip, zlib, bzip2, xz and zstd as the bytes are read."""

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..extras import how_to_install
from .content import CHUNK, Content, CutShort

_MARKS = {
    "gzip": (b"\x1f\x8b\x08",),
    "bzip2": tuple(
        b"BZh%d%s" % (n, block) for n in range(1, 10) for block in (b"1AY&SY", b"\x17rE8P")
    ),
    "xz": (b"\xfd7zXZ\x00",),
    # A frame to be skipped may come first.
    "zstd": (b"\x28\xb5\x2f\xfd", *(b"%c\x2a\x4d\x18" % (0x50 + n) for n in range(16))),
}


def codec_of(head: bytes) -> str | None:
    """`head` is all of the input, or at least a chunk of it."""
    if head[:2] in (b"x\x01", b"x\x5e", b"x\x9c", b"x\xda") and _is_zlib(head[: 2 * CHUNK]):
        return "zlib"
    return next((codec for codec, marks in _MARKS.items() if head.startswith(marks)), None)


def _is_zlib(head: bytes) -> bool:
    """Its mark is a common field too, so only unpacking tells."""
    import zlib

    inflater = zlib.decompressobj()
    try:
        inflater.decompress(head, 2**24)
    except zlib.error:
        return False
    return inflater.eof or len(head) >= CHUNK


def unpacked(packed: Content, codec: str) -> Content:
    unpack: Callable[[int], bytes]
    if codec == "gzip":
        import gzip

        file: Any = packed
        unpack = gzip.GzipFile(fileobj=file, mode="rb").read1
    else:
        unpack = _Members(packed, _decompressor(codec)).read

    def read(size: int) -> bytes:
        with _naming_damage(codec):
            return unpack(size)

    again = packed.again
    return Content(read, None, (lambda: unpacked(again(), codec)) if again else None, packed)


@contextmanager
def _naming_damage(codec: str) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise CutShort(f"the input is truncated: its {codec} stream ends early") from None
    except (ValueError, MemoryError):
        raise
    except Exception as error:  # Each library has an error of its own.
        if isinstance(error, OSError) and error.errno:
            raise
        raise ValueError(f"the input's {codec} stream is damaged: {error}") from error


def _decompressor(codec: str) -> Callable[[], Any]:
    if codec == "zlib":
        return _Inflater
    places = {
        "bzip2": [("bz2", "BZ2Decompressor")],
        "xz": [("lzma", "LZMADecompressor")],
        "zstd": [("compression.zstd", "ZstdDecompressor"), ("backports.zstd", "ZstdDecompressor")],
    }
    for module, name in places[codec]:
        try:
            found: Callable[[], Any] = getattr(importlib.import_module(module), name)
        except ImportError:
            continue
        return found
    lacking = "another build of Python"
    if codec == "zstd":
        lacking = f"backports.zstd: {how_to_install('backports.zstd', 'zstd')}"
    raise ValueError(f"the input is compressed with {codec}, which needs {lacking}")


class _Inflater:
    """zlib's decompressor, with the manners of the others."""

    def __init__(self) -> None:
        import zlib

        self._zlib = zlib.decompressobj()
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, size: int) -> bytes:
        output = self._zlib.decompress(self._zlib.unconsumed_tail + data, size)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = not self._zlib.unconsumed_tail and len(output) < size
        return output


class _Members:
    """Compressed files may be joined. Python's own readers pass over a damaged later one."""

    def __init__(self, packed: Content, start: Callable[[], Any]) -> None:
        self._packed, self._start = packed, start
        self._current = start()

    def read(self, size: int) -> bytes:
        while True:
            if self._current.eof:
                data = self._current.unused_data.lstrip(b"\0")
                while not data:
                    if not (data := self._packed.read(CHUNK)):
                        return b""
                    data = data.lstrip(b"\0")
                self._current = self._start()
            elif not self._current.needs_input:
                data = b""
            elif not (data := self._packed.read(CHUNK)):
                raise EOFError
            output: bytes = self._current.decompress(data, size)
            if output:
                return output
