"""What protobuf keeps among a message's unknown fields, though the schema has the field.

That is a number that a closed enum lacks, and a map's entry that has such a number or a third field.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from ..descriptors import class_of, is_closed, is_map, is_repeated, routes
from . import wire
from .request import Request

_VALUE = 2
_MOST_ADDED_TO_AN_ENTRY = 3
"""With more unknown fields, it is another message."""
_routes = lru_cache(maxsize=256)(routes)


def belongs_to(field: Any, unknown: Any) -> bool:
    """Whether an unknown field of that number is one that was set aside, and no other type."""
    if field.enum_type:
        return unknown.wire_type == wire.VARINT and is_closed(field.enum_type)
    return _entry(field, unknown) is not None


def has_map_entries(message: Message) -> bool:
    known = message.DESCRIPTOR.fields_by_number
    return any(
        (field := known.get(unknown.field_number)) and is_map(field)
        for unknown in _unknown_fields(message)
    )


def restore_map_entries(message: Message) -> None:
    """Puts back those that only have a field from a newer schema."""
    for part, field, unknown in list(_set_aside([message], is_map)):
        entry = _entry(field, unknown)
        if entry is not None and not any(_numbers(entry)):
            # Only the entry's own unknown fields must go; its value may need its own.
            data, at, kept = bytes(unknown.data), 0, b""
            while at < len(data):
                tag, end = wire.field_end(data, at)
                kept, at = kept + (data[at:end] if tag >> 3 <= _VALUE else b""), end
            tag_bytes = wire.encoded(field.number << 3 | wire.LENGTH)
            part.MergeFromString(tag_bytes + wire.encoded(len(kept)) + kept)


def may_drop_enum_values(descriptor: Any) -> bool:
    return bool(_routes(descriptor, _drops_values))


def may_have_lost_values(message: type[Message], raw: bytes) -> bool:
    """Finding that a long message has no unknown field is far quicker than walking it."""
    if not may_drop_enum_values(message.DESCRIPTOR):
        return False
    known = message.FromString(raw)
    known.DiscardUnknownFields()
    return len(known.SerializePartialToString()) != len(raw)


def warn_of_enum_values(request: Request, messages: Sequence[Message]) -> None:
    """Of those that a repeated field or a map lost. A single one is read from where it was put."""
    for _, field, unknown in _set_aside(messages, _drops_values):
        if field.enum_type:
            numbers = [unknown.data] if unknown.wire_type == wire.VARINT else []
        else:
            entry = _entry(field, unknown)
            numbers = [] if entry is None else [item.data for item in _numbers(entry)]
        for number in numbers:
            request.warn_of_enum_value(field, (number + 2**31) % 2**32 - 2**31)


def _drops_values(field: Any) -> bool:
    enum = (
        field.message_type.fields_by_number[_VALUE].enum_type if is_map(field) else field.enum_type
    )
    return bool(enum and is_repeated(field) and is_closed(enum))


def _set_aside(
    messages: Sequence[Message], wanted: Callable[[Any], bool]
) -> Iterator[tuple[Message, Any, Any]]:
    """Each unknown field with the number of a wanted one, at any depth, with its message."""
    if not (messages and (ways := _routes(messages[0].DESCRIPTOR, wanted))):
        return
    levels = [(messages[0].DESCRIPTOR, messages)]
    while levels:
        descriptor, parts = levels.pop()
        for field in ways[descriptor]:
            if wanted(field):
                for part in filter(UnknownFieldSet, parts):
                    for unknown in _unknown_fields(part):
                        if unknown.field_number == field.number:
                            yield part, field, unknown
            inner = field.message_type
            if is_map(field):
                inner = inner.fields_by_number[_VALUE].message_type
            if inner in ways and (held := [m for part in parts for m in _held(part, field)]):
                levels.append((inner, held))


def _held(message: Any, field: Any) -> Iterable[Message]:
    value = message.Extensions[field] if field.is_extension else getattr(message, field.name)
    if isinstance(value, Message):
        has = message.HasExtension(field) if field.is_extension else message.HasField(field.name)
        return [value] if has else []
    if callable(value):
        return []  # A field with the name of a method cannot be reached.
    # A proto2 key that is not UTF-8 comes as bytes, and cannot be looked up.
    return [value[key] for key in value if not isinstance(key, bytes)] if is_map(field) else value


def _entry(field: Any, unknown: Any) -> Message | None:
    """The map's entry, if that is what the unknown field holds."""
    if unknown.wire_type != wire.LENGTH or not is_map(field):
        return None
    try:
        entry: Message = class_of(field.message_type).FromString(bytes(unknown.data))
    except (DecodeError, UnicodeDecodeError):
        return None
    value = field.message_type.fields_by_number[_VALUE]
    if len(_unknown_fields(entry)) > _MOST_ADDED_TO_AN_ENTRY:
        return None
    for item in _unknown_fields(entry):
        if item.field_number < _VALUE or (
            item.field_number == _VALUE and not (value.enum_type and belongs_to(value, item))
        ):
            return None
    return entry


def _numbers(entry: Message) -> list[Any]:
    return [item for item in _unknown_fields(entry) if item.field_number == _VALUE]


def _unknown_fields(message: Message) -> Any:
    return UnknownFieldSet(message)
