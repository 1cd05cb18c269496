"""What the framings that have lengths share."""

import struct
from collections.abc import Callable

from .. import wire
from ..content import CHUNK, MAX_BYTES, Content
from ..parts import BadRecord, LostPlace, Parts, Truncated

_FIRST_LOOK = 1024
_TAKEN_ON_TRUST = 2**21
_FIELDS_LOOKED_AT = 100_000
_FIELDS_OF_A_CUT_RECORD = 256


def with_lengths(
    content: Content,
    scan: Callable[[bytes], tuple[list[bytes], int]],
    take: Callable[[Content], list[bytes]],
) -> Parts:
    """`scan` finds the plain records that lie whole in some bytes; `take` reads any other one."""
    # Trying a framing takes only a few records.
    while window := content.peek(CHUNK if content.position > _FIRST_LOOK else _FIRST_LOOK):
        records, used = scan(window)
        content.read(used)
        try:
            yield records or take(content)
        except LostPlace:
            raise
        except BadRecord as error:
            yield error
    if content.cut_short:
        raise content.cut_short


def after_fixed_lengths(layout: struct.Struct, content: Content) -> Parts:
    def scan(raw: bytes) -> tuple[list[bytes], int]:
        records, at, size, width, unpack = [], 0, len(raw), layout.size, layout.unpack_from
        while (start := at + width) <= size and (end := start + unpack(raw, at)[0]) <= size:
            records.append(raw[start:end])
            at = end
        return records, at

    return with_lengths(
        content, scan, lambda _: [payload(content, *layout.unpack(header(content, layout.size)))]
    )


def header(content: Content, size: int, what: str = "length") -> bytes:
    if len(header := content.read(size)) < size:
        raise Truncated(f"it ends inside a {what}, after {content.position:,} bytes")
    return header


def payload(content: Content, length: int, plain: bool = True) -> bytes:
    """A length may lie, so a large record is read only while its start could be a message's."""
    at = content.position
    if content.size is not None and length > content.size - at:
        raise _cut(at, content.peek(CHUNK), length, content.size - at)
    if length > MAX_BYTES:
        raise LostPlace(f"the length before byte {at:,} is {length:,}, over the limit of 2 GiB")
    size = _TAKEN_ON_TRUST
    while plain and size < length and len(start := content.peek(size)) == size:
        try:
            wire.whole_fields(start, length, _FIELDS_LOOKED_AT)
        except ValueError:
            if (left := _pass_over(content, length)) < length:
                raise _cut(at, start, length, left) from None
            raise BadRecord(f"the {length:,} bytes from byte {at:,} are no message") from None
        size *= 4
    if len(record := content.read(length)) < length:
        raise _cut(at, record, length, len(record))
    return record


def _cut(at: int, start: bytes, length: int, left: int) -> LostPlace:
    cause = f"the record at byte {at:,} should have {length:,} bytes, and {left:,} are left"
    try:
        wire.whole_fields(start, length, _FIELDS_OF_A_CUT_RECORD)
    except ValueError:
        return LostPlace(f"a length is wrong, or the input is truncated: {cause}")
    return Truncated(cause, start, length)


def _pass_over(content: Content, size: int) -> int:
    done = 0
    while done < size and (chunk := content.read(min(size - done, 8 * CHUNK))):
        done += len(chunk)
    return done
