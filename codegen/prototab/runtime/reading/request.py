"""What a tool reads, and what its caller asks for."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Literal, NamedTuple, Protocol, get_args

from google.protobuf.message import Message

from .forms import Form

Framing = Literal["varint", "be32", "le32", "grpc", "confluent", "tfrecord", "base64", "single"]
FRAMINGS: tuple[Framing, ...] = get_args(Framing)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | str: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


_Content = bytes | bytearray | memoryview | str | os.PathLike[str] | Readable
Data = _Content | Message | Iterable[_Content | Message] | ArrowStream
"""Bytes, a path, an open file, text or a message; many of them; or an Arrow column of records."""


class Input(NamedTuple):
    message: type[Message]
    many: bool = False
    """Whether the tool reads a sequence of messages."""
    reader: Callable[[bytes], Any] | None = None
    """A helper that parses the bytes, and raises ValueError if it cannot."""
    inside: Sequence[tuple[type[Message], str]] = ()
    """Other messages that hold the input, each with the field that does."""
    batched: Sequence[Sequence[str]] = ()
    """The paths of the repeated fields that the tool only loops over."""
    framing: Framing | None = None
    hex_fields: Collection[str] = ()
    """The names or full names of the bytes fields that are hex in JSON input and in text output."""

    @property
    def forms(self) -> list[Form]:
        """What one message may be. A container of many stands for the whole input instead."""
        return [Form(self.message), *(Form(*pair) for pair in self.inside if not self.many)]


class Feed(NamedTuple):
    """Data, and how to read it."""

    data: Data
    framing: str | None = None
    skip_bad: bool = False
    hex_fields: Collection[str] = ()
    """Beyond those of the tool."""
    warn: Callable[[str], None] | None = None
    """Takes the warnings, in place of `warnings.warn`."""
    progress: Callable[[int, int | None], None] | None = None
    """Is told how many bytes of the file have been read, and its size if that is known."""
