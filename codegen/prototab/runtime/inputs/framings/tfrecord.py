"""Each record between its length and two checksums."""

import importlib
import struct
from collections.abc import Callable
from functools import cache, lru_cache, partial

from ..content import CHUNK, Content
from ..parts import BadRecord, Splitter
from ._lengths import header, payload, with_lengths

_LE32, _TFRECORD = struct.Struct("<I"), struct.Struct("<QI")


@cache
def _crc32c() -> Callable[[bytes], int]:
    function: Callable[[bytes], int] = importlib.import_module("google_crc32c").value
    return function


def _masked_crc(data: bytes) -> int:
    crc = _crc32c()(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


@lru_cache(maxsize=4096)
def _length_crc(length: int) -> int:
    return _masked_crc(length.to_bytes(8, "little"))


def _starts_record(head: bytes) -> bool:
    return not any(head[4:8]) and head[8:12] == _LE32.pack(_masked_crc(head[:8]))


def _scan(raw: bytes, _: bool) -> tuple[list[bytes], int]:
    records, at, size = [], 0, len(raw)
    while (start := at + 12) <= size:
        length, crc = _TFRECORD.unpack_from(raw, at)
        if (end := start + length) + 4 > size or crc != _length_crc(length):
            break
        record = raw[start:end]
        if _masked_crc(record) != _LE32.unpack_from(raw, end)[0]:
            break
        records.append(record)
        at = end + 4
    return records, at


def _take(content: Content, _: bool) -> bytes:
    at = content.position
    length, crc = _TFRECORD.unpack(header(content, 12))
    if length >> 32 or crc != _length_crc(length):
        _seek_tfrecord(content)
        raise BadRecord(f"the checksum of the length at byte {at:,} is wrong")
    record = payload(content, length, bare=False)
    if _masked_crc(record) != _LE32.unpack(header(content, 4, "checksum"))[0]:
        raise BadRecord(f"the checksum of the data at byte {at:,} is wrong")
    return record


def _seek_tfrecord(content: Content) -> None:
    """Goes on to the next length that has its checksum."""
    while len(window := content.peek(CHUNK)) >= 12:
        at = 3
        while (at := window.find(bytes(4), at + 1, len(window) - 4)) >= 0:
            if _starts_record(window[at - 4 : at + 8]):
                content.read(at - 4)
                return
        content.read(len(window) - 11)
    content.read(CHUNK)


def _frame(record: bytes) -> bytes:
    start = _TFRECORD.pack(len(record), _length_crc(len(record)))
    return start + record + _LE32.pack(_masked_crc(record))


SPLITTER = Splitter(partial(with_lengths, _scan, _take), 16, frame=_frame)
