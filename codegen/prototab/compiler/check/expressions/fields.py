"""Reading the fields of messages, records and times."""

import keyword

from google.protobuf.descriptor import Descriptor, FieldDescriptor, OneofDescriptor

from prototab.compiler.check.scope import Scope
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import cells, containers, logic, messages, times
from prototab.compiler.operations.type_rules import Misuse, describe
from prototab.runtime.descriptors import is_repeated
from prototab.runtime.tables.members import may_be_null
from prototab.schemas.diagnostics import nearest, suggest

_STRUCTS = ("google.protobuf.Struct", "google.protobuf.Value")


def attribute(scope: Scope, base: e.Expression, name: str) -> e.Expression:
    """`base.name`, which stays a message if it is a well-known type."""
    match base.type:
        case t.MessageType(descriptor=message):
            return read(scope, base, find_field(message, name))
        case t.RecordType(record, fields):
            names = list(dict(fields))
            if name not in names:
                raise Misuse(f"`{record}` has no field `{name}`", suggest(name, names))
            member = containers.member(base, e.constant(names.index(name)))
            return member if base.type.table else from_helper(member)
        case t.DatetimeType() | t.DateType():
            parts = times.DATE_PARTS if isinstance(base.type, t.DateType) else times.PARTS
            if name not in parts:
                called = f"write `{name}()`" if name in ("date", "weekday") else ""
                what = describe(base.type).strip("`")
                raise Misuse(f"a {what} has no `{name}`", called or suggest(name, parts))
            return parts[name](base)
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
    hint = suggest(name, fields)
    extensions = [field for field in messages.all_fields(message) if field.is_extension]
    if near := nearest(name, [*fields, *(field.name for field in extensions)]):
        for field in extensions:
            if field.name == near and near not in fields:
                hint = f"`{near}` is an extension: write `.Extensions[{field.full_name}]`"
    if name == "Extensions":
        hint = "name one, as in `.Extensions[name]`"
    elif message.full_name in _STRUCTS:
        hint = f'for a member of it, write `["{name}"]`'
    raise Misuse(f"`{message.full_name}` has no field `{name}`", hint)


def from_helper(value: e.Expression) -> e.Expression:
    """What a helper has made, with its times as the language has them."""
    return cells.with_leaves(
        value, lambda v: times.from_helper(v) if isinstance(v.type, t.DatetimeType) else v
    )


def as_container(scope: Scope, value: e.Expression, key: t.Type | None = None) -> e.Expression:
    """A Struct as a map and a ListValue as a list; a Value as the one that the key is for."""
    match value.type:
        case t.MessageType("google.protobuf.Struct"):
            return attribute(scope, value, "fields")
        case t.MessageType("google.protobuf.ListValue"):
            return attribute(scope, value, "values")
        case t.MessageType("google.protobuf.Value") if key:
            member = "struct_value" if isinstance(key, t.StrType) else "list_value"
            return as_container(scope, attribute(scope, value, member))
    return value


def has_field(
    scope: Scope, base: e.Expression, asked: FieldDescriptor | OneofDescriptor
) -> e.Expression:
    return e.Has(t.optional(t.BOOL, base.type.nullable), base, asked, _extension(scope, asked))


def _extension(scope: Scope, field: FieldDescriptor | OneofDescriptor) -> t.Declaration | None:
    if isinstance(field, FieldDescriptor) and field.is_extension:
        return scope.catalog.declaration(field)
    return None


def has(scope: Scope, base: e.Expression, name: str) -> e.Expression:
    message = message_of(base, "has")
    return has_field(scope, base, _oneofs(message).get(name) or find_field(message, name))


def which(_: Scope, base: e.Expression, name: str) -> e.Expression:
    message = message_of(base, "which")
    oneofs = _oneofs(message)
    if name not in oneofs:
        raise Misuse(f"`{message.full_name}` has no oneof `{name}`", suggest(name, oneofs))
    return member_set(base, oneofs[name])


def member_set(base: e.Expression, oneof: OneofDescriptor) -> e.Expression:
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
    elif is_repeated(field):
        stored, type_ = t.ListType(stored), t.ListType(value_type(scope, _item_type(scope, field)))
    else:
        type_, null_if_unset = _item_type(scope, field), _is_null_if_unset(scope, base, field)
    type_ = t.optional(type_, null_if_unset or base.type.nullable)
    invalid_text = any(map(catalog.may_hold_invalid_text, texts))
    extension, as_default = _extension(scope, field), scope.reads_defaults and follows_unset(field)
    return e.Field(type_, base, field, stored, null_if_unset, invalid_text, extension, as_default)


def read_if_set(scope: Scope, base: e.Expression, field: FieldDescriptor) -> e.Expression:
    is_set = logic.truth(has_field(scope, base, field))
    return logic.only_if(is_set, read(scope, e.not_null(base), field))


def follows_unset(field: FieldDescriptor) -> bool:
    """Whether a spec's `unset` decides what it reads as."""
    return may_be_null(field) and not field.message_type


def _is_null_if_unset(scope: Scope, base: e.Expression, field: FieldDescriptor) -> bool:
    if field.message_type:
        return messages.is_value(field.message_type)
    return follows_unset(field) and not (scope.reads_defaults or scope.facts.is_set(base, field))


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
    if field.type == field.TYPE_FLOAT:
        return t.FLOAT32
    return catalog.enum(field.enum_type) if field.enum_type else catalog.stored_type(field)


def message_of(base: e.Expression, function: str) -> Descriptor:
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
