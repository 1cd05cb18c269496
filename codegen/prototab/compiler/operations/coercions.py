"""Fits a value to the place where it is used. What does not fit becomes null."""

from collections.abc import Sequence
from dataclasses import replace

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Cost, Expression, Nulls, Operation, Ruling
from prototab.compiler.operations import type_rules
from prototab.compiler.operations.declaring import giving, operation
from prototab.compiler.operations.type_rules import Misuse, describe
from prototab.schemas.diagnostics import suggest

SIZE = t.IntType(-(2**20), 2**20)
"""For a width or a count of repeats, which data must not make fill the memory."""


@operation("tuple", nulls=Nulls.SEE)
def tuple_of(*items: Expression) -> Ruling:
    return t.TupleType(tuple(item.type for item in items))


@operation("list", nulls=Nulls.SEE)
def list_of(*items: Expression) -> Ruling:
    return t.ListType(type_rules.common_type([item.type for item in items], "the items of a list"))


@operation("dict", nulls=Nulls.SEE, cost=Cost.LINEAR)
def dict_of(*keys_and_values: Expression) -> Ruling:
    """Each key stands before its value."""
    types = [item.type for item in keys_and_values]
    key = type_rules.common_type(types[::2], "the keys of a dict")
    return map_type(key, type_rules.common_type(types[1::2], "the values of a dict"))


def map_type(key: t.Type, value: t.Type) -> t.MapType:
    if key != t.NEVER and not type_rules.is_key(key):
        raise Misuse(f"{describe(key)} cannot be the key of a dict")
    if type_rules.may_hold_null(key):
        raise Misuse("the key of a dict cannot be null", "give it a fallback with `coalesce`")
    return t.MapType(key, value)


def as_value(target: e.Target) -> Expression:
    """What a loop's variables were unpacked from."""
    return tuple_of(*map(as_value, target)) if isinstance(target, tuple) else e.ref(target)


def written_items(value: Expression) -> Sequence[Expression] | None:
    """The items of a list or tuple that is written out."""
    if isinstance(value, e.Apply) and value.operation in (list_of, tuple_of):
        return value.operands
    return None


@operation()
def within(value: Expression, bounds: Expression) -> Ruling:
    """An integer, or null if it is out of bounds."""
    assert isinstance(limit := bounds.type, t.IntType)
    if not isinstance(value.type, t.IntType) or type_rules.fits(value.type, limit):
        return value
    ends = (min(max(end, limit.low), limit.high) for end in (value.type.low, value.type.high))
    return t.IntType(next(ends), next(ends), nullable=True)


@operation()
def bounded(value: Expression) -> Ruling:
    """An integer, or null if no float could hold it."""
    if isinstance(value.type, t.IntType) and not type_rules.fits(
        value.type, type_rules.FLOAT_SIZED
    ):
        return t.optional(type_rules.FLOAT_SIZED)
    return value


from_bool = giving(t.IntType(0, 1), "int")


def _unless_empty(name: str) -> Operation:
    @operation(name)
    def rule(value: Expression) -> Ruling:
        """The value, or null if it is zero or empty."""
        match value:
            case e.Constant(_, constant) if constant:
                return value
            case Expression(t.IntType(low, high)) if low > 0 or high < 0:
                return value
        return t.optional(value.type)

    return rule


divisor, step, separator = map(_unless_empty, ("divisor", "step", "separator"))


def expect(value: Expression, declared: t.Type, what: str) -> Expression:
    """Checks the type, leaving aside whether the value itself may be null."""
    if isinstance(declared, t.EnumType):
        value = enum_literal(value, declared)
    if isinstance(declared, t.IntType) and isinstance(value.type, t.BoolType):
        return from_bool(value)
    if value.type == e.NONE.type and not declared.nullable:
        raise Misuse(f"{what} must be {describe(declared)}, not `None`")
    if not type_rules.is_assignable(value.type, t.optional(declared)):
        alike = describe(value.type) == describe(declared)
        raise Misuse(
            f"{what} must be {describe(declared)}, not "
            + ("one that may hold null" if alike else describe(value.type)),
            "declare the items with `| None`, or use `coalesce`" if alike else "",
        )
    if isinstance(declared, t.IntType):
        return within(value, e.TypeName(t.required(declared)))
    return value


def enum_literal(value: Expression, enum: t.EnumType) -> Expression:
    """Checks text that is written out for an enum. An alias becomes the name that rows show."""
    if isinstance(value, e.Constant) and isinstance(name := value.value, str):
        numbers = dict(enum.values)
        if name not in numbers:
            raise Misuse(f"`{enum.full_name}` has no value `{name}`", suggest(name, numbers))
        first = next(known for known, number in enum.values if number == numbers[name])
        return e.Constant(t.required(enum), first)
    if isinstance(value, e.Apply) and (items := written_items(value)):
        return replace(value, operands=tuple(enum_literal(item, enum) for item in items))
    return value
