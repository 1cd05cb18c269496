"""Each record after the header of Confluent's schema registry, which it keeps as an envelope."""

import re
from collections.abc import Iterator

from .. import wire
from ..content import CHUNK, MAX_BYTES, Content
from ..envelopes import confluent_header
from ..parts import BadRecord, LostPlace, NoValue, Splitter, Style, Truncated, grouped

# Each further line feed stands for a null. A field of ten bytes starts alike, so it takes more proof.
_LINE_FEEDS = re.compile(rb"\n(?=\0\0)|\n+\Z|\n+(?=(\0.{4}))", re.DOTALL)
_LOOKED_AHEAD = 16


def _records(content: Content, style: Style) -> Iterator[bytes | BadRecord]:
    """They have no length. But no field starts with a zero, so one ends where the next starts."""
    size = CHUNK
    while raw := content.peek(size):
        at, ended = 0, len(raw) < size and not content.cut_short
        while at < len(raw):
            try:
                end, after = _end(raw, at, style.line_feeds)
            except ValueError:
                place = content.position + at
                raise LostPlace(f"there is no whole Confluent record at byte {place:,}") from None
            if after >= len(raw) - _LOOKED_AHEAD and not ended:
                break
            if end > len(raw) or (style.line_feeds and end == after):
                raise Truncated("it ends inside a Confluent record", raw[at:])
            yield raw[at:end]
            yield from (NoValue() for _ in range(after - end - 1))
            at = after
        if not at and size > MAX_BYTES:
            raise LostPlace("the record is larger than the limit of 2 GiB")
        if not at and content.cut_short and len(raw) < size:
            raise content.cut_short
        content.read(at)
        size = CHUNK if at else size * 4


def _end(raw: bytes, at: int, line_feeds: bool) -> tuple[int, int]:
    """Where the record ends, and where the next starts."""
    end = confluent_header(raw, at)[0]
    while end < len(raw) and raw[end]:
        if line_feeds and (gap := _LINE_FEEDS.match(raw, end)):
            if gap[1] in (None, raw[at : at + 5]):
                return end, gap.end()
        end = wire.field_end(raw, end)[1]
    if line_feeds and end < len(raw):
        raise ValueError("a line feed is missing")
    return end, end


SPLITTER = Splitter(
    lambda content, style: grouped(_records(content, style), len), 0, takes_line_feeds=True
)
