"""Turns what a caller passes into the message that a tool reads."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError, Message

from . import binary, content
from .content import Readable
from .forms import Form, adopt, has_data

_Content = bytes | bytearray | memoryview | str | os.PathLike[str] | Readable
Data = _Content | Message | Iterable[_Content | Message]
"""Bytes, a path, an open file, text or a message; for a stream of records, also many of them."""


class Input(NamedTuple):
    message: type[Message]
    many: bool = False
    """Whether the tool reads a sequence of messages."""
    reader: Callable[[bytes], Any] | None = None
    """A helper that parses the bytes, and raises ValueError if it cannot."""
    inside: Sequence[tuple[type[Message], str]] = ()
    """Other messages that hold the input, each with the field that does."""

    @property
    def forms(self) -> list[Form]:
        return [Form(self.message), *(Form(*container) for container in self.inside)]


def read(input_: Input, data: Data) -> Any:
    """The message, or a list of them. A ValueError names the cause of a failure."""
    try:
        messages = _messages(input_, data)
    except RecursionError:
        raise ValueError(binary.TOO_DEEP) from None
    return messages if input_.many else messages[0]


def _messages(input_: Input, data: object) -> list[Message]:
    if isinstance(data, Message):
        return [adopt(input_.forms, data)]
    raw = content.load(data)
    if raw is not None:
        return _decode(input_, raw)
    if input_.many and isinstance(data, Iterable) and not isinstance(data, Mapping):
        return [message for item in data for message in _item(input_, item)]
    raise ValueError(f"expected bytes, a path or a message, and got {type(data).__name__}")


def _item(input_: Input, item: object) -> list[Message]:
    if type(item) is input_.message:
        return [item]
    # Bytes in an iterable are one record, as a queue delivers it.
    single = isinstance(item, (bytes, bytearray, memoryview)) and not input_.reader
    return _messages(input_._replace(many=False) if single else input_, item)


def _decode(input_: Input, raw: bytes) -> list[Message]:
    if content.is_gzip(raw):
        if messages := _disguised(input_, raw):
            return messages
        raw = content.gunzip(raw)
    if not raw:
        return [] if input_.many else [input_.message()]
    try:
        if content.encoding_of(raw):
            return _disguised(input_, raw) or _from_text(input_, raw)
        return _from_binary(input_, raw)
    except (ValueError, DecodeError) as error:
        if cause := content.what_else(raw):
            raise ValueError(cause) from error
        raise


def _disguised(input_: Input, raw: bytes) -> list[Message] | None:
    """A binary message can start like text or gzip. If every field fits, it is no accident."""
    if not input_.reader:
        with suppress(ValueError):
            return _from_binary(input_, raw, exact=True)
    return None


def _from_binary(input_: Input, raw: bytes, exact: bool = False) -> list[Message]:
    if input_.reader:
        result = input_.reader(raw)
        return list(result) if input_.many else [result]
    if input_.many:
        return binary.parse_stream(input_.forms, raw, exact)
    return [binary.parse(input_.forms, raw, exact)]


def _from_text(input_: Input, raw: bytes) -> list[Message]:
    from . import textual  # Its parsers are slow to import.

    def as_message(strict: bool) -> list[Message]:
        return textual.parse(input_.forms, content.to_utf8(raw), input_.many, strict)

    def as_binary() -> list[Message]:
        return _from_binary(input_, raw)

    content.refuse_pointer(raw)
    if not input_.reader:
        return _first_with_data(lambda: as_message(strict=False), as_binary)
    # A log may pass for text format with unknown fields, so that comes after the reader.
    with suppress(ValueError):
        if has_data(messages := as_message(strict=True)):
            return messages
    return _first_with_data(
        lambda: _from_binary(input_, content.to_utf8(raw)),
        lambda: as_message(strict=False),
        *([] if content.encoding_of(raw) == "utf-8" else [as_binary]),
    )


def _first_with_data(
    preferred: Callable[[], list[Message]], *others: Callable[[], list[Message]]
) -> list[Message]:
    """Unless another way of reading gives data, the preferred one's result or error stands."""

    def from_others() -> list[Message] | None:
        for attempt in others:
            with suppress(Exception):
                if has_data(messages := attempt()):
                    return messages
        return None

    try:
        messages = preferred()
    except Exception:  # A reader of a binary format may fail in any way on text.
        if found := from_others():
            return found
        raise
    return messages if has_data(messages) else from_others() or messages
