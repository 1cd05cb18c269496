"""What a value becomes in a cell, or in JSON text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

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
from prototab.compiler.operations.type_rules import Misuse, describe, fits, members
from prototab.runtime.tables.shape import Kind

_KINDS: dict[type[t.Type], Kind] = {
    t.BoolType: "bool",
    t.BytesType: "bytes",
    t.DatetimeType: "datetime",
    t.DateType: "date",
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


def kind_of(type_: t.Type, fixed_integers: bool = True) -> Kind:
    """Of a cell, or of a value inside one."""
    match type_:
        case t.IntType() if fixed_integers:
            return "uint64" if type_.unsigned else "int64"
        case t.IntType(low):
            return "uint" if low >= 0 and not fits(type_, t.INT64) else "int"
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


@dataclass(frozen=True)
class Rules:
    """How the spec's format and the project's settings want values to be shown."""

    exact_floats: bool
    """Whether an int in the place of a float becomes one."""
    binary: bool
    """Whether bytes stay bytes."""
    hex_fields: tuple[str, ...]

    def cell(self, value: Expression) -> Expression:
        for inner in inner_types(value.type):
            if isinstance(inner, t.RecordType):
                hint = "pick one of its fields, or use `json`"
                raise Misuse(f"{describe(value.type)} cannot be a cell", hint)
            if isinstance(inner, t.MessageType) and has_no_fixed_form(inner.descriptor):
                return self.json(value)
        return with_leaves(value, self._plain_cell, copy=True)

    def held_type(self, type_: t.Type) -> t.Type:
        """The type of the cell for a value of a fixed form. A 32-bit float stays one."""
        match type_:
            case t.ListType(item):
                return replace(type_, item=self.held_type(item))
            case t.MapType(key, value):
                return replace(type_, key=self.held_type(key), value=self.held_type(value))
            case t.TupleType(items):
                return replace(type_, items=tuple(map(self.held_type, items)))
            case t.BytesType() if not self.binary:
                return t.optional(t.STR, type_.nullable)
        return type_

    def json(self, value: Expression) -> Expression:
        has_messages = any(isinstance(inner, t.MessageType) for inner in inner_types(value.type))
        hex_fields = map(e.constant, self.hex_fields if has_messages else ())
        return json_text(with_leaves(value, self._plain_json), *hex_fields)

    def _plain_json(self, value: Expression) -> Expression:
        match value.type:
            case t.FloatType(single=True):
                return singles.shorten(value)
            case t.FloatType(mixed=True) if self.exact_floats:
                return conversions.widen(value)
            case t.BytesType(hex=True):
                return text.as_text(value)
        return value

    def _plain_cell(self, value: Expression) -> Expression:
        match value.type:
            case t.DatetimeType():
                return times.in_utc(value)
            case t.BytesType():
                return value if self.binary else text.as_text(value)
        return self._plain_json(value)
