"""Reading the fields of messages, and operations on whole ones."""

import keyword

from google.protobuf.descriptor import FieldDescriptor

from prototab.emit.python import build
from prototab.emit.python import syntax as py
from prototab.emit.python.lowering.containers import lazy
from prototab.emit.python.lowering.registry import LOWERINGS, by_runtime, lowers
from prototab.model import expressions as e
from prototab.model import types as t
from prototab.operations import messages

by_runtime(messages.timestamp_value, "fields.from_timestamp")
by_runtime(messages.duration_value, "fields.from_duration")


def read(node: e.Read, message: py.Expression) -> py.Expression:
    """`message` is not null."""
    match node:
        case e.Which(type_, _, oneof):
            return build.method(message, "WhichOneof", type_, build.text(oneof.name))
        case e.Has(_, _, FieldDescriptor(has_presence=False) as field):
            return build.builtin("bool", t.BOOL, _get(message, field, t.NEVER))
        case e.Has(_, _, asked):
            return build.method(message, "HasField", t.BOOL, build.text(asked.name))
    assert isinstance(node, e.Field)
    if isinstance(node.stored, t.MapType):
        return _read_map(node, message)
    if isinstance(node.stored, t.ListType):
        return _read_list(node, message)
    unset = []
    if node.null_if_unset:
        first, message = build.share(message)
        unset = [py.negate(read(e.Has(t.BOOL, node.message, node.descriptor), first))]
    value = _get(message, node.descriptor, node.stored)
    return build.guard(unset, _converted(value, t.required(node.type), node.invalid_text))


def _get(message: py.Expression, field: FieldDescriptor, type_: t.Type) -> py.Expression:
    assert isinstance(message.type, t.MessageType)
    if any(map(keyword.iskeyword, (field.name, *message.type.path))):
        return py.Typed(type_, build.builtin("getattr", type_, message, build.text(field.name)))
    return py.Attribute(type_, message, field.name)


def _converted(value: py.Expression, wanted: t.Type, invalid_text: bool) -> py.Expression:
    """One item of a field, as expressions see it."""
    match value.type, wanted:
        case _, t.EnumType() as enum:
            return py.Index(enum, py.EnumNames(t.NEVER, enum), value)
        case t.StrType(), _ if invalid_text:
            return build.runtime("text.decoded", t.STR, value)
        case t.MessageType(), t.MessageType():
            return value
        case t.MessageType(_, _, ["Timestamp"]), _:
            return LOWERINGS[messages.timestamp_value](wanted, value)
        case t.MessageType(_, _, ["Duration"]), _:
            return LOWERINGS[messages.duration_value](wanted, value)
        case t.MessageType(), _:
            return py.Attribute(wanted, value, "value")
    return value


def _read_list(node: e.Field, message: py.Expression) -> py.Expression:
    assert isinstance(node.stored, t.ListType) and isinstance(node.type, t.ListType)
    stored, item = _get(message, node.descriptor, node.stored), e.Variable("item", node.stored.item)
    element = _converted(build.ref(item), node.type.item, node.invalid_text)
    if isinstance(element, py.Ref):
        return stored
    clauses = (py.For(item, stored),)
    return py.Converted(t.required(node.type), element, clauses, stored=stored, item=item)


def _read_map(node: e.Field, message: py.Expression) -> py.Expression:
    assert isinstance(node.stored, t.MapType) and isinstance(node.type, t.MapType)
    stored = _get(message, node.descriptor, node.stored)
    key, item = e.Variable("key", node.stored.key), e.Variable("item", node.stored.value)
    element = _converted(build.ref(item), node.type.value, node.invalid_text)
    pairs = t.ListType(t.TupleType((key.type, item.type)))
    entries = build.method(stored, "items", pairs)
    if decodes_keys := node.invalid_text and key.type == t.STR:
        name = build.text(node.descriptor.name)
        entries = build.runtime("fields.decoded_items", pairs, message, name)
    elif isinstance(element, py.Ref):
        return stored
    return py.Converted(
        t.required(node.type),
        element,
        (py.For((key, item), entries),),
        build.ref(key),
        stored=stored,
        item=item,
        decodes_keys=decodes_keys,
    )


def _class_of(message: py.Expression) -> py.Expression:
    assert isinstance(message.type, t.MessageType)
    return py.MessageClass(t.NEVER, message.type)


@lowers(messages.default)
def _default(result: t.Type, message: py.Expression) -> py.Expression:
    return py.Call(result, _class_of(message), ())


@lowers(messages.unpack)
def _unpack(result: t.Type, packed: py.Expression, message: py.Expression) -> py.Expression:
    return build.runtime("fields.unpack", result, packed, _class_of(message))


@lowers(messages.unpack_all)
def _unpack_all(result: t.Type, packed: py.Expression, message: py.Expression) -> py.Expression:
    return lazy(build.runtime("fields.unpack_all", result, packed, _class_of(message)))
