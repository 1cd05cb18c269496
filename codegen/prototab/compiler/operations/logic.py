"""Conditions and choices. A condition is a bool that is never null."""

from functools import reduce

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Expression, Nulls, Operation, Ruling
from prototab.compiler.operations.declaring import function, operation
from prototab.compiler.operations.singles import alike
from prototab.compiler.operations.type_rules import Misuse, common_type, describe


def require_truth(type_: t.Type) -> None:
    if isinstance(type_, t.MessageType) and not type_.nullable:
        hint = "to ask whether a field is set, use `has(...)`"
        raise Misuse(f"{describe(type_)} is always true", hint)


@operation("bool", nulls=Nulls.SEE)
def truth(value: Expression) -> Ruling:
    """Null, zero and what is empty are false."""
    require_truth(value.type)
    if isinstance(value.type, t.MessageType):
        return negation(is_null(value))
    return value if value.type == t.BOOL else t.BOOL


@operation("not", nulls=Nulls.SEE)
def negation(condition: Expression) -> Ruling:
    match condition:
        case e.Constant(_, value):
            return e.constant(not value)
        case e.Apply(_, applied, [inner]) if applied is negation:
            return inner
    return t.BOOL


def _junction(name: str) -> Operation:
    @operation(name, nulls=Nulls.SEE, branches=True)
    def rule(*conditions: Expression) -> Ruling:
        return conditions[0] if len(conditions) == 1 else t.BOOL

    return rule


all_of, any_of = _junction("and"), _junction("or")


@operation("and", nulls=Nulls.SEE, branches=True)
def and_then(left: Expression, right: Expression) -> Ruling:
    """`left` if it is false, and else `right`."""
    return common_type([left.type, right.type], "both sides of `and`")


@operation("or", nulls=Nulls.SEE, branches=True)
def or_else(left: Expression, right: Expression) -> Ruling:
    """`left` if it is true, and else `right`."""
    left, right = alike(left, right)
    return common_type([t.required(left.type), right.type], "both sides of `or`"), [left, right]


@operation("if", nulls=Nulls.SEE, branches=True)
def choose(condition: Expression, then: Expression, otherwise: Expression) -> Ruling:
    sides = alike(then, otherwise)
    both = common_type([side.type for side in sides], "both sides of `if ... else`")
    return both, [condition, *sides]


def only_if(condition: Expression, value: Expression) -> Expression:
    return choose(condition, value, e.NONE)


def unless_null(source: Expression, value: Expression) -> Expression:
    """`value`, or null if `source` is."""
    return only_if(negation(is_null(source)), value) if source.type.nullable else value


@operation("is None", nulls=Nulls.SEE)
def is_null(value: Expression) -> Ruling:
    return t.BOOL if value.type.nullable and value != e.NONE else e.constant(value == e.NONE)


@operation("coalesce", nulls=Nulls.SEE, branches=True)
def fallback(value: Expression, otherwise: Expression) -> Ruling:
    value, otherwise = alike(value, otherwise)
    result = common_type([t.required(value.type), otherwise.type], "the arguments of `coalesce`")
    if value.type == t.NULL:
        return otherwise
    return (result, [value, otherwise]) if value.type.nullable else value


@function("coalesce")
def coalesce(*values: Expression) -> Expression:
    return reduce(lambda later, value: fallback(value, later), reversed(values))
