"""Reads records that come one by one: from an iterable, or from an Arrow column."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from google.protobuf.message import Message

from ..places import named
from . import arrow_columns, envelopes, reading
from .choice import choose_records
from .content import of_bytes
from .decoder import Decoder
from .decoding import encoding_of
from .forms import adopt, copy_of
from .framings import split
from .parts import BadRecord, Style, grouped
from .records import Manner, Parser
from .request import Request
from .samples import has_names
from .spans import Cutter
from .stream import Batch, Stream

_Open = Callable[[Request, object], Stream]
_Record = bytes | Message | None
_BYTES = (bytes, bytearray, memoryview)
_MOST_SAMPLED, _MOST_BLANK_PARTS = 2**8, 2**10
"""The layers are told by the first records that are neither null nor empty."""
_PARSED_BYTES, _CHECKED_BYTES = 2**17, 2**21
"""Of a list, at a time. What the engine checks takes no more memory."""


def from_arrow(request: Request, data: Any, open_: _Open) -> Stream:
    def start() -> Iterator[Batch]:
        if request.input.reader:
            return from_iterable(request, arrow_columns.values_of(data), open_)
        return _batches(request, arrow_columns.slices_of(data))

    # A reader gives its batches once, and what is held in memory has a length.
    return Stream(start(), start if hasattr(data, "__len__") else None)


def from_iterable(request: Request, items: Iterable[Any], open_: _Open) -> Iterator[Batch]:
    """Bytes are one record, as a queue delivers it. A path or an open file is a stream."""
    kinds: tuple[type, ...] = (Message, type(None), *(() if request.input.reader else _BYTES))
    for are_records, run in groupby(items, lambda item: isinstance(item, kinds)):
        if are_records:
            yield from _batches(request, grouped(map(_owned, run), _size))
        else:
            for item in run:
                try:
                    yield from open_(request, item).batches
                except ValueError as error:
                    if not isinstance(item, (str, os.PathLike)):
                        raise
                    raise ValueError(f"{named(os.fsdecode(item))}: {error}") from error


def from_list(request: Request, records: Sequence[Any]) -> Stream | None:
    """None unless they are all bytes. It spares Python a step for each record."""
    if (size := (request.checker.size_of if request.checker else _size_of_all)(records)) is None:
        return None
    most = _CHECKED_BYTES if request.checker else _PARSED_BYTES
    step = max(1, most * len(records) // (size + 64 * len(records)))
    batches = _batches(request, (records[at : at + step] for at in range(0, len(records), step)))
    if not request.checker:
        return Stream(batches)
    held = list(batches)  # The engine leaves them as they are, so this takes little memory.
    return Stream(iter(held), held.__iter__)


def _size_of_all(items: Sequence[Any]) -> int | None:
    return sum(map(len, items)) if set(map(type, items)) == {bytes} else None


def _owned(item: Any) -> _Record:
    """A generator may fill one message or buffer again and again."""
    return None if item is None else copy_of(item) if isinstance(item, Message) else bytes(item)


def _size(record: _Record) -> int:
    return len(record.SerializePartialToString() if isinstance(record, Message) else record or b"")


def _batches(request: Request, parts: Iterator[Sequence[_Record] | BadRecord]) -> Iterator[Batch]:
    head: list[Sequence[_Record] | BadRecord] = []
    for part in islice(parts, _MOST_BLANK_PARTS):
        head.append(part)
        if isinstance(part, BadRecord) or any(part):
            break
    if not head:
        return
    first = () if isinstance(head[-1], BadRecord) else head[-1]
    decoder, parse, cutter = record_parser(request, first)

    def checked(part: Sequence[_Record] | BadRecord) -> Sequence[_Record] | BadRecord:
        return part if isinstance(part, BadRecord) or not cutter else cutter.checked(part) or part

    parser = Parser(request, decoder, parse, _size, Manner())
    yield from parser.batches(map(checked, chain(head, parts)))


class RecordParser(NamedTuple):
    decoder: Decoder
    parse: Callable[[list[_Record]], Sequence[Message]]
    cutter: Cutter | None


def record_parser(request: Request, first: Sequence[_Record]) -> RecordParser:
    """For records with the layers that the first ones have."""
    # A spec's framing is that of files, and those of text alone are also that of single records.
    is_named = request.feed.framing or request.framing in ("base64", "hex")
    framing = request.framing if is_named else None
    sampled: list[bytes] = []
    for record in islice(filter(None, first), _MOST_SAMPLED):
        with suppress(ValueError):
            sampled += _unframed(framing, record) if isinstance(record, bytes) else ()
    choice = choose_records(reading.question_of(request), sampled)
    found = reading.recognised(request, choice, of_bytes(b""))
    layers, cutter = found.layers, None if framing else reading.cutter_of(request, found)
    decoder = Decoder(request, layers._replace(is_text=False), found.form, found.labels)

    def parse(records: list[_Record]) -> Sequence[Message]:
        if cutter and (loose := cutter.checked(records)):
            if sound := decoder.sound(loose):
                return sound
        present = [record for record in records if record is not None]
        raws = [raw for r in present if isinstance(r, bytes) for raw in _unframed(framing, r)]
        messages: Sequence[Message]
        if not raws:
            messages = [
                m for r in present if isinstance(r, Message) for m in adopt(request.forms, r)
            ]
        elif len(records) == 1:
            messages = [message for raw in raws for message in one(raw)]
        elif (
            any(isinstance(r, Message) for r in present)
            or layers.is_text
            or any(map(_may_be_text, raws))
        ):
            raise ValueError("they are not all of one kind")
        else:
            messages = decoder.records(raws)
        decoder.omissions.nulls += len(records) - len(present)
        return messages

    def one(raw: bytes) -> Sequence[Message]:
        """Items may come from anywhere, so each is text or binary by itself."""
        payload = envelopes.opened(raw, layers.record_codec).payload or b""
        if _may_be_text(payload):
            if payload[:1] == b"{" or choose_records(question, [payload]).layers.is_text:
                return decoder.text(payload)
        return decoder.records([raw])

    question = reading.question_of(request)._replace(messages=[found.form.message.DESCRIPTOR])
    return RecordParser(decoder, parse, cutter)


def _may_be_text(raw: bytes) -> bool:
    return has_names(raw) and encoding_of(raw) is not None


def _unframed(framing: str | None, raw: bytes) -> Iterator[bytes]:
    if framing in (None, "single") or not raw:
        yield raw
        return
    for part in split(str(framing), of_bytes(raw), Style()):
        if isinstance(part, BadRecord):
            raise ValueError(f"{part} (read as {framing})")
        yield from part
