"""Input that the native engine has checked, and that is parsed only if Python reads it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from google.protobuf.message import Message

HAS_UNKNOWN_FIELD, HAS_FIELD_TWICE = 1, 2
"""The first at any depth; the second among a record's own single fields."""


class Checker(Protocol):
    cut: Callable[[str, bool, bytes, int, int], tuple[bytes, int, int]]
    """Of a framing, whether it has line feeds, and a window with a start and an end: the spans of the
    plain records there, their size in all, and where they end."""

    def inspect(self, records: Sequence[bytes]) -> int | None:
        """What they have, as flags. None unless they parse, and have nothing else to be told of."""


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
