"""Turns the values of message fields into those that specs work with."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol, TypeVar

from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from .text import decoded

_M = TypeVar("_M", bound=Message)
_T = TypeVar("_T")
_VARINT = 0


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


def extension(message: Any, handle: object) -> Any:
    """Untyped, as the stubs of installed schemas are seldom good enough for it."""
    return message.Extensions[handle]


def has_extension(message: Any, handle: object) -> bool:
    return bool(message.HasExtension(handle))


def ask(message: Message, method: str, name: str) -> Any:
    """Calls a method that a field of the same name hides."""
    found = (vars(class_).get(method) for class_ in type(message).__mro__)
    return next(filter(callable, found))(message, name)


def unknown_enum(message: Message, number: int, otherwise: _T) -> int | _T:
    """A value that a closed enum lacks leaves its field unset, and is kept among the unknown."""
    found: int | _T = otherwise
    unknown_fields: Any = UnknownFieldSet(message)
    for unknown in unknown_fields:
        if unknown.field_number == number and unknown.wire_type == _VARINT:
            found = (unknown.data + 2**31) % 2**32 - 2**31
    return found


def decoded_items(message: Message, field: str) -> list[tuple[str, Any]]:
    """The entries of a proto2 map, whose keys may be invalid UTF-8."""
    entries = getattr(message, field)
    if all(isinstance(key, str) for key in entries):
        return [(key, entries[key]) for key in entries]
    # protobuf lists such a key but cannot look it up, so the entries are read from the wire.
    from google.protobuf.empty_pb2 import Empty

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
