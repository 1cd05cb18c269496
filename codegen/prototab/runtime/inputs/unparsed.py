"""Input that the native engine has checked, and that is parsed only if Python reads it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from google.protobuf.message import Message

from .audit import Findings


class Inspection(NamedTuple):
    findings: Findings
    has_field_twice: bool
    """Among a record's own single fields."""
    starts_unusually: bool
    """Whether a record starts otherwise than with the fields 1 to 3, as a compressed one does."""


class Checker(Protocol):
    cut: Callable[[str, bool, bytes, int, int], tuple[bytes, int, int]]
    """Of a framing, whether it has line feeds, and a window with a start and an end: the spans of the
    plain records there, their size in all, and where they end."""

    size_of: Callable[[Sequence[object]], int | None]
    """Of a list or a tuple: the length of all its items, if they are bytes."""

    def inspect(self, records: Sequence[bytes]) -> Inspection | None:
        """None unless they parse, and have nothing else to be told of."""


class UnparsedMessage(NamedTuple):
    raw: bytes
    parse: Callable[[], Any]


class Unparsed(Sequence[Any]):
    def __init__(self, message: type[Message], records: Sequence[bytes]) -> None:
        self._message, self.records = message, records

    @cached_property
    def _parsed(self) -> list[Message]:
        return list(map(self._message.FromString, self.records))

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Message]:
        return iter(self._parsed)

    def __getitem__(self, index: Any) -> Any:
        return self._parsed[index]


def encoded(messages: Sequence[Message]) -> Sequence[bytes]:
    if isinstance(messages, Unparsed):
        return messages.records
    return [message.SerializePartialToString() for message in messages]
