"""Each record after its length as a varint."""

from functools import partial

from .. import wire
from ..content import Content
from ..parts import LostPlace, Splitter
from ._lengths import header, payload, with_lengths


def _scan(raw: bytes, line_feeds: bool) -> tuple[list[bytes], int]:
    records, at, size = [], 0, len(raw) - line_feeds
    last = size - 1
    while at < last:
        length, start = raw[at], at + 1
        if length > 127:
            if (high := raw[start]) > 127:
                break
            length, start = length - 128 + (high << 7), start + 1
        if (end := start + length) > size or (line_feeds and raw[end] != 10):
            break
        records.append(raw[start:end])
        at = end + line_feeds
    return records, at


def _take(content: Content, bare: bool) -> bytes:
    head = content.peek(10)
    try:
        length, width = wire.varint(head, 0)
    except ValueError:
        raise LostPlace(f"the length at byte {content.position:,} is no varint") from None
    header(content, width)
    return payload(content, length, bare)


def _frame(record: bytes) -> bytes:
    return wire.encoded(len(record)) + record


SPLITTER = Splitter(partial(with_lengths, _scan, _take), 1, takes_line_feeds=True, frame=_frame)
