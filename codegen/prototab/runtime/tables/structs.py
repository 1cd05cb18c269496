"""Nested cells as plain lists and dicts: a message is a dict with every field that it declares."""

from collections.abc import Callable
from functools import cache, partial
from operator import itemgetter
from typing import Any, NamedTuple, cast

from google.protobuf.descriptor import FieldDescriptor

from ..descriptors import has_presence, is_repeated, is_wrapper, known_fields, map_entry
from ..values.fields import decoded_items
from ..values.float32 import shortened
from ..values.nested import json_text, key_text
from ..values.text import base64, decoded
from ..values.times import from_duration, from_timestamp
from .kinds import Kind
from .kinds.base import Convert
from .kinds.text import shows_hex
from .shape import CellType, ListOf, MapOf, StructOf, TupleOf


class Plain(NamedTuple):
    type: CellType
    """It holds no message."""
    convert: Convert | None = None
    """None if the values are right as they are."""


_SCALARS = {
    FieldDescriptor.CPPTYPE_BOOL: Plain("bool"),
    FieldDescriptor.CPPTYPE_DOUBLE: Plain("float"),
    FieldDescriptor.CPPTYPE_FLOAT: Plain("float32", shortened),
    FieldDescriptor.CPPTYPE_INT32: Plain("int64"),
    FieldDescriptor.CPPTYPE_INT64: Plain("int64"),
    FieldDescriptor.CPPTYPE_UINT32: Plain("int64"),
    FieldDescriptor.CPPTYPE_UINT64: Plain("uint64"),
    FieldDescriptor.CPPTYPE_STRING: Plain("str", decoded),
}
_Hex = frozenset[str] | None
"""The fields that are hex, if the values are for JSON. Bytes and the keys of maps are then text."""


def plain_cells(type_: CellType, hex_fields: _Hex = None, field: str = "") -> Plain:
    """`field` is the bytes field that the cells show, if any."""

    def leaf(type_: Any) -> Plain:
        if not isinstance(type_, str):
            return _message(type_.DESCRIPTOR, hex_fields)
        return _bytes(hex_fields, field) if type_ == "bytes" else Plain(cast(Kind, type_))

    return _walk(type_, leaf, hex_fields is not None)


def with_hex(type_: CellType) -> Convert | None:
    """Spells the bytes of such a cell in hex, and leaves all else."""

    def leaf(type_: Any) -> Plain:
        return Plain("str", bytes.hex) if type_ == "bytes" else Plain(type_)

    return _walk(type_, leaf, False).convert


def _walk(type_: CellType, leaf: Callable[[Any], Plain], text_keys: bool) -> Plain:
    inner = partial(_walk, leaf=leaf, text_keys=text_keys)
    match type_:
        case ListOf(item_type):
            item = inner(item_type)
            return Plain(ListOf(item.type), item.convert and partial(_each, _or_null(item.convert)))
        case MapOf(key_type, value_type):
            value, spell = inner(value_type), text_keys and key_type != "str"
            convert = partial(_entries, key_text if spell else _same, _or_null(value.convert))
            return Plain(MapOf(key_type, value.type), convert if spell or value.convert else None)
        case TupleOf(item_types):
            items = list(map(inner, item_types))
            converts = [_or_null(item.convert) for item in items]
            return Plain(
                TupleOf(tuple(item.type for item in items)),
                lambda cell: tuple([f(item) for f, item in zip(converts, cell, strict=True)]),
            )
        case StructOf(fields):
            members = {name: inner(member) for name, member in fields}
            named = [(name, _or_null(member.convert)) for name, member in members.items()]
            return Plain(
                StructOf(tuple((name, member.type) for name, member in members.items())),
                lambda cell: {name: f(cell[name]) for name, f in named},
            )
    return leaf(type_)


def _bytes(hex_fields: _Hex, field: str) -> Plain:
    if hex_fields is None:
        return Plain("bytes")
    return Plain("str", bytes.hex if shows_hex(hex_fields, field) else base64)


