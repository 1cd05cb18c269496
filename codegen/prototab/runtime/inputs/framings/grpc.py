"""A gRPC body: each record after a flag and its length."""

import struct
from functools import partial

from ..content import Content
from ..parts import LostPlace, Splitter
from ._lengths import header, payload, with_lengths

_HEADER = struct.Struct(">BI")


def _scan(raw: bytes, _: bool) -> tuple[list[bytes], int]:
    records, at, size = [], 0, len(raw)
    while (start := at + 5) <= size:
        flag, length = _HEADER.unpack_from(raw, at)
        if flag or (end := start + length) > size:
            break
        records.append(raw[start:end])
        at = end
    return records, at


def _take(content: Content, bare: bool) -> bytes:
    """What is compressed, and the trailers, keep their header as an envelope."""
    if content.peek(1) not in b"\x00\x01\x80":
        raise LostPlace(f"byte {content.position:,} starts no gRPC message")
    flag, length = _HEADER.unpack(start := header(content, 5))
    return start + payload(content, length, False) if flag else payload(content, length, bare)


def _frame(record: bytes) -> bytes:
    return _HEADER.pack(0, len(record)) + record


SPLITTER = Splitter(partial(with_lengths, _scan, _take), 5, frame=_frame)
