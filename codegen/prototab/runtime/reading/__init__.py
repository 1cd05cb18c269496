"""Turns what a caller passes into the message that a tool reads."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from google.protobuf.message import Message

from . import batches, binary, content
from .content import Readable
from .forms import Form, adopt, has_data
from .request import FRAMINGS, Data, Feed, Input

__all__ = ["FRAMINGS", "Data", "Feed", "Input", "read"]


def read(input_: Input, data: Data | Feed, in_batches: bool = False) -> Any:
    """The message, or a list of them. A ValueError names the cause of a failure.

    `in_batches` saves memory and costs time. The result is then only good for the tool's loops.
    """
    data = data.data if isinstance(data, Feed) else data
    try:
        messages = _messages(input_ if in_batches else input_._replace(batched=()), data)
    except RecursionError:
        raise ValueError(binary.TOO_DEEP) from None
    return messages if input_.many else messages[0]


def _messages(input_: Input, data: object) -> list[Message]:
    whole = data if isinstance(data, Message) else content.load(data)
    if whole is not None:
        try:
            return _from_whole(input_, whole)
        except ValueError:
            for container, field in input_.inside if input_.many else ():
                with suppress(ValueError):
                    return list(getattr(_from_whole(Input(container), whole)[0], field))
            raise
    if input_.many and isinstance(data, Iterable) and not isinstance(data, Mapping):
        return [message for item in data for message in _item(input_, item)]
    raise ValueError(f"expected bytes, a path or a message, and got {type(data).__name__}")


def _from_whole(input_: Input, whole: Message | bytes) -> list[Message]:
    return [adopt(input_.forms, whole)] if isinstance(whole, Message) else _decode(input_, whole)


def _item(input_: Input, item: object) -> list[Message]:
    if type(item) is input_.message:
        return [item]
    # Bytes in an iterable are one record, as a queue delivers it.
    single = isinstance(item, (bytes, bytearray, memoryview)) and not input_.reader
    return _messages(input_._replace(many=False) if single else input_, item)


def _decode(input_: Input, raw: bytes) -> list[Message]:
    if content.is_gzip(raw):
        # A record of 31 bytes can start like gzip; a message on its own cannot.
        if input_.many and not input_.reader:
            with suppress(ValueError):
                return _from_binary(input_, raw)
        raw = content.gunzip(raw)
    if not raw:
        return [] if input_.many else [input_.message()]
    try:
        if content.encoding_of(raw):
            return _disguised(input_, raw) or _from_text(input_, raw)
        return _from_binary(input_, raw)
    except ValueError as error:
        if cause := content.what_else(raw):
            raise ValueError(cause) from error
        raise


def _disguised(input_: Input, raw: bytes) -> list[Message] | None:
    """A binary message can look like text. If every field fits, it is no accident."""
    if not input_.reader:
        with suppress(ValueError):
            return _from_binary(input_, raw, exact=True)
    return None


def _from_binary(input_: Input, raw: bytes, exact: bool = False) -> list[Message]:
    if input_.reader:
        return _from_reader(input_.reader, raw, input_.many)
    if input_.many:
        return binary.parse_stream(input_.forms[0], raw, exact)
    if input_.batched and len(raw) >= batches.WORTH_IT and not exact:
        if view := batches.parse(input_.forms[0], input_.batched, raw):
            return [view]
    return [binary.parse(input_.forms, raw, exact)]


def _from_reader(reader: Callable[[bytes], Any], raw: bytes, many: bool) -> list[Message]:
    try:
        return list(reader(raw)) if many else [reader(raw)]
    except (ValueError, MemoryError):
        raise
    except Exception as error:  # Bad data can make a reader fail in any way.
        raise ValueError(f"{reader.__name__} cannot read the input: {error!r}") from error


def _from_text(input_: Input, raw: bytes) -> list[Message]:
    from . import textual  # Its parsers are slow to import.

    def as_message(strict: bool) -> list[Message]:
        return textual.parse(input_.forms, content.to_utf8(raw), input_.many, strict)

    def as_binary() -> list[Message]:
        return _from_binary(input_, raw)

    content.refuse_pointer(raw)
    if not input_.reader:
        as_text = partial(as_message, strict=False)
        # A short piece of a binary file may have no byte that gives it away. A lone line feed is
        # the first byte of most messages.
        if not content.starts_like_text(raw) or (raw == b"\n" and not input_.many):
            return _first_with_data(as_binary, as_text)
        return _first_with_data(as_text, as_binary)
    # A log may pass for text format with unknown fields, so that comes after the reader.
    with suppress(ValueError):
        if has_data(messages := as_message(strict=True)):
            return messages
    return _first_with_data(
        lambda: _from_binary(input_, content.to_utf8(raw)),
        lambda: as_message(strict=False),
        *([] if content.encoding_of(raw) == "utf-8" else [as_binary]),
    )


def _first_with_data(*attempts: Callable[[], list[Message]]) -> list[Message]:
    """Unless a later way of reading gives data, the first one's result or error stands."""
    first, *others = attempts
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
