"""Unpacks what is compressed, or wrapped in base64, as the bytes are read."""

import re
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from ..extras import require
from . import wire
from .content import CHUNK, Content, CutShort, of_bytes
from .decoding import from_base64

RAW_SNAPPY = "raw Snappy"
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_SNAPPY_MARK = b"\xff\x06\x00\x00sNaPpY"
_MOST_RAW_SNAPPY = 2**28
_MOST_AT_ONCE = 2**18
_BASE64_FILE = rb"(?:[\w+/=-]{64}\r?\n|[\w+/=-]{76}\r?\n)*[\w+/=-]*\s*"


class LibraryMissing(ValueError):
    pass


def _members(start: Callable[[], Any], packed: Content) -> Iterator[bytes]:
    """Compressed files may be joined. Python's own readers pass over a damaged later one."""
    data = packed.read(CHUNK)
    while data:
        member = start()
        yield member.decompress(data, _MOST_AT_ONCE)
        while not member.eof:
            if not (data := packed.read(CHUNK) if member.needs_input else b""):
                if member.needs_input:
                    raise EOFError
            yield member.decompress(data, _MOST_AT_ONCE)
        data = (member.unused_data or b"").lstrip(b"\0")
        while not data and packed.peek(1):
            data = packed.read(CHUNK).lstrip(b"\0")


def _library(module: str, name: str, extra: str = "") -> Callable[[Content], Iterator[bytes]]:
    return partial(_members, lambda: getattr(require(module, extra), name)())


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


def _snappy() -> Any:
    return require("cramjam", "snappy").snappy


def _exactly(packed: Content, size: int) -> bytes:
    if len(data := packed.read(size)) < size:
        raise EOFError
    return data


def _snappy_frames(packed: Content) -> Iterator[bytes]:
    while packed.peek(1):
        header = _exactly(packed, 4)
        chunk = _exactly(packed, int.from_bytes(header[1:], "little"))
        yield bytes(_snappy().decompress(_SNAPPY_MARK + header + chunk))


def _snappy_block(block: bytes) -> bytes:
    if not may_be_raw_snappy(block):
        raise OSError("a block's length is wrong")
    return bytes(_snappy().decompress_raw(block))


def _snappy_blocks(packed: Content) -> Iterator[bytes]:
    """As snappy-java writes them."""
    while start := packed.peek(1):
        if start == b"\x82":
            _exactly(packed, 16)
        else:
            yield _snappy_block(_exactly(packed, int.from_bytes(_exactly(packed, 4), "big")))


def _base64(packed: Content) -> Iterator[bytes]:
    """gRPC-Web pads each piece on its own."""
    rest = ""
    while chunk := packed.read(CHUNK):
        text = rest + "".join(chunk.decode("latin-1").split())
        end = len(text) - len(text) % 4 if packed.peek(1) else len(text)
        rest = text[end:]
        try:
            yield b"".join(map(from_base64, text[:end].split("=")))
        except ValueError as error:
            raise OSError(str(error)) from error


class _Codec(NamedTuple):
    mark: bytes | None
    unpack: Callable[[Content], Iterator[bytes]]


_CODECS = {
    "gzip": _Codec(rb"\x1f\x8b\x08", partial(_members, partial(_Inflater, 31))),
    "zlib": _Codec(rb"x[\x01\x5e\x9c\xda]", partial(_members, partial(_Inflater, 15))),
    "bzip2": _Codec(rb"BZh[1-9](?:1AY&SY|\x17rE8P)", _library("bz2", "BZ2Decompressor")),
    "xz": _Codec(rb"\xfd7zXZ\x00", _library("lzma", "LZMADecompressor")),
    "zstd": _Codec(rb"\(\xb5/\xfd|[P-_]\*M\x18", _library(_ZSTD, "ZstdDecompressor", "zstd")),
    "LZ4": _Codec(rb'\x04"M\x18', _library("lz4.frame", "LZ4FrameDecompressor", "lz4")),
    "Snappy": _Codec(_SNAPPY_MARK, _snappy_frames),
    "snappy-java": _Codec(rb"\x82SNAPPY\x00", _snappy_blocks),
    RAW_SNAPPY: _Codec(None, lambda packed: map(_snappy_block, map(Content.whole, [packed]))),
    "base64": _Codec(None, _base64),
}
_MARKED = [name for name, codec in _CODECS.items() if codec.mark]
MARKS = re.compile(b"|".join(b"(%s)" % codec.mark for codec in _CODECS.values() if codec.mark))


def codec_of(head: bytes) -> str | None:
    """The one whose mark it has. `head` is all of the input, or at least a chunk of it."""
    codec = _MARKED[(mark.lastindex or 0) - 1] if (mark := MARKS.match(head)) else None
    return None if codec == "zlib" and not _is_zlib(head[: 2 * CHUNK]) else codec


def _is_zlib(head: bytes) -> bool:
    """Its mark is a common field too, so only unpacking tells."""
    inflater = zlib.decompressobj()
    try:
        inflater.decompress(head, 2**24)
    except zlib.error:
        return False
    return inflater.eof or len(head) >= CHUNK


def codecs_without_mark(content: Content) -> Iterator[str]:
    """Those that the content might have. Only what comes of unpacking it can tell."""
    head = content.peek(1024)
    if len(head) > 3 and re.fullmatch(_BASE64_FILE, head):
        yield "base64"
    if (most := _longest_snappy(head)) and (content.size or 0) <= most:
        if may_be_raw_snappy(content.peek(most + 1)):
            yield RAW_SNAPPY


def _longest_snappy(head: bytes) -> int:
    """A block starts with its unpacked length and a literal, and is never much longer than that."""
    try:
        length, at = wire.varint(head, 0)
    except ValueError:
        return 0
    starts_well = at < len(head) and not head[at] & 3 and min(head[at] >> 2, 60) < length
    return 32 + length + length // 6 if starts_well and length <= _MOST_RAW_SNAPPY else 0


def may_be_raw_snappy(block: bytes) -> bool:
    return block == b"\0" or 0 < len(block) <= _longest_snappy(block) <= 32 * (len(block) + 1)


def unpacked(packed: Content, codec: str) -> Content:
    pieces = filter(None, _CODECS[codec].unpack(packed))

    def read(_: int) -> bytes:
        try:
            return next(pieces, b"")
        except EOFError:
            raise CutShort(f"the input is truncated: its {codec} stream ends early") from None
        except ImportError as error:
            raise LibraryMissing(f"the input is compressed with {codec}, and {error}") from error
        except Exception as error:  # Each library has an error of its own.
            if isinstance(error, (ValueError, MemoryError)) or getattr(error, "errno", None):
                raise
            raise ValueError(f"the input's {codec} stream is damaged: {error}") from error

    again = packed.again
    return Content(read, None, (lambda: unpacked(again(), codec)) if again else None, packed)


def unpacked_record(record: bytes, codec: str, is_cut: bool = False) -> bytes:
    """Of a record that is cut, a start."""
    content = unpacked(of_bytes(record), codec)
    return content.peek(4 * len(record)) if is_cut else content.whole()
