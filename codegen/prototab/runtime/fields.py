"""Turns the values of message fields into those that specs work with."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta, timezone
from typing import Any, Protocol, TypeVar

from google.protobuf.message import DecodeError, Message

from .text import decoded

_M = TypeVar("_M", bound=Message)
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


class _Time(Protocol):
    seconds: int
    nanos: int


class _Packed(Protocol):
    type_url: str
    value: bytes


class EnumNames(dict[int, str]):
    """A number that the schema lacks shows as its digits."""

    def __missing__(self, number: int) -> str:
        return str(number)

    def number(self, name: str) -> int:
        for number, known in self.items():
            if known == name:
                return number
        return int(name)


def timestamp(seconds: float, microseconds: int = 0) -> datetime | None:
    return shifted(_EPOCH, seconds, microseconds)


def shifted(moment: datetime, seconds: float, microseconds: int = 0) -> datetime | None:
    try:
        return moment + timedelta(0, seconds, microseconds)
    except (ValueError, OverflowError):
        return None


def epoch_seconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(seconds=1)


def from_timestamp(time: _Time) -> datetime | None:
    return shifted(_EPOCH, time.seconds, time.nanos // 1000)


def from_duration(time: _Time) -> float:
    return (time.seconds * 1_000_000_000 + time.nanos) / 1_000_000_000


def decoded_items(message: Message, field: str) -> list[tuple[str, Any]]:
    """The entries of a proto2 map, whose keys may be invalid UTF-8."""
    entries = getattr(message, field)
    if all(isinstance(key, str) for key in entries):
        return [(key, entries[key]) for key in entries]
    # protobuf lists such a key but cannot look it up, so the entries are read from the wire.
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.unknown_fields import UnknownFieldSet

    number = message.DESCRIPTOR.fields_by_name[field].number
    wire: Any = UnknownFieldSet(Empty.FromString(message.SerializePartialToString()))
    read = entries.GetEntryClass().FromString
    pairs = [read(item.data) for item in wire if item.field_number == number]
    return [(decoded(pair.key), pair.value) for pair in pairs]


def unpack(packed: _Packed, class_: type[_M]) -> _M | None:
    if not packed.type_url and not packed.value:
        return class_()
    return next(unpack_all([packed], class_), None)


def unpack_all(items: Iterable[_Packed], class_: type[_M]) -> Iterator[_M]:
    name = class_.DESCRIPTOR.full_name
    usual, parse = f"type.googleapis.com/{name}", class_.FromString
    try:
        for packed in items:
            url = packed.type_url
            if url == usual or url.rpartition("/")[2] == name:
                yield parse(packed.value)
    except (DecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"an Any holds a corrupt {name}: {error}") from error
