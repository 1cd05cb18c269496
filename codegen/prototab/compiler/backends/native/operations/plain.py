"""Numbers, conditions, comparisons and enums."""

from functools import partial

from prototab.compiler.backends.native import fields
from prototab.compiler.backends.native.operations import registry
from prototab.compiler.backends.native.operations.registry import translates
from prototab.compiler.backends.native.scope import Scope, unless_null
from prototab.compiler.backends.native.terms import Term, Unsupported, literal
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import (
    aggregates,
    cells,
    coercions,
    comparisons,
    conversions,
    logic,
    messages,
    numbers,
    planned,
    singles,
)

registry.directly(
    {
        **{operation: symbol for symbol, operation in numbers.ARITHMETIC.items()},
        numbers.large_power: "**",
        numbers.negative: "negate",
        numbers.absolute: "abs",
        numbers.nearest: "round",
        numbers.floor: "floor",
        numbers.ceil: "ceil",
        numbers.sqrt: "sqrt",
        singles.shorten: "single",
        coercions.from_bool: "int",
        conversions.truncate: "int",
        conversions.widen: "float",
        logic.truth: "true?",
        logic.negation: "not",
        logic.all_of: "and",
        logic.any_of: "or",
        logic.and_then: "and",
        logic.or_else: "or",
        logic.choose: "if",
        logic.fallback: "coalesce",
    }
)
for _word, _operation in {**comparisons.ORDERINGS, "==": comparisons.equal}.items():
    translates(_operation)(partial(registry.of_plain_values, _word))


@translates(coercions.bounded, coercions.divisor, planned.known_as, cells.copy_of)
def _unchanged(scope: Scope, _: e.Apply, value: e.Expression, *__: e.Expression) -> Term:
    """No integer of the engine is too large for a float, and it divides by zero to null."""
    return scope.term(value)


@translates(numbers.round_to)
def _round_to(scope: Scope, _: e.Apply, number: e.Expression, digits: e.Expression) -> Term:
    if not (isinstance(digits.type, t.IntType) and digits.type.low >= 0):
        raise Unsupported("uses `round` with digits that may be negative")
    return ("round-to", scope.term(number), scope.term(digits))


@translates(messages.enum_name)
def _enum_name(scope: Scope, _: e.Apply, number: e.Expression, enum: e.Expression) -> Term:
    assert isinstance(type_ := enum.type, t.EnumType)
    return scope.naming([scope.term(number)], lambda name: fields.enum_name(scope, name, type_))


@translates(numbers.positive)
def _positive(scope: Scope, _: e.Apply, number: e.Expression) -> Term:
    return ("*", scope.term(number), "1")


@translates(numbers.power)
def _power(scope: Scope, node: e.Apply, base: e.Expression, exponent: e.Expression) -> Term:
    if not isinstance(node.type, t.IntType):
        if (
            isinstance(base, e.Constant)
            and base.value == 2
            and isinstance(exponent.type, t.IntType)
        ):
            return ("two-to", scope.term(exponent))
        raise Unsupported("uses `**` where the result may be a float")
    return ("**", scope.term(base), scope.term(exponent))


@translates(coercions.within)
def _within(scope: Scope, _: e.Apply, value: e.Expression, bounds: e.Expression) -> Term:
    assert isinstance(limit := bounds.type, t.IntType)
    if limit.low <= t.INT64.low and limit.high >= t.UINT64.high:
        return scope.term(value)
    low, high = literal(max(limit.low, t.INT64.low)), literal(min(limit.high, t.UINT64.high))
    return scope.naming(
        [scope.term(value)], lambda n: ("if", ("and", (">=", n, low), ("<=", n, high)), n, "null")
    )


@translates(conversions.enum_number)
def _enum_number(scope: Scope, _: e.Apply, name: e.Expression) -> Term:
    assert isinstance(enum := name.type, t.EnumType)
    match term := scope.term(name):
        case ("get", _, number, ("str", again)) if number is again:
            return number
    known = fields.table(scope, f"{enum.full_name}.numbers", dict(enum.values))
    return scope.naming([term], lambda n: unless_null(n, ("get", known, n, ("decline",))))


@translates(conversions.to_bool)
def _to_bool(scope: Scope, _: e.Apply, value: e.Expression) -> Term:
    return registry.passing_null(scope, [value], lambda plain: ("true?", plain))


@translates(logic.is_null)
def _is_null(scope: Scope, _: e.Apply, value: e.Expression) -> Term:
    return ("not", ("present?", scope.term(value)))


@translates(aggregates.lesser, aggregates.greater)
def _extreme(scope: Scope, node: e.Apply, *values: e.Expression) -> Term:
    return (node.operation.name, registry.of_plain_values("list", scope, node, *values))


@translates(messages.default)
def _default(_: Scope, node: e.Apply, *__: object) -> Term:
    assert isinstance(node.type, t.MessageType)
    return ("empty", node.type.descriptor.full_name)
