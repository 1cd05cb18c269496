"""What a spread value stands for, without the messages that only wrap it."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from google.protobuf.message import Message

from ...descriptors import class_of, has_presence, is_repeated, known_fields, map_entry, pair_fields
from ...values.fields import decoded_items
from ...values.nested import key_text
from ...values.text import decoded
from ..kinds import Kind
from ..kinds.base import Convert
from ..shape import CellType, ListOf, MapOf, TupleOf
from ..structs import Style, plain_cells, plain_scalar

_TIMES = ("google.protobuf.Timestamp", "google.protobuf.Duration")


def unwrapped(value: Any) -> Any:
    """A plain value, a message that wraps nothing, or a list or a dict by text of such."""
    if isinstance(value, Message):
        return _unwrapper(type(value).DESCRIPTOR)(value)
    if isinstance(value, (list, tuple)):
        return list(map(unwrapped, value))
    if isinstance(value, dict):
        return {key_text(key): unwrapped(item) for key, item in value.items()}
    return value


def declared_kinds(type_: CellType) -> set[Kind]:
    """Those of the plain values that `unwrapped` can find in a cell of this type."""
    match type_:
        case ListOf(item) | MapOf(_, item):
            return declared_kinds(item)
        case TupleOf(items):
            return set().union(*map(declared_kinds, items))
        case type():
            return set(_kinds_below(type_.DESCRIPTOR))
    return {type_} if isinstance(type_, str) else set()


def _wrapped_fields(message: Any) -> list[Any]:
    """Its one field, or the members of the oneof that is all that it has."""
    fields = known_fields(message)
    is_choice = len(message.oneofs) == 1 and len(message.oneofs[0].fields) == len(fields)
    return fields if len(fields) == 1 or is_choice else []


def _kinds_below(message: Any) -> Iterator[Any]:
    for holder in (pending := [message]):
        if holder.full_name in _TIMES:
            yield "float" if holder.name == "Duration" else "datetime"
            continue
        for field in _wrapped_fields(holder):
            if not field.message_type:
                yield plain_scalar(field).type
            elif field.message_type not in pending:
                pending.append(field.message_type)


@cache
def _unwrapper(descriptor: Any) -> Convert:
    if descriptor.full_name in _TIMES:
        return plain_cells(class_of(descriptor), Style()).convert or _same
    fields = _wrapped_fields(descriptor)
    readers = {field.number: _reader(field) for field in fields}
    if not fields:
        return _same
    if not (has_presence(only := fields[0]) or only.is_extension):
        return lambda message: readers[only.number](message, getattr(message, only.name))

    def of_member(message: Any) -> Any:
        for field, value in message.ListFields():
            return readers[field.number](message, value)
        return None

    return of_member


def _reader(field: Any) -> Callable[[Any, Any], Any]:
    """Takes a message, and what it has in the field."""
    if entry := map_entry(field):
        return partial(_of_map, field.name, _item(entry[1]), entry[0].type == field.TYPE_STRING)
    item = _item(field)
    if not is_repeated(field):
        return lambda _, value: item(value)
    if field.message_type and (pair := pair_fields(field.message_type)):
        return partial(_of_pairs, *pair, _reader(pair[1]))
    return lambda _, values: list(values) if item is _same else list(map(item, values))


def _item(field: Any) -> Convert:
    if field.message_type:
        return unwrapped
    if field.enum_type and field.enum_type.full_name == "google.protobuf.NullValue":
        return lambda _: None
    return plain_scalar(field).convert or _same


def _of_map(name: str, item: Convert, has_text_keys: bool, message: Any, entries: Any) -> Any:
    pairs = decoded_items(message, name) if has_text_keys else entries.items()
    return {key_text(key): item(value) for key, value in pairs}


def _of_pairs(key: Any, value: Any, read: Callable[[Any, Any], Any], _: Any, pairs: Any) -> Any:
    """A dict, unless that would lose a value."""
    made = {}
    for pair in pairs:
        is_set = dict(pair.ListFields())
        name = decoded(getattr(pair, key.name))
        if name in made or not is_set.keys() <= {key, value}:
            return list(pairs)
        is_null = has_presence(value) and value not in is_set
        made[name] = None if is_null else read(pair, getattr(pair, value.name))
    return made


def _same(value: object) -> object:
    return value
