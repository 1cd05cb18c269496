"""What the framings that have lengths share."""

import struct
from collections.abc import Callable
from functools import partial

from .. import wire
from ..content import CHUNK, MAX_BYTES, Content
from ..parts import BadRecord, LostPlace, NoValue, Parts, Splitter, Style, Truncated

_FIRST_LOOK = 1024
_TAKEN_ON_TRUST = 2**21
_FIELDS_LOOKED_AT = 100_000
_FIELDS_OF_A_CUT_RECORD = 256
_KCAT_NULL = 0xFFFFFFFF


def with_lengths(
    scan: Callable[[bytes, bool], tuple[list[bytes], int]],
    take: Callable[[Content, bool], bytes],
    content: Content,
    style: Style,
) -> Parts:
    """`scan` finds the plain records that lie whole in some bytes; `take` reads any other one."""
    while True:
        while (
            style.cut
            and content.position > CHUNK
            and (found := style.cut(content, style.line_feeds))
        ):
            yield found
        # Trying a framing takes only a few records.
        if not (window := content.peek(CHUNK if content.position > _FIRST_LOOK else _FIRST_LOOK)):
            break
        records, used = scan(window, style.line_feeds)
        content.skip(used)
        try:
            yield records or [take(content, style.bare)]
        except LostPlace:
            raise
        except BadRecord as error:
            yield error
        if style.line_feeds and not records and content.peek(1) and content.read(1) != b"\n":
            raise LostPlace(f"a line feed is missing at byte {content.position - 1:,}")
    if content.cut_short:
        raise content.cut_short


def after_fixed_lengths(format_: str) -> Splitter:
    width, unpack = struct.calcsize(format_), struct.Struct(format_).unpack_from

    def scan(raw: bytes, line_feeds: bool) -> tuple[list[bytes], int]:
        records, at, size = [], 0, len(raw) - line_feeds
        while (start := at + width) <= size and (end := start + unpack(raw, at)[0]) <= size:
            if line_feeds and raw[end] != 10:
                break
            records.append(raw[start:end])
            at = end + line_feeds
        return records, at

    def take(content: Content, bare: bool) -> bytes:
        if (length := unpack(header(content, width))[0]) == _KCAT_NULL:
            raise NoValue
        return payload(content, length, bare)

    def frame(record: bytes) -> bytes:
        if len(record) >> 8 * width:
            raise ValueError(f"the record has {len(record):,} bytes, too many for its length")
        return struct.pack(format_, len(record)) + record

    return Splitter(partial(with_lengths, scan, take), width, takes_line_feeds=True, frame=frame)


def header(content: Content, size: int, what: str = "length") -> bytes:
    if len(found := content.read(size)) < size:
        raise Truncated(f"it ends inside a {what}, after {content.position:,} bytes")
    return found


def payload(content: Content, length: int, bare: bool) -> bytes:
    """A length may lie, so a large bare record is read only while it could be a message."""
    at = content.position
    if content.size is not None and length > content.size - at:
        raise _cut(at, content.peek(CHUNK), length, content.size - at, bare)
    if length > MAX_BYTES:
        raise LostPlace(f"the length before byte {at:,} is {length:,}, over the limit of 2 GiB")
    size = _TAKEN_ON_TRUST
    while bare and size < length and len(start := content.peek(size)) == size:
        try:
            wire.whole_fields(start, length, _FIELDS_LOOKED_AT)
        except ValueError:
            if (left := _pass_over(content, length)) < length:
                raise _cut(at, start, length, left, bare) from None
            raise BadRecord(f"the {length:,} bytes from byte {at:,} are no message") from None
        size *= 4
    if len(record := content.read(length)) < length:
        raise _cut(at, record, length, len(record), bare)
    return record


def _cut(at: int, start: bytes, length: int, left: int, bare: bool) -> LostPlace:
    cause = f"the record at byte {at:,} should have {length:,} bytes, and {left:,} are left"
    try:
        wire.whole_fields(start, length, _FIELDS_OF_A_CUT_RECORD * bare)
    except ValueError:
        return LostPlace(f"a length is wrong, or the input is truncated: {cause}")
    return Truncated(cause, start, length)


def _pass_over(content: Content, size: int) -> int:
    done = 0
    while done < size and (chunk := content.read(min(size - done, 8 * CHUNK))):
        done += len(chunk)
    return done
