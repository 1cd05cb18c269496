"""Each record on a line, in base64."""

import binascii
import io
from collections.abc import Iterator

from ..content import CHUNK, MAX_BYTES, Content
from ..decoding import text_chunks
from ..parts import BadRecord, LostPlace, Parts, grouped
from .confluent import unwrapped

_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def split(content: Content) -> Parts:
    return grouped(_base64_lines(content), len)


def from_base64(line: bytes) -> bytes:
    """In either alphabet, padded or not."""
    bare = line.rstrip(b"=").translate(_FROM_URL_SAFE)
    if bare.translate(None, _ALPHABET) or len(bare) % 4 == 1 or not bare:
        raise ValueError("not base64")
    return binascii.a2b_base64(bare + b"==")


def _base64_lines(content: Content) -> Iterator[bytes | BadRecord]:
    for number, line in enumerate(_lines(content), 1):
        if line := line.strip():
            try:
                yield unwrapped(from_base64(line.encode()))
            except ValueError:
                yield BadRecord(f"line {number:,} is not base64")


def _lines(content: Content) -> Iterator[str]:
    begun: list[str] = []
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for chunk in text_chunks(content):
        first, *others = newlines.decode(chunk).split("\n")
        begun.append(first)
        if others:
            yield "".join(begun)
            yield from others[:-1]
            begun = others[-1:]
        elif len(begun) * CHUNK > MAX_BYTES:
            raise LostPlace("the line is longer than the limit of 2 GiB")
    yield "".join(begun)
