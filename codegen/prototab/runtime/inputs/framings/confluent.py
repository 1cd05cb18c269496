"""Each record after the header of Confluent's schema registry."""

import struct
from collections.abc import Iterator

from .. import wire
from ..content import CHUNK, MAX_BYTES, Content
from ..parts import BadRecord, LostPlace, Parts, Truncated, grouped

_BE32, _GRPC = struct.Struct(">I"), struct.Struct(">BI")


def split(content: Content) -> Parts:
    return grouped(_confluent_records(content), len)


def confluent_header(raw: bytes, at: int = 0) -> int:
    """Its end. It is a zero, the schema's id, and the indexes of the message in its file."""
    if raw[at]:
        raise ValueError("it does not start with a zero")
    count, end = wire.varint(raw, at + 5)
    # The count is in zigzag, but early clients wrote it plain.
    for _ in range(min(count if count & 1 else count >> 1, 100)):
        end = wire.varint(raw, end)[1]
    return end


def unwrapped(record: bytes) -> bytes:
    """A record that came on its own, without the header of Confluent or gRPC if it has one."""
    if record[:1] != b"\0" or len(record) < 5:
        return record
    number = _GRPC.unpack_from(record)[1]
    if number == len(record) - 5 and (not number or record[5] >= 8):
        return record[5:]
    if not number or _BE32.unpack_from(record)[0] == len(record) - 4:
        return record
    try:
        end = confluent_header(record)
    except ValueError:
        return record
    return record[end:] if end <= len(record) else record


def _confluent_records(content: Content) -> Iterator[bytes | BadRecord]:
    """They have no length. But no field starts with a zero, so one ends where the next starts."""
    size, first = CHUNK, None
    while raw := content.peek(size):
        at, ended = 0, len(raw) < size and not content.cut_short
        while at < len(raw):
            try:
                start = end = confluent_header(raw, at)
                while end < len(raw) and raw[end]:
                    end = wire.field_end(raw, end)[1]
            except ValueError:
                place = content.position + at
                raise LostPlace(f"there is no whole Confluent record at byte {place:,}") from None
            if end >= len(raw) and not ended:
                break
            if end > len(raw):
                raise Truncated("it ends inside a Confluent record", raw[start:])
            indexes = raw[at + 5 : start]
            first = first or indexes
            other = "its header names another message than the first record's"
            yield raw[start:end] if indexes == first else BadRecord(other)
            at = end
        if not at and size > MAX_BYTES:
            raise LostPlace("the record is larger than the limit of 2 GiB")
        if not at and content.cut_short and len(raw) < size:
            raise content.cut_short
        content.read(at)
        size = CHUNK if at else size * 4
