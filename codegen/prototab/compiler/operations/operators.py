"""Picks the operation that an operator means for its operands' types."""

from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Expression, TypeName, constant
from prototab.compiler.operations import coercions, containers, numbers, times
from prototab.compiler.operations.type_rules import Misuse, describe, integer_bounds, is_number

_SHIFT = TypeName(t.IntType(0, 1024))


def unary(symbol: str, operand: Expression) -> Expression:
    if not (integer_bounds(operand.type) if symbol == "~" else is_number(operand.type)):
        raise Misuse(f"`{symbol}` does not apply to {describe(operand.type)}")
    if symbol == "~":
        return binary("-", constant(-1), operand)
    return numbers.negative(operand) if symbol == "-" else numbers.positive(operand)


def binary(
    symbol: str, left: Expression, right: Expression, right_may_be_zero: bool = True
) -> Expression:
    if not (is_number(left.type) and is_number(right.type)) or symbol == "@":
        return _non_numeric(symbol, left, right)
    if symbol == "**":
        return numbers.power(left, right)
    if symbol in ("/", "//", "%") and right_may_be_zero:
        right = coercions.divisor(right)
    elif symbol in ("<<", ">>"):
        right = coercions.within(right, _SHIFT)
    return coercions.bounded(numbers.ARITHMETIC[symbol](left, right))


def _non_numeric(symbol: str, left: Expression, right: Expression) -> Expression:
    match symbol, left.type, right.type:
        case (
            ("+", t.StrType(), t.StrType())
            | ("+", t.BytesType(), t.BytesType())
            | ("+", t.TupleType(), t.TupleType())
        ):
            return containers.append(left, right)
        case "+", t.ListType(), t.ListType():
            return containers.join_lists(left, right)
        case "*", t.IntType(), t.StrType() | t.ListType():
            return containers.repeat(right, left)
        case "*", t.StrType() | t.ListType(), t.IntType():
            return containers.repeat(left, right)
        case "-", t.DatetimeType(), t.DatetimeType():
            return times.difference(left, right)
        case "+" | "-", t.DatetimeType(), t.IntType() | t.FloatType():
            return times.shift(left, right if symbol == "+" else numbers.negative(right))
        case "+", t.IntType() | t.FloatType(), t.DatetimeType():
            return times.shift(right, left)
    raise numbers.mismatch(symbol, left, right)
