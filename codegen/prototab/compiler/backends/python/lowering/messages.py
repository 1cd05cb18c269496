"""Reading the fields of messages, and operations on whole ones."""

import keyword
from dataclasses import replace

from google.protobuf.descriptor import EnumDescriptor, FieldDescriptor

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering.containers import lazy
from prototab.compiler.backends.python.lowering.registry import LOWERINGS, by_runtime, lowers
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import messages

by_runtime(messages.unpack, "values.fields.unpack")
by_runtime(messages.exact_duration, "values.durations.exact_duration")
by_runtime(messages.duration_value, "values.times.from_duration")


def read(node: e.Read, message: py.Expression) -> py.Expression:
    """`message` is not null."""
    match node:
        case e.Which(type_, _, oneof):
            return _ask(message, "WhichOneof", type_, oneof.name)
        case e.Has(_, _, FieldDescriptor(has_presence=False)):
            return build.builtin("bool", t.BOOL, _get(node, message, t.NEVER))
        case e.Has(_, _, FieldDescriptor(enum_type=EnumDescriptor(is_closed=True)) as field):
            first, again = build.share(message)
            unknown = py.negate(build.is_null(_unknown_enum(again, field, build.NONE)))
            return py.Binary(t.BOOL, "or", _is_set(node, first), unknown)
        case e.Has():
            return _is_set(node, message)
    assert isinstance(node, e.Field)
    if isinstance(node.stored, t.MapType):
        return _read_map(node, message)
    if isinstance(node.stored, t.ListType):
        return _read_list(node, message)
    wanted = t.required(node.type)
    return build.passing_null(
        lambda plain: _converted(plain, wanted, node.invalid_text), _read_one(node, message)
    )


def _read_one(node: e.Field, message: py.Expression) -> py.Expression:
    field = node.descriptor
    is_closed = bool(field.enum_type and field.enum_type.is_closed)
    if not (node.null_if_unset or is_closed):
        return _get(node, message, node.stored)
    first, again = build.share(message)
    is_set, value = _is_set(node, first), _get(node, again, node.stored)
    if not is_closed:
        return build.guard([py.negate(is_set)], value)
    unset = build.NONE if node.null_if_unset else build.integer(field.default_value)
    number = t.optional(node.stored, node.null_if_unset)
    return py.Conditional(number, is_set, value, _unknown_enum(again, field, unset))


def _unknown_enum(
    message: py.Expression, field: FieldDescriptor, otherwise: py.Expression
) -> py.Expression:
    result, number = t.optional(t.INT32, otherwise.type.nullable), build.integer(field.number)
    return build.runtime("values.fields.unknown_enum", result, message, number, otherwise)


def _is_set(node: e.Field | e.Has, message: py.Expression) -> py.Expression:
    if node.extension:
        handle = py.Declared(t.NEVER, node.extension)
        return build.runtime("values.fields.has_extension", t.BOOL, message, handle)
    return _ask(message, "HasField", t.BOOL, node.descriptor.name)


def _ask(message: py.Expression, method: str, result: t.Type, name: str) -> py.Expression:
    assert isinstance(message.type, t.MessageType)
    if method not in message.type.descriptor.fields_by_name:
        return build.method(message, method, result, build.text(name))
    answer = build.runtime(
        "values.fields.ask", result, message, build.text(method), build.text(name)
    )
    return py.Typed(result, answer)


def _get(node: e.Field | e.Has, message: py.Expression, type_: t.Type) -> py.Expression:
    assert isinstance(message.type, t.MessageType)
    name = node.descriptor.name
    if node.extension:
        handle = py.Declared(t.NEVER, node.extension)
        found = build.runtime("values.fields.extension", type_, message, handle)
    elif any(map(keyword.iskeyword, (name, *message.type.path))):
        found = build.builtin("getattr", type_, message, build.text(name))
    else:
        return py.Attribute(type_, message, name)
    return found if type_ == t.NEVER else py.Typed(type_, found)


def _converted(value: py.Expression, wanted: t.Type, invalid_text: bool) -> py.Expression:
    """One item of a field, as expressions see it."""
    match value.type, wanted:
        case _, t.EnumType() as enum:
            return py.Index(enum, py.EnumNames(t.NEVER, enum), value)
        case t.StrType(), _ if invalid_text:
            return build.runtime("values.text.decoded", t.STR, value)
        case t.MessageType(), t.MessageType():
            return value
        case t.MessageType(_, _, ["Timestamp"]), _:
            return LOWERINGS[messages.timestamp_value](wanted, value)
        case t.MessageType(_, _, ["Duration"]), _:
            return LOWERINGS[messages.duration_value](wanted, value)
        case t.MessageType(), _:
            return py.Attribute(wanted, value, "value")
    return replace(value, type=wanted)


def _read_list(node: e.Field, message: py.Expression) -> py.Expression:
    assert isinstance(node.stored, t.ListType) and isinstance(node.type, t.ListType)
    stored, item = _get(node, message, node.stored), e.Variable("item", node.stored.item)
    element = _converted(build.ref(item), node.type.item, node.invalid_text)
    if isinstance(element, py.Ref):
        return replace(stored, type=t.required(node.type))
    clauses = (py.For(item, stored),)
    return py.Converted(t.required(node.type), element, clauses, stored=stored, item=item)


def _read_map(node: e.Field, message: py.Expression) -> py.Expression:
    assert isinstance(node.stored, t.MapType) and isinstance(node.type, t.MapType)
    stored = _get(node, message, node.stored)
    key, item = e.Variable("key", node.stored.key), e.Variable("item", node.stored.value)
    element = _converted(build.ref(item), node.type.value, node.invalid_text)
    pairs = t.ListType(t.TupleType((key.type, item.type)))
    entries = build.method(stored, "items", pairs)
    if decodes_keys := node.invalid_text and key.type == t.STR:
        name = build.text(node.descriptor.name)
        entries = build.runtime("values.fields.decoded_items", pairs, message, name)
    elif isinstance(element, py.Ref):
        return replace(stored, type=t.required(node.type))
    return py.Converted(
        t.required(node.type),
        element,
        (py.For((key, item), entries),),
        build.ref(key),
        stored=stored,
        item=item,
        decodes_keys=decodes_keys,
    )


@lowers(messages.timestamp_value)
def _timestamp_value(result: t.Type, message: py.Expression) -> py.Expression:
    """A warning names the field, where the time is read straight from one."""
    field = [build.text(message.name)] if isinstance(message, py.Attribute) else []
    return build.runtime("values.times.from_timestamp", result, message, *field)


@lowers(messages.default)
def _default(result: t.Type, message: py.Expression) -> py.Expression:
    return py.Call(result, message, ())


@lowers(messages.unpack_all)
def _unpack_all(result: t.Type, packed: py.Expression, message: py.Expression) -> py.Expression:
    return lazy(build.runtime("values.fields.unpack_all", result, packed, message))


@lowers(messages.descendants)
def _descendants(result: t.Type, root: py.Expression, message: py.Expression) -> py.Expression:
    return lazy(build.runtime("values.descendants.descendants", result, root, message))


@lowers(messages.enum_name)
def _enum_name(result: t.Type, number: py.Expression, _: py.Expression) -> py.Expression:
    return _converted(number, result, invalid_text=False)
