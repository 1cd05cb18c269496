"""What a value becomes in a cell, or in JSON text."""

from collections.abc import Callable, Iterator

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Cost, Expression, Ruling
from prototab.compiler.operations import (
    coercions,
    containers,
    conversions,
    logic,
    singles,
    text,
    times,
)
from prototab.compiler.operations.declaring import operation
from prototab.compiler.operations.messages import has_no_fixed_form
from prototab.compiler.operations.type_rules import Misuse, describe, members
from prototab.runtime.tables.shape import Kind

_KINDS: dict[type[t.Type], Kind] = {
    t.BoolType: "bool",
    t.BytesType: "bytes",
    t.DatetimeType: "datetime",
    t.DateType: "date",
    t.DurationType: "duration",
    **dict.fromkeys((t.StrType, t.EnumType, t.NeverType), "str"),
}


@operation("json", cost=Cost.LINEAR)
def json_text(value: Expression, *hex_fields: Expression) -> Ruling:
    return t.STR


@operation("")
def copy_of(values: Expression) -> Ruling:
    """A list that does not belong to a message."""
    return t.required(values.type)


def inner_types(type_: t.Type) -> Iterator[t.Type]:
    """The type, and all that it is made of, down to messages."""
    yield type_
    match type_:
        case t.ListType(item):
            yield from inner_types(item)
        case t.MapType(key, value):
            yield from (*inner_types(key), *inner_types(value))
        case _:
            for member in members(type_) or ():
                yield from inner_types(member)


def kind_of(type_: t.Type) -> Kind:
    """Of a cell, or of a value inside one."""
    match type_:
        case t.IntType():
            return "uint64" if type_.unsigned else "int64"
        case t.FloatType(single):
            return "float32" if single else "float"
    return _KINDS.get(type(type_), "nested")


def spelt_out(type_: t.Type) -> str:
    match type_:
        case t.ListType(item):
            return f"list[{spelt_out(item)}]"
        case t.MapType(key, value):
            return f"dict[{spelt_out(key)}, {spelt_out(value)}]"
        case t.TupleType(items):
            return f"tuple[{', '.join(map(spelt_out, items))}]"
    return type_.full_name if isinstance(type_, t.MessageType) else kind_of(type_)


def with_leaves(
    value: Expression, change: Callable[[Expression], Expression], copy: bool = False
) -> Expression:
    """Changes each plain value inside. With `copy`, all lists and maps are made anew."""

    def changed(inner: Expression) -> Expression:
        return with_leaves(inner, change, copy)

    match value.type:
        case t.ListType(item_type):
            item = e.Variable("item", item_type)
            if (element := changed(e.ref(item))) == e.ref(item):
                return copy_of(value) if copy else value
            made: Expression
            made = e.Comprehension(t.ListType(element.type), (e.For(item, value),), element)
        case t.MapType(key_type, value_type):
            pair = e.Variable("key", key_type), e.Variable("value", value_type)
            key, element = parts = tuple(changed(e.ref(variable)) for variable in pair)
            if not copy and parts == tuple(map(e.ref, pair)):
                return value
            loop = (e.For(pair, containers.items(value)),)
            made = e.Comprehension(t.MapType(key.type, element.type), loop, element, key)
        case t.TupleType(types):
            written = coercions.written_items(value)
            olds = written or [containers.member(value, e.constant(n)) for n in range(len(types))]
            if (news := list(map(changed, olds))) == list(olds):
                return value
            made = coercions.tuple_of(*news)
        case _:
            return change(value)
    return logic.unless_null(value, made)


def cell(value: Expression, hex_fields: tuple[str, ...]) -> Expression:
    for inner in inner_types(value.type):
        if isinstance(inner, t.RecordType):
            break
        if isinstance(inner, t.MessageType) and has_no_fixed_form(inner.descriptor):
            return as_json(value, hex_fields)
    return plain_cell(value)


def plain_cell(value: Expression) -> Expression:
    """As `cell`, but every message stays one."""
    if any(isinstance(inner, t.RecordType) for inner in inner_types(value.type)):
        hint = "pick one of its fields, or use `json`"
        raise Misuse(f"{describe(value.type)} cannot be a cell", hint)
    return with_leaves(value, _plain_cell, copy=True)


def as_json(value: Expression, hex_fields: tuple[str, ...]) -> Expression:
    has_messages = any(isinstance(inner, t.MessageType) for inner in inner_types(value.type))
    names = map(e.constant, hex_fields if has_messages else ())
    return json_text(with_leaves(value, _plain_json), *names)


def _plain_cell(value: Expression) -> Expression:
    return times.in_utc(value) if isinstance(value.type, t.DatetimeType) else _plain_number(value)


def _plain_json(value: Expression) -> Expression:
    is_hex = isinstance(value.type, t.BytesType) and value.type.hex
    return text.as_text(value) if is_hex else _plain_number(value)


def _plain_number(value: Expression) -> Expression:
    is_mixed = isinstance(value.type, t.FloatType) and value.type.mixed
    return conversions.widen(value) if is_mixed else singles.shorten(value)
