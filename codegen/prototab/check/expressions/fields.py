"""Reading the fields of messages, records and datetimes."""

import keyword
from dataclasses import dataclass, replace

from google.protobuf.descriptor import Descriptor, FieldDescriptor, OneofDescriptor

from prototab.check.catalog import Catalog
from prototab.check.expressions import build
from prototab.check.typing_rules import Misuse, describe
from prototab.diagnostics import suggest
from prototab.model import code as c
from prototab.model import types as t

_DATETIME_PARTS = {
    "year": t.IntType(1, 9999),
    "month": t.IntType(1, 12),
    "day": t.IntType(1, 31),
    "hour": t.IntType(0, 23),
    "minute": t.IntType(0, 59),
    "second": t.IntType(0, 59),
    "microsecond": t.IntType(0, 999_999),
}


@dataclass(frozen=True, kw_only=True)
class Converted(c.Comprehension):
    """A repeated field or a map whose items need converting. A look-up converts just one."""

    stored: c.Expression
    item: c.Variable


def attribute(catalog: Catalog, base: c.Expression, name: str) -> c.Expression:
    """`base.name`, as protobuf hands it over if it is a well-known type."""
    match base.type:
        case t.MessageType():
            return _read(catalog, base, find_field(catalog.descriptor(base.type), name))
        case t.RecordType(record, fields):
            if name not in dict(fields):
                raise Misuse(f"`{record}` has no field `{name}`", suggest(name, dict(fields)))
            return c.Attribute(dict(fields)[name], base, name)
        case t.DatetimeType():
            if name == "seconds":
                return build.runtime("fields.epoch_seconds", t.INT64, base)
            if name not in _DATETIME_PARTS:
                hint = suggest(name, [*_DATETIME_PARTS, "seconds"])
                raise Misuse(f"a datetime has no `{name}`", hint)
            return c.Attribute(_DATETIME_PARTS[name], base, name)
    many = isinstance(base.type, t.ListType | t.MapType)
    hint = "loop over it, or pick one item with `[...]`" if many else ""
    raise Misuse(f"{describe(base.type)} has no field `{name}`", hint)


def find_field(message: Descriptor, name: str) -> FieldDescriptor:
    fields: dict[str, FieldDescriptor] = {
        _spelling(field.name, message): field for field in message.fields
    }
    if name in fields:
        return fields[name]
    if name in _oneofs(message):
        raise Misuse(
            f"`{name}` is a oneof",
            "read one of its fields, or ask `which(...)` for the one that is set",
        )
    raise Misuse(f"`{message.full_name}` has no field `{name}`", suggest(name, fields))


def has(catalog: Catalog, base: c.Expression, name: str) -> c.Expression:
    message = _message_of(catalog, base, "has")
    if oneof := _oneofs(message).get(name):
        return build.method(base, "HasField", t.BOOL, build.text(oneof.name))
    field = find_field(message, name)
    if field.has_presence:
        return build.method(base, "HasField", t.BOOL, build.text(field.name))
    return build.builtin("bool", t.BOOL, _get(base, field, t.NEVER))


def which(catalog: Catalog, base: c.Expression, name: str) -> c.Expression:
    message = _message_of(catalog, base, "which")
    oneofs = _oneofs(message)
    if name not in oneofs:
        raise Misuse(f"`{message.full_name}` has no oneof `{name}`", suggest(name, oneofs))
    oneof = oneofs[name]
    members = tuple((field.name, field.number) for field in oneof.fields)
    result = t.EnumType(oneof.full_name, members, nullable=True)
    return build.method(base, "WhichOneof", result, build.text(oneof.name))


def plain_value(catalog: Catalog, value: c.Expression) -> c.Expression:
    """A Timestamp, Duration or wrapper as what it stands for; any other value as it is."""
    if not isinstance(value.type, t.MessageType) or not is_value(catalog.descriptor(value.type)):
        return value
    message = catalog.descriptor(value.type)

    def convert(plain: c.Expression) -> c.Expression:
        if message.name == "Timestamp":
            return build.runtime("fields.from_timestamp", t.optional(t.DATETIME), plain)
        if message.name == "Duration":
            return build.runtime("fields.from_duration", t.FLOAT, plain)
        return _read(catalog, plain, message.fields[0])

    return build.passing_null(convert, value)


