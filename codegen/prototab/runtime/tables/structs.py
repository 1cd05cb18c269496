"""Nested cells as plain lists and dicts: a message is a dict with every field that it declares."""

from collections.abc import Callable, Collection
from functools import cache, partial
from operator import itemgetter
from typing import Any, NamedTuple, cast

from google.protobuf.descriptor import FieldDescriptor

from ..descriptors import has_presence, is_closed, is_repeated, is_wrapper, map_entry
from ..values.durations import duration_text, exact_duration
from ..values.fields import ask, decoded_items, unknown_enum
from ..values.float32 import shortened
from ..values.nested import json_text, key_text
from ..values.text import base64, decoded, spelt_if_not_finite
from ..values.times import from_duration, from_timestamp
from .kinds import Kind
from .kinds.base import Convert
from .kinds.text import shows_hex
from .members import fits_a_struct, may_be_null, members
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


class Style(NamedTuple):
    hex_fields: frozenset[str] | None = None
    """The fields that are hex, if the values are for JSON. Bytes, durations, the keys of maps, NaN
    and infinities are then text."""
    lossless: bool = False
    """As the `nested` shape has them: a field with presence is null if it is unset, whatever its
    default; a Duration is a duration, and not seconds; an Any is a struct, and not JSON text."""


def plain_cells(type_: CellType, style: Style, field: str = "") -> Plain:
    """`field` is the bytes field that the cells show, if any."""

    def leaf(type_: Any) -> Plain:
        if not isinstance(type_, str):
            return _message(type_.DESCRIPTOR, style)
        if type_ == "bytes":
            return _bytes(style, field)
        return _for_format(Plain(cast(Kind, type_)), style)

    return _walk(type_, leaf, style.hex_fields is not None)


def plain_scalar(field: Any) -> Plain:
    """One value of a field that holds no messages."""
    return _single(field, Style(), field)


def with_leaves(type_: CellType, kinds: Collection[Kind], change: Convert) -> Convert | None:
    """Changes the values of those kinds in such a cell, and leaves all else."""

    def leaf(type_: Any) -> Plain:
        return Plain(type_, change if type_ in kinds else None)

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
            plain = {name: inner(member) for name, member in fields}
            named = [(name, _or_null(member.convert)) for name, member in plain.items()]
            return Plain(
                StructOf(tuple((name, member.type) for name, member in plain.items())),
                lambda cell: {name: f(cell[name]) for name, f in named},
            )
    return leaf(type_)


def _bytes(style: Style, field: str) -> Plain:
    if style.hex_fields is None:
        return Plain("bytes")
    return Plain("str", bytes.hex if shows_hex(style.hex_fields, field) else base64)


def _for_format(plain: Plain, style: Style) -> Plain:
    if style.hex_fields is None or plain.type not in ("float", "float32", "duration"):
        return plain
    spell: Convert = _or_null(duration_text) if plain.type == "duration" else spelt_if_not_finite
    if (first := plain.convert) is None:
        return Plain(plain.type, spell)
    return Plain(plain.type, lambda value: spell(first(value)))


@cache
def _message(descriptor: Any, style: Style) -> Plain:
    if descriptor.full_name == "google.protobuf.Timestamp":
        return Plain("datetime", from_timestamp)
    if descriptor.full_name == "google.protobuf.Duration":
        exact = _for_format(Plain("duration", exact_duration), style)
        return exact if style.lossless else Plain("float", from_duration)
    if is_wrapper(descriptor):
        return _unwrapped(descriptor.fields[0], style, descriptor.fields[0])
    is_opened = descriptor.full_name == "google.protobuf.Any" and not style.lossless
    if is_opened or not fits_a_struct(descriptor):
        return Plain("str", partial(json_text, hex_fields=style.hex_fields or ()))
    types, readers = [], []
    for name, field in members(descriptor):
        type_, read = _field(field, style)
        types.append((name, type_))
        readers.append((name, read))
    return Plain(StructOf(tuple(types)), lambda cell: {name: f(cell) for name, f in readers})


def _field(field: Any, style: Style) -> tuple[CellType, Convert]:
    """Its type, and how to read it from a message."""
    name = field.name
    if entry := map_entry(field):
        key, value = (plain_scalar(entry[0]), _single(entry[1], style, field))
        spell, convert = _same if style.hex_fields is None else key_text, value.convert or _same
        return MapOf(key.type, value.type), lambda message: {
            spell(key): convert(value) for key, value in _items(message, name, key.type)
        }
    single = _single(field, style, field)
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
    is_nullable = has_presence(field) if style.lossless else may_be_null(field)
    if field.enum_type and is_closed(field.enum_type) and has_presence(field):
        default = None if is_nullable else field.default_value
        return single.type, get_enum
    if is_nullable:
        return single.type, lambda message: convert(get(message)) if is_set(message) else None
    return single.type, lambda message: convert(get(message))


def _single(field: Any, style: Style, named: Any) -> Plain:
    """One value of `field`, which `hex_fields` knows as `named`."""
    if message := field.message_type:
        if is_wrapper(message):
            return _unwrapped(message.fields[0], style, named)
        if message.full_name == "google.protobuf.Timestamp":
            return Plain("datetime", partial(from_timestamp, field=named.name))
        return _message(message, style)
    if field.enum_type:
        names = {value.number: value.name for value in reversed(field.enum_type.values)}
        return Plain("str", lambda number: names.get(number) or str(number))
    if field.type == FieldDescriptor.TYPE_BYTES:
        return _bytes(style, named.full_name)
    return _for_format(_SCALARS[field.cpp_type], style)


def _unwrapped(field: Any, style: Style, named: Any) -> Plain:
    value = _single(field, style, named)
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
