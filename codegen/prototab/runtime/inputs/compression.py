"""Unpacks gzip, zlib, bzip2, xz and zstd as the bytes are read."""

import re
import sys
import zlib
from collections.abc import Callable
from typing import Any

from ..extras import require
from .content import CHUNK, Content, CutShort

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


def _library(module: str, name: str) -> Callable[[], Any]:
    return lambda: getattr(require(module, "zstd"), name)()


_CODECS: dict[str, tuple[bytes, Callable[[], Any]]] = {
    "gzip": (rb"\x1f\x8b\x08", lambda: _Inflater(31)),
    "zlib": (rb"x[\x01\x5e\x9c\xda]", lambda: _Inflater(15)),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", _library("bz2", "BZ2Decompressor")),
    "xz": (rb"\xfd7zXZ\x00", _library("lzma", "LZMADecompressor")),
    "zstd": (rb"\x28\xb5\x2f\xfd|[P-_]\x2a\x4d\x18", _library(_ZSTD, "ZstdDecompressor")),
}
"""Each compression's mark, and its decompressor."""


def codec_of(head: bytes) -> str | None:
    """`head` is all of the input, or at least a chunk of it."""
    codec = next((name for name, (mark, _) in _CODECS.items() if re.match(mark, head)), None)
    return None if codec == "zlib" and not _is_zlib(head[: 2 * CHUNK]) else codec


def _is_zlib(head: bytes) -> bool:
    """Its mark is a common field too, so only unpacking tells."""
    inflater = zlib.decompressobj()
    try:
        inflater.decompress(head, 2**24)
    except zlib.error:
        return False
    return inflater.eof or len(head) >= CHUNK


def unpacked(packed: Content, codec: str) -> Content:
    try:
        members = _Members(packed, _CODECS[codec][1])
    except ImportError as error:
        raise ValueError(f"the input is compressed with {codec}, and {error}") from error

    def read(size: int) -> bytes:
        try:
            return members.read(size)
        except EOFError:
            raise CutShort(f"the input is truncated: its {codec} stream ends early") from None
        except Exception as error:  # Each library has an error of its own.
            if isinstance(error, (ValueError, MemoryError)) or getattr(error, "errno", None):
                raise
            raise ValueError(f"the input's {codec} stream is damaged: {error}") from error

    again = packed.again
    return Content(read, None, (lambda: unpacked(again(), codec)) if again else None, packed)


class _Inflater:
    """zlib's decompressor, with the manners of the others."""

    def __init__(self, window_bits: int) -> None:
        self._zlib = zlib.decompressobj(window_bits)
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