def is_value(message: Descriptor) -> bool:
    names = ("timestamp", "duration", "wrappers")
    return message.file.name in (f"google/protobuf/{name}.proto" for name in names)


def unpack(catalog: Catalog, packed: c.Expression, message: t.MessageType) -> c.Expression:
    class_ = c.MessageClass(t.NEVER, message)
    match packed.type:
        case t.MessageType("google.protobuf.Any"):
            return build.runtime("fields.unpack", t.optional(message), packed, class_)
        case t.ListType(t.MessageType("google.protobuf.Any", nullable=False)):
            items = build.runtime("fields.unpack_all", t.ListType(message), packed, class_)
            item = c.Variable("item", message)
            return _list_of(plain_value(catalog, build.ref(item)), item, c.Lazy(items.type, items))
    raise Misuse(f"`unpack` takes an `Any` or a list of them, not {describe(packed.type)}")


def _message_of(catalog: Catalog, base: c.Expression, function: str) -> Descriptor:
    if not isinstance(base.type, t.MessageType):
        raise Misuse(f"`{function}` asks a message, not {describe(base.type)}")
    return catalog.descriptor(base.type)


def _oneofs(message: Descriptor) -> dict[str, OneofDescriptor]:
    return {_spelling(oneof.name, message): oneof for oneof in message.oneofs}


def _spelling(name: str, message: Descriptor) -> str:
    while keyword.iskeyword(name):
        name += "_"
        while name in message.fields_by_name:
            name += "_"
    return name


def _get(base: c.Expression, field: FieldDescriptor, type_: t.Type) -> c.Expression:
    assert isinstance(base.type, t.MessageType)
    if any(map(keyword.iskeyword, (field.name, *base.type.path))):
        return c.Typed(type_, build.builtin("getattr", type_, base, build.text(field.name)))
    return c.Attribute(type_, base, field.name)


def _read(catalog: Catalog, base: c.Expression, field: FieldDescriptor) -> c.Expression:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return _read_map(catalog, base, field)
    stored = catalog.stored_type(field)
    if field.is_repeated:
        item = c.Variable("item", stored)
        element = plain_value(catalog, _convert(catalog, build.ref(item), field))
        return _list_of(element, item, _get(base, field, t.ListType(stored)))
    if field.message_type and is_value(field.message_type):
        first, again = build.share(base)
        unset = c.negate(build.method(first, "HasField", t.BOOL, build.text(field.name)))
        return build.guard([unset], _get(again, field, stored))
    return _convert(catalog, _get(base, field, stored), field)


def _convert(catalog: Catalog, value: c.Expression, field: FieldDescriptor) -> c.Expression:
    if field.enum_type:
        enum = catalog.enum(field.enum_type)
        return c.Index(enum, c.EnumNames(t.NEVER, enum), value)
    if catalog.may_hold_invalid_text(field):
        return build.runtime("text.decoded", t.STR, value)
    return value


def _list_of(element: c.Expression, item: c.Variable, stored: c.Expression) -> c.Expression:
    if element == build.ref(item):
        return stored
    clauses = (c.For(item, stored.iterator if isinstance(stored, c.Lazy) else stored),)
    return Converted(t.ListType(element.type), element, clauses, stored=stored, item=item)


def _read_map(catalog: Catalog, base: c.Expression, field: FieldDescriptor) -> c.Expression:
    assert field.message_type
    key_field, value_field = field.message_type.fields
    key = c.Variable("key", catalog.stored_type(key_field))
    item = c.Variable("item", catalog.stored_type(value_field))
    stored = _get(base, field, t.MapType(key.type, item.type))
    element = plain_value(catalog, _convert(catalog, build.ref(item), value_field))
    entries: c.Expression = build.method(stored, "items", t.NEVER)
    if catalog.may_hold_invalid_text(key_field):
        entries = build.runtime("fields.decoded_items", t.NEVER, base, build.text(field.name))
    elif element == build.ref(item):
        return stored
    pairs = replace(entries, type=t.ListType(t.TupleType((key.type, item.type))))
    clauses = (c.For((key, item), pairs),)
    result = t.MapType(key.type, element.type)
    return Converted(result, element, clauses, build.ref(key), stored=stored, item=item)
