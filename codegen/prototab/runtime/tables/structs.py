"""Nested cells as plain lists and dicts: a message is a dict with every field that it declares."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from operator import itemgetter
from typing import Any, NamedTuple, cast

from google.protobuf.descriptor import FieldDescriptor

from ..descriptors import has_presence, is_closed, is_repeated, is_wrapper, known_fields, map_entry
from ..values.fields import ask, decoded_items, unknown_enum
from ..values.float32 import shortened
from ..values.nested import json_text, key_text
from ..values.text import base64, decoded, spelt_if_not_finite
from ..values.times import from_duration, from_timestamp
from .kinds import Kind
from .kinds.base import Convert
from .kinds.text import shows_hex
from .members import MOST_LEAVES, distinct_ids, holds_itself, leaf_count, may_be_null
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
"""The fields that are hex, if the values are for JSON. Bytes, the keys of maps, NaN and infinities
are then text."""


def plain_cells(type_: CellType, hex_fields: _Hex = None, field: str = "") -> Plain:
    """`field` is the bytes field that the cells show, if any."""

    def leaf(type_: Any) -> Plain:
        if not isinstance(type_, str):
            return _message(type_.DESCRIPTOR, hex_fields)
        if type_ == "bytes":
            return _bytes(hex_fields, field)
        return _for_format(Plain(cast(Kind, type_)), hex_fields)

    return _walk(type_, leaf, hex_fields is not None)


def with_leaves(type_: CellType, kind: Kind, change: Convert) -> Convert | None:
    """Changes the values of that kind in such a cell, and leaves all else."""

    def leaf(type_: Any) -> Plain:
        return Plain(type_, change if type_ == kind else None)

    return _walk(type_, leaf, False).convert


def _walk(type_: CellType, leaf: Callable[[Any], Plain], text_keys: bool) -> Plain:
    inner = partial(_walk, leaf=leaf, text_keys=text_keys)
    match type_:
        case ListOf(item_type):
            item = inner(item_type)
            return Plain(ListOf(item.type), item.convert and partial(_each, _or_null(item.convert)))
        case MapOf(key_type, value_type):
            value = inner(value_type)
            spell = key_text if text_keys and key_type != "str" else inner(key_type).convert
            convert = partial(_entries, spell or _same, _or_null(value.convert))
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


def _for_format(plain: Plain, hex_fields: _Hex) -> Plain:
    if hex_fields is None or plain.type not in ("float", "float32"):
        return plain
    if (first := plain.convert) is None:
        return Plain(plain.type, spelt_if_not_finite)
    return Plain(plain.type, lambda number: spelt_if_not_finite(first(number)))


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
    is_open = not fields or descriptor.full_name == "google.protobuf.Any"
    if is_open or holds_itself(descriptor) or leaf_count(descriptor) > MOST_LEAVES:
        return Plain("str", partial(json_text, hex_fields=hex_fields or ()))
    counts = Counter(field.name for field in fields)
    names = [f.full_name if f.is_extension and counts[f.name] > 1 else f.name for f in fields]
    ids = distinct_ids([(name, field.number) for name, field in zip(names, fields, strict=True)])
    types, readers = [], []
    for name, field in zip(ids, fields, strict=True):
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

    def is_set(message: Any) -> Any:
        if field.is_extension:
            return type(message).HasExtension(message, field)
        return ask(message, "HasField", name) if hides_method else message.HasField(name)

    def get_enum(message: Any) -> Any:
        number = get(message) if is_set(message) else unknown_enum(message, field.number, default)
        return None if number is None else convert(number)

    if is_repeated(field):
        each = partial(_each, single.convert) if single.convert else list
        return ListOf(single.type), lambda message: each(get(message))
    hides_method = "HasField" in field.containing_type.fields_by_name
    if field.enum_type and is_closed(field.enum_type) and has_presence(field):
        default = None if may_be_null(field) else field.default_value
        return single.type, get_enum
    if may_be_null(field):
        return single.type, lambda message: convert(get(message)) if is_set(message) else None
    return single.type, lambda message: convert(get(message))


def _single(field: Any, hex_fields: _Hex, named: Any) -> Plain:
    """One value of `field`, which `hex_fields` knows as `named`."""
    if message := field.message_type:
        if is_wrapper(message):
            return _unwrapped(message.fields[0], hex_fields, named)
        if message.full_name == "google.protobuf.Timestamp":
            return Plain("datetime", partial(from_timestamp, field=named.name))
        return _message(message, hex_fields)
    if field.enum_type:
        names = {value.number: value.name for value in reversed(field.enum_type.values)}
        return Plain("str", lambda number: names.get(number) or str(number))
    if field.type == FieldDescriptor.TYPE_BYTES:
        return _bytes(hex_fields, named.full_name)
    return _for_format(_SCALARS[field.cpp_type], hex_fields)


def _unwrapped(field: Any, hex_fields: _Hex, named: Any) -> Plain:
    value = _single(field, hex_fields, named)
    convert = value.convert or _same
    return Plain(value.type, lambda wrapper: convert(wrapper.value))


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