@cache
def _message(descriptor: Any, hex_fields: _Hex) -> Plain:
    if descriptor.full_name == "google.protobuf.Timestamp":
        return Plain("datetime", from_timestamp)
    if descriptor.full_name == "google.protobuf.Duration":
        return Plain("float", from_duration)
    if is_wrapper(descriptor):
        return _unwrapped(descriptor.fields[0], hex_fields, descriptor.fields[0])
    fields = known_fields(descriptor)
    # Parquet has no struct without fields.
    if not fields or descriptor.full_name == "google.protobuf.Any" or _holds_itself(descriptor):
        return Plain("str", partial(json_text, hex_fields=hex_fields or ()))
    names = [field.name for field in fields]
    types, readers = [], []
    for field in fields:
        name = field.full_name if field.is_extension and names.count(field.name) > 1 else field.name
        type_, read = _field(field, hex_fields)
        types.append((name, type_))
        readers.append((name, read))
    return Plain(StructOf(tuple(types)), lambda cell: {name: f(cell) for name, f in readers})


def _field(field: Any, hex_fields: _Hex) -> tuple[CellType, Convert]:
    """Its type, and how to read it from a message."""
    name = field.name
    if entry := map_entry(field):
        key, value = (_single(entry[0], None, entry[0]), _single(entry[1], hex_fields, field))
        spell, convert = _same if hex_fields is None else key_text, value.convert or _same
        return MapOf(key.type, value.type), lambda message: {
            spell(key): convert(value) for key, value in _items(message, name, key.type)
        }
    single = _single(field, hex_fields, field)
    convert = single.convert or _same

    def get(message: Any) -> Any:
        return message.Extensions[field] if field.is_extension else getattr(message, name)

    def get_if_set(message: Any) -> Any:
        is_set = message.HasExtension(field) if field.is_extension else message.HasField(name)
        return convert(get(message)) if is_set else None

    if is_repeated(field):
        each = partial(_each, single.convert) if single.convert else list
        return ListOf(single.type), lambda message: each(get(message))
    if has_presence(field) and not field.has_default_value:
        return single.type, get_if_set
    return single.type, lambda message: convert(get(message))


def _single(field: Any, hex_fields: _Hex, named: Any) -> Plain:
    """One value of `field`, which `hex_fields` knows as `named`."""
    if message := field.message_type:
        if is_wrapper(message):
            return _unwrapped(message.fields[0], hex_fields, named)
        return _message(message, hex_fields)
    if field.enum_type:
        names = {value.number: value.name for value in reversed(field.enum_type.values)}
        return Plain("str", lambda number: names.get(number) or str(number))
    if field.type == FieldDescriptor.TYPE_BYTES:
        return _bytes(hex_fields, named.full_name)
    return _SCALARS[field.cpp_type]


def _unwrapped(field: Any, hex_fields: _Hex, named: Any) -> Plain:
    value = _single(field, hex_fields, named)
    convert = value.convert or _same
    return Plain(value.type, lambda wrapper: convert(wrapper.value))


def _holds_itself(descriptor: Any) -> bool:
    seen, unvisited = set(), [descriptor]
    while unvisited:
        for field in known_fields(unvisited.pop()):
            if (message := field.message_type) and message.full_name not in seen:
                seen.add(message.full_name)
                unvisited.append(message)
    return descriptor.full_name in seen


def _items(message: Any, field: str, key_type: CellType) -> list[tuple[Any, Any]]:
    items = decoded_items(message, field) if key_type == "str" else getattr(message, field).items()
    return sorted(items, key=itemgetter(0))


def _same(value: object) -> object:
    return value


def _or_null(convert: Convert | None) -> Convert:
    return (lambda value: None if value is None else convert(value)) if convert else _same


def _each(convert: Convert, values: Any) -> list[Any]:
    return list(map(convert, values))


def _entries(spell: Convert, convert: Convert, entries: Any) -> dict[Any, Any]:
    return {spell(key): convert(value) for key, value in entries.items()}
