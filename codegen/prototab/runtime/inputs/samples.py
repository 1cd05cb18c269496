"""What each possible layering makes of the start of an input."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple

from . import compression, decoding, envelopes
from .content import MAX_BYTES, Content
from .envelopes import Label
from .framings import FRAMINGS, split, splitter
from .layers import Layers
from .parts import BadRecord, NoValue, Style, Truncated

if TYPE_CHECKING:
    from .outline import Outline

MOST_FAULTS = 16
"""So many, with fewer good records, are the end of a trial."""
_ID_BYTES = 3
_NAMES = re.compile(
    rb'\s*(\{\s*["}]|\[\s*\{|#|[A-Za-z_]\w*\s*[:{<])|\xef\xbb\xbf|\xff\xfe|\xfe\xff'
)


class Record(NamedTuple):
    payload: bytes
    length: int
    """More than the payload's, if that is only its start."""
    scale: float
    """How many bytes of the input one of the payload stands for."""
    label: Label | None
    number: int
    is_truncated: bool = False
    """Whether the input ends inside it, and not only the sample."""


class Sample:
    """The records that some layers find at the start of an input."""

    def __init__(self, layers: Layers, size: int) -> None:
        self.layers, self.size = layers, size
        self.records: list[Record] = []
        self.empty = 0
        self.count = 0
        self.fault, self.first_bad = "", 0
        self.lost = 0.0
        """Bytes that are in none of the records."""
        self.opaque = 0.0
        self.tells_of_failure = False
        """Whether it says itself that it is incomplete, which no other layers do by chance."""
        self.first_end = 0
        """Where the first record ends, if that is after the sample."""
        self.overhead = splitter(layers.framing).overhead + layers.line_feeds

    @cached_property
    def outlines(self) -> "list[Outline]":
        from .outline import Outline

        return [Outline(record.payload) for record in self.records]

    def add(self, record: bytes, length: int, span: float, is_truncated: bool = False) -> None:
        """`span` is how many bytes of the input it took. A bad envelope is a ValueError."""
        is_cut = length > len(record)
        payload, names, label = envelopes.opened(record, self.layers.record_codec, is_cut)
        if names and not set(names) <= set(known := self.layers.envelopes):
            self.layers = self.layers._replace(envelopes=tuple(dict.fromkeys(known + names)))
        if self.records and not self.overhead and _kind(label) != _kind(self.records[0].label):
            self.lost += span + 1  # Where only headers set records apart, they must be alike.
        if label:
            self.opaque += _ID_BYTES if payload else len(record) + 1
        if payload or (payload is not None and names):
            scale = span / (len(record) if len(payload) < len(record) else len(payload))
            if is_cut:
                length = MAX_BYTES if names else length
            length = length if is_cut else len(payload)
            self.records.append(Record(payload, length, scale, label, self.count, is_truncated))
        elif payload is not None and not is_cut:
            self.empty += 1


def _kind(label: Label | None) -> bool | None:
    return None if label is None else label.place is None


def samples(head: bytes, size: int | None, framing: str | None) -> Iterator[Sample]:
    """One for each layering that is worth a trial. `size` is the whole input's, if it is known."""
    may_be_text = decoding.encoding_of(head) is not None
    has_lines = may_be_text and bool(head.strip())
    if may_be_text or starts_like_text(head):
        yield as_text(head, size)
    for name in [framing] if framing else FRAMINGS:
        if splitter(name).digits and not (has_lines or framing):
            continue
        for line_feeds in (False, True)[: 1 + (splitter(name).takes_line_feeds and b"\n" in head)]:
            yield from _with_encodings(partial(_cut, head, size), Layers(name, line_feeds))


def samples_of_records(records: Sequence[bytes], longest: int | None = None) -> Iterator[Sample]:
    """For records that came apart, of which only the first `longest` bytes are to be seen."""

    def sample(layers: Layers) -> Sample:
        starts = [record[:longest] for record in records]
        made = Sample(layers, sum(map(len, starts)))
        for start, record in zip(starts, records, strict=True):
            made.count += 1
            try:
                made.add(start, len(record), len(start))
            except ValueError as error:
                made.fault, made.lost = made.fault or str(error), made.lost + len(start)
        return made

    return _with_encodings(sample, Layers("varint"))


