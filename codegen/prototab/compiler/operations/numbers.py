"""Arithmetic. Integer types carry bounds, so that only what can fail may be null."""

import operator
from collections.abc import Callable

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Expression, Operation, Ruling
from prototab.compiler.operations.coercions import bounded, expect, from_bool
from prototab.compiler.operations.declaring import function, operation, require_number
from prototab.compiler.operations.type_rules import FLOAT_SIZED, Misuse, describe, integer_bounds

_MONOTONE: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": operator.lshift,
    ">>": operator.rshift,
}


@operation("-")
def negative(number: Expression) -> Ruling:
    if isinstance(number, e.Constant) and type(number.value) is int:
        return e.constant(-number.value)
    if isinstance(number, e.Constant) and type(number.value) is float and number.value:
        return e.constant(-number.value)
    bounds = integer_bounds(number.type)
    return t.IntType(-bounds.high, -bounds.low) if bounds else t.FLOAT


@operation("+")
def positive(number: Expression) -> Ruling:
    return integer_bounds(number.type) or t.FLOAT


def _arithmetic(symbol: str) -> Operation:
    @operation(symbol)
    def rule(left: Expression, right: Expression) -> Ruling:
        """A divisor is not zero, and a shift is small."""
        a, b = integer_bounds(left.type), integer_bounds(right.type)
        if symbol in "&|^" and all(isinstance(side.type, t.BoolType) for side in (left, right)):
            return t.BOOL
        if symbol == "/":
            return t.FLOAT
        if a and b:
            return _bounds(symbol, a, b)
        if symbol not in ("+", "-", "*", "//", "%"):
            raise mismatch(symbol, left, right)
        return t.FLOAT

    return rule


ARITHMETIC = {symbol: _arithmetic(symbol) for symbol in "+ - * / // % << >> & | ^".split()}


def mismatch(symbol: str, left: Expression, right: Expression) -> Misuse:
    with_text = isinstance(left.type, t.StrType) or isinstance(right.type, t.StrType)
    return Misuse(
        f"`{symbol}` does not apply to {describe(left.type)} and {describe(right.type)}",
        "to build text, use `text:` or an f-string" if with_text and symbol in "+%" else "",
    )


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


@operation("**")
def power(base: Expression, exponent: Expression) -> Ruling:
    a, b = integer_bounds(base.type), integer_bounds(exponent.type)
    if not (a and b and b.low >= 0):
        return t.optional(t.FLOAT)
    largest = max(-a.low, a.high, 1)
    if (largest.bit_length() - 1) * b.high > 512 or b.high > 512:
        return large_power(base, exponent)
    high = largest**b.high
    return t.IntType(a.low**b.low if a.low > 0 else 0 if a.low == 0 else -high, high)


@operation("**")
def large_power(base: Expression, exponent: Expression) -> Ruling:
    """Of integers, where the result may be too large for a float."""
    return t.optional(FLOAT_SIZED)


@function("abs")
@operation("abs")
def absolute(number: Expression) -> Ruling:
    require_number("abs", number)
    bounds = integer_bounds(number.type)
    return t.IntType(0, max(-bounds.low, bounds.high)) if bounds else t.FLOAT


@function("round")
def _round(number: Expression, ndigits: Expression | None = None) -> Expression:
    require_number("round", number)
    if ndigits is not None:
        digits = expect(ndigits, t.IntType(-400, 400), "the digits of `round`")
        return bounded(round_to(number, digits))
    return nearest(number)


def _to_whole(name: str) -> Operation:
    @operation(name)
    def rule(number: Expression) -> Ruling:
        """Null for NaN and infinities."""
        require_number(name, number)
        if isinstance(number.type, t.BoolType):
            return from_bool(number)
        return number if isinstance(number.type, t.IntType) else t.optional(FLOAT_SIZED)

    return rule


nearest = _to_whole("round")
floor, ceil = (function(name)(_to_whole(name)) for name in ("floor", "ceil"))


def _real(name: str) -> Operation:
    @function(name)
    @operation(name)
    def rule(number: Expression) -> Ruling:
        """Null outside its domain, and for a result that is too large."""
        require_number(name, number)
        return t.optional(t.FLOAT)

    return rule


sqrt, exp = _real("sqrt"), _real("exp")


@function("log")
@operation()
def log(number: Expression, base: Expression = e.OMITTED) -> Ruling:
    require_number("log", number)
    if base != e.OMITTED:
        require_number("log", base)
    return t.optional(t.FLOAT)


@operation("round")
def round_to(number: Expression, digits: Expression) -> Ruling:
    if bounds := integer_bounds(number.type):
        limit = 2 * max(-bounds.low, bounds.high)
        return t.IntType(-limit if bounds.low < 0 else 0, limit)
    if isinstance(digits.type, t.IntType) and digits.type.low >= 0:
        return t.FLOAT
    return t.optional(t.FLOAT)
