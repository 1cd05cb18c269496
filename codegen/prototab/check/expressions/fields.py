"""Reading the fields of messages, records and times."""

import keyword

from google.protobuf.descriptor import Descriptor, FieldDescriptor, OneofDescriptor

from prototab.check.scope import Scope
from prototab.diagnostics import suggest
from prototab.model import expressions as e
from prototab.model import types as t
from prototab.operations import containers, messages, times
from prototab.operations.type_rules import Misuse, describe


def attribute(scope: Scope, base: e.Expression, name: str) -> e.Expression:
    """`base.name`, which stays a message if it is a well-known type."""
    match base.type:
        case t.MessageType(descriptor=message):
            return read(scope, base, find_field(message, name))
        case t.RecordType(record, fields):
            names = list(dict(fields))
            if name not in names:
                raise Misuse(f"`{record}` has no field `{name}`", suggest(name, names))
            return containers.member(base, e.constant(names.index(name)))
        case t.DatetimeType():
            if name not in times.PARTS:
                raise Misuse(f"a datetime has no `{name}`", suggest(name, times.PARTS))
            return times.PARTS[name](base)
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


def has(base: e.Expression, name: str) -> e.Expression:
    message = _message_of(base, "has")
    asked = _oneofs(message).get(name) or find_field(message, name)
    return e.Has(t.optional(t.BOOL, base.type.nullable), base, asked)


def which(base: e.Expression, name: str) -> e.Expression:
    message = _message_of(base, "which")
    oneofs = _oneofs(message)
    if name not in oneofs:
        raise Misuse(f"`{message.full_name}` has no oneof `{name}`", suggest(name, oneofs))
    oneof = oneofs[name]
    members = tuple((field.name, field.number) for field in oneof.fields)
    return e.Which(t.EnumType(oneof.full_name, members, nullable=True), base, oneof)


def read(scope: Scope, base: e.Expression, field: FieldDescriptor) -> e.Field:
    catalog, entry = scope.catalog, field.message_type
    stored, null_if_unset = catalog.stored_type(field), False
    texts = [field]
    if entry and entry.GetOptions().map_entry:
        texts = key, value = list(entry.fields)
        stored = t.MapType(catalog.stored_type(key), catalog.stored_type(value))
        type_: t.Type = t.MapType(stored.key, value_type(scope, _item_type(scope, value)))
    elif field.is_repeated:
        stored, type_ = t.ListType(stored), t.ListType(value_type(scope, _item_type(scope, field)))
    else:
        type_, null_if_unset = _item_type(scope, field), bool(entry and messages.is_value(entry))
    type_ = t.optional(type_, null_if_unset or base.type.nullable)
    invalid_text = any(map(catalog.may_hold_invalid_text, texts))
    return e.Field(type_, base, field, stored, null_if_unset, invalid_text)


def plain_value(scope: Scope, value: e.Expression) -> e.Expression:
    """A Timestamp, Duration or wrapper as what it stands for; any other value as it is."""
    if not (isinstance(value.type, t.MessageType) and messages.is_value(value.type.descriptor)):
        return value
    match value.type.descriptor.name:
        case "Timestamp":
            return messages.timestamp_value(value)
        case "Duration":
            return messages.duration_value(value)
    return read(scope, value, value.type.descriptor.fields[0])


def value_type(scope: Scope, type_: t.Type) -> t.Type:
    """What expressions see of a type: a Timestamp is a datetime, and so on."""
    return plain_value(scope, e.Expression(type_)).type


def with_plain_items(scope: Scope, values: e.Expression) -> e.Expression:
    """As `plain_value`, for each item of a list."""
    if not isinstance(values.type, t.ListType):
        return values
    item = e.Variable("item", values.type.item)
    element = plain_value(scope, e.ref(item))
    if isinstance(element, e.Ref):
        return values
    return e.Comprehension(t.ListType(element.type), (e.For(item, values),), element)


def _item_type(scope: Scope, field: FieldDescriptor) -> t.Type:
    catalog = scope.catalog
    return catalog.enum(field.enum_type) if field.enum_type else catalog.stored_type(field)


def _message_of(base: e.Expression, function: str) -> Descriptor:
    if not isinstance(base.type, t.MessageType):
        raise Misuse(f"`{function}` asks a message, not {describe(base.type)}")
    return base.type.descriptor


def _oneofs(message: Descriptor) -> dict[str, OneofDescriptor]:
    return {_spelling(oneof.name, message): oneof for oneof in message.oneofs}


def _spelling(name: str, message: Descriptor) -> str:
    while keyword.iskeyword(name):
        name += "_"
        while name in message.fields_by_name:
            name += "_"
    return name