def as_text(head: bytes, size: int | None) -> Sample:
    sample = Sample(Layers("single", is_text=True), len(head))
    sample.records.append(Record(head, size or MAX_BYTES, 1, None, 1))
    return sample


def _with_encodings(sample_of: Callable[[Layers], Sample], layers: Layers) -> Iterator[Sample]:
    sample = sample_of(layers)
    # It takes a whole record to show a line feed.
    is_unseen = sample.first_end or len(sample.records) + sample.empty <= bool(sample.fault)
    if layers.line_feeds and is_unseen:
        return
    yield sample
    first = [record.payload for record in sample.records[:3] if not record.is_truncated]
    if layers.framing == "single" and not sample.layers.envelopes:
        return
    if any(has_names(payload) and decoding.encoding_of(payload) for payload in first):
        yield sample_of(layers._replace(is_text=True))
    if not layers.record_codec and any(map(compression.may_be_raw_snappy, filter(any, first))):
        yield from _with_encodings(sample_of, layers._replace(record_codec=compression.RAW_SNAPPY))


def has_names(payload: bytes) -> bool:
    """Whether it starts like JSON or text format, or with a BOM."""
    return _NAMES.match(payload) is not None


def starts_like_text(raw: bytes) -> bool:
    """Whether a word, JSON or nothing follows the blank lines and comments at the start."""
    if decoding.encoding_of(raw) not in ("utf-8", None):
        return True
    start = re.sub(rb"#.*", b"", raw[: decoding.HEAD]).lstrip(b" \t\r\n\x1e")
    return re.match(rb"\Z|[{\[]|\w+\s*[:{<]|[A-Za-z_]\w+\s", start) is not None


def _cut(head: bytes, size: int | None, layers: Layers) -> Sample:
    sample, content, is_whole = (
        Sample(layers, len(head)),
        Content(BytesIO(head).read),
        size == len(head),
    )
    digits, taken, faults = splitter(layers.framing).digits or 1, 0.0, 0
    for part, is_last in _marking_last(split(layers.framing, content, Style(layers.line_feeds))):
        record, length, is_short = b"", 0, False
        sample.count += 1
        try:
            if isinstance(part, bytes):
                # The last record may go on after the head.
                record, length = part, len(part)
                if is_last and not is_whole:
                    length = (size or MAX_BYTES) if layers.framing == "single" else MAX_BYTES
            elif isinstance(part, Truncated):
                record, length = part.start, part.length
                if is_short := is_whole or bool(size and size < length < MAX_BYTES):
                    sample.fault, faults = sample.fault or str(part), faults + 1
                elif sample.count == 1 and len(record) < length < MAX_BYTES:
                    sample.first_end = len(head) + length - len(record)
                    # Bytes that are no length, or one in the other order, mostly spell a larger one.
                    sample.opaque += length.bit_length() / 64
            elif not isinstance(part, NoValue):
                raise part
            if not isinstance(part, BadRecord) or record:
                sample.add(record, length, len(record) * digits, is_short)
            taken += len(record) * digits + sample.overhead * (not is_short)
        except envelopes.FailedCall as error:
            sample.fault, taken = sample.fault or str(error), taken + len(record) * digits
            sample.tells_of_failure = True
        except ValueError as error:
            if isinstance(error, compression.LibraryMissing) and not layers.record_codec:
                raise
            if is_whole or not (is_last and digits > 1):
                sample.fault, faults = sample.fault or str(error), faults + 1
        sample.first_bad = sample.first_bad or sample.count * bool(sample.fault)
        if faults > MOST_FAULTS + len(sample.records):
            break
    if sample.fault:
        sample.lost += max(len(head) - taken, 1)
    return sample


def _marking_last(
    parts: Iterator[Sequence[bytes] | BadRecord],
) -> Iterator[tuple[bytes | BadRecord, bool]]:
    previous: bytes | BadRecord | None = None
    try:
        for part in parts:
            items: Sequence[bytes | BadRecord] = [part] if isinstance(part, BadRecord) else part
            for item in items:
                if previous is not None:
                    yield previous, False
                previous = item
    except ValueError as error:  # The text of the lines cannot be decoded.
        if previous is not None:
            yield previous, False
        previous = BadRecord(str(error))
    if previous is not None:
        yield previous, True
