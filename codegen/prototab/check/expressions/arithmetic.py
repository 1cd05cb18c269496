"""Arithmetic. Integer types carry bounds, so that only what can fail gets a guard."""

import operator
from collections.abc import Callable

from prototab.check.expressions import build, collections
from prototab.check.typing_rules import (
    FLOAT_SIZED,
    Misuse,
    common_type,
    describe,
    fits,
    integer_bounds,
    is_number,
)
from prototab.model import code as c
from prototab.model import types as t

SIZE = t.IntType(-(2**20), 2**20)
"""For a width or a count of repeats, which data must not make fill the memory."""
_SHIFT = t.IntType(0, 1024)
_MONOTONE: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": operator.lshift,
    ">>": operator.rshift,
}


def unary(symbol: str, operand: c.Expression) -> c.Expression:
    bounds = integer_bounds(operand.type)
    if not bounds and (symbol == "~" or not is_number(operand.type)):
        raise Misuse(f"`{symbol}` does not apply to {describe(operand.type)}")
    if symbol == "-" and isinstance(operand, c.Constant) and type(operand.value) is int:
        return build.integer(-operand.value)
    if not bounds:
        return c.Unary(t.FLOAT, symbol, operand)
    if symbol == "~":
        return binary("-", build.integer(-1), operand)
    return c.Unary(
        t.IntType(-bounds.high, -bounds.low) if symbol == "-" else bounds, symbol, operand
    )


def binary(
    symbol: str, left: c.Expression, right: c.Expression, right_may_be_zero: bool = True
) -> c.Expression:
    """Neither operand is null."""
    if not (is_number(left.type) and is_number(right.type)):
        return _non_numeric(symbol, left, right)
    if symbol == "**":
        return _power(left, right)
    if symbol in ("/", "//", "%") and right_may_be_zero:
        right = build.truthy(right, "divisor")
    elif symbol in ("<<", ">>"):
        right = build.within(right, _SHIFT)
    return build.passing_null(lambda plain: _numeric(symbol, left, plain), right)


def kept_in_range(value: c.Expression) -> c.Expression:
    if isinstance(value.type, t.IntType) and not fits(value.type, FLOAT_SIZED):
        return build.runtime("arithmetic.bounded", t.optional(FLOAT_SIZED), value)
    return value


def _numeric(symbol: str, left: c.Expression, right: c.Expression) -> c.Expression:
    a, b = integer_bounds(left.type), integer_bounds(right.type)
    if symbol in ("&", "|", "^") and left.type == right.type == t.BOOL:
        return c.Binary(t.BOOL, symbol, left, right)
    if a and b and symbol != "/":
        return kept_in_range(c.Binary(_bounds(symbol, a, b), symbol, left, right))
    if symbol not in ("+", "-", "*", "/", "//", "%"):
        raise _mismatch(symbol, left, right)
    return c.Binary(t.FLOAT, symbol, left, right)


def _bounds(symbol: str, a: t.IntType, b: t.IntType) -> t.IntType:
    if symbol in _MONOTONE:
        corners = [_MONOTONE[symbol](x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
        return t.IntType(min(corners), max(corners))
    if symbol == "%":
        return t.IntType(min(0, b.low + 1), max(0, b.high - 1))
    if symbol == "//":
        largest = max(-a.low, a.high)
        if b.low > 0:
            return t.IntType(min(0, a.low // b.low), max(0, a.high // b.low))
        return t.IntType(0 if a.low >= 0 and b.low >= 0 else -largest, largest)
    limit = 1 << max(abs(bound).bit_length() for bound in (a.low, a.high, b.low, b.high))
    return t.IntType(0 if min(a.low, b.low) >= 0 else -limit, limit - 1)


def _power(base: c.Expression, exponent: c.Expression) -> c.Expression:
    a, b = integer_bounds(base.type), integer_bounds(exponent.type)
    if not (a and b and b.low >= 0):
        return build.runtime("arithmetic.power", t.optional(t.FLOAT), base, exponent)
    largest = max(-a.low, a.high, 1)
    if (largest.bit_length() - 1) * b.high > 512 or b.high > 512:
        return build.runtime("arithmetic.int_power", t.optional(FLOAT_SIZED), base, exponent)
    high = largest**b.high
    if a.low > 0:
        result = t.IntType(a.low**b.low, high)
    else:
        result = t.IntType(0 if a.low == 0 else -high, high)
    raised = c.Binary(result, "**", base, exponent)
    # mypy knows that the result is an int only for a small, literal exponent.
    small = isinstance(exponent, c.Constant) and exponent.type != t.BOOL and b.high <= 25
    return raised if small else build.builtin("int", result, raised)


def _non_numeric(symbol: str, left: c.Expression, right: c.Expression) -> c.Expression:
    match symbol, left.type, right.type:
        case "+", t.StrType(), t.StrType():
            return c.Binary(t.STR, "+", left, right)
        case "+", t.BytesType(), t.BytesType():
            return c.Binary(t.BYTES, "+", left, right)
        case "+", t.TupleType(first), t.TupleType(second):
            return c.Binary(t.TupleType(first + second), "+", left, right)
        case "+", t.ListType(one), t.ListType(other):
            item = common_type([one, other], "the items of joined lists")
            joined = c.ListOf(t.ListType(item), _spread(left) + _spread(right))
            return build.typed(joined, [one, other])
        case "*", t.IntType(), t.StrType() | t.ListType():
            return _non_numeric(symbol, right, left)
        case "*", t.StrType() | t.ListType(), t.IntType():
            listed = isinstance(left.type, t.ListType)
            once = c.ListOf(left.type, _spread(left)) if listed else left
            result = left.type if listed else t.STR
            return build.passing_null(
                lambda count: c.Binary(result, "*", once, count), build.within(right, SIZE)
            )
        case "-", t.DatetimeType(), t.DatetimeType():
            return build.method(c.Binary(t.NEVER, "-", left, right), "total_seconds", t.FLOAT)
        case "+" | "-", t.DatetimeType(), t.IntType() | t.FloatType():
            seconds = right if symbol == "+" else unary("-", right)
            return build.runtime("fields.shifted", t.optional(t.DATETIME), left, seconds)
        case "+", t.IntType() | t.FloatType(), t.DatetimeType():
            return _non_numeric(symbol, right, left)
    raise _mismatch(symbol, left, right)


def _spread(items: c.Expression) -> tuple[c.Expression, ...]:
    inner = items.value if isinstance(items, c.Typed) else items
    if isinstance(inner, c.ListOf):
        return inner.items
    listed = inner if isinstance(inner, c.Comprehension) else collections.iterator(items)
    return (c.Spread(items.type, listed),)


def _mismatch(symbol: str, left: c.Expression, right: c.Expression) -> Misuse:
    with_text = isinstance(left.type, t.StrType) or isinstance(right.type, t.StrType)
    return Misuse(
        f"`{symbol}` does not apply to {describe(left.type)} and {describe(right.type)}",
        "to build text, use `text:` or an f-string" if with_text and symbol in "+%" else "",
    )
