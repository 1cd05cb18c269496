"""Reads the input of a tool whose spec has a `reader`, which shares it with text format and JSON."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from google.protobuf.message import Message

from . import compression, decoding, file_kinds, reading
from .choice import choose_text
from .content import Content, of_bytes
from .forms import has_data
from .request import Request

_Attempt = Callable[[], list[Message]]


def read(request: Request, reader: Callable[[bytes], Any], content: Content) -> list[Message]:
    raw = content.whole()
    if not (codec := compression.codec_of(raw)):
        return _from_plain(request, reader, raw)

    def unpacked() -> list[Message]:
        return _from_plain(request, reader, compression.unpacked(of_bytes(raw), codec).whole())

    # A reader may itself unpack what is not gzip.
    as_it_is = [] if codec == "gzip" else [partial(_call, request, reader, raw)]
    return _first_with_data(unpacked, *as_it_is)


def _from_plain(request: Request, reader: Callable[[bytes], Any], raw: bytes) -> list[Message]:
    def as_message(strict: bool) -> list[Message]:
        choice = choose_text(reading.question_of(request), raw)
        batches = reading.batches(
            request, reading.recognised(request, choice, of_bytes(raw)), strict
        )
        return [message for batch in batches for message in batch.messages]

    if not raw:
        return []
    with file_kinds.naming_what_else(raw):
        if not (encoding := decoding.encoding_of(raw)):
            return _call(request, reader, raw)
        file_kinds.refuse_pointer(raw)
        # A log may pass for text format with unknown fields, so that comes after the reader.
        with suppress(ValueError):
            if has_data(messages := as_message(strict=True)):
                return messages
        return _first_with_data(
            lambda: _call(request, reader, decoding.to_utf8(raw)),
            lambda: as_message(strict=False),
            *([] if encoding == "utf-8" else [partial(_call, request, reader, raw)]),
        )


def _call(request: Request, reader: Callable[[bytes], Any], raw: bytes) -> list[Message]:
    try:
        return list(reader(raw)) if request.input.many else [reader(raw)]
    except (ValueError, MemoryError):
        raise
    except Exception as error:  # Bad data can make a reader fail in any way.
        raise ValueError(f"{reader.__name__} cannot read the input: {error!r}") from error


def _first_with_data(first: _Attempt, *others: _Attempt) -> list[Message]:
    """Unless a later way of reading gives data, the first one's result or error stands."""
    outcome: list[Message] | ValueError
    try:
        if has_data(outcome := first()):
            return outcome
    except ValueError as error:
        outcome = error
    for attempt in others:
        with suppress(ValueError):
            if has_data(found := attempt()):
                return found
    if isinstance(outcome, ValueError):
        raise outcome
    return outcome
