"""From one plain type to another."""

from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Apply, Constant, Expression, Ruling, constant
from prototab.compiler.operations import logic
from prototab.compiler.operations.coercions import from_bool
from prototab.compiler.operations.declaring import function, giving, operation, wrong
from prototab.compiler.operations.numbers import ARITHMETIC
from prototab.compiler.operations.type_rules import FLOAT_SIZED, fits, is_number


@function("int")
def to_int(value: Expression) -> Expression:
    match value.type:
        case t.EnumType():
            return enum_number(value)
        case t.StrType():
            return parse_int(value)
        case t.FloatType():
            return truncate(value)
        case t.BoolType():
            return from_bool(value)
        case t.IntType():
            return value
    raise wrong("int", "a number, text or an enum", value.type)


enum_number = giving(t.INT32, "int")
parse_int = giving(t.optional(t.INT), "int")
parse_float = giving(t.optional(t.FLOAT), "float")


@operation("int")
def truncate(value: Expression) -> Ruling:
    """Null for NaN and infinities."""
    match value:
        # An integer divided by one, or by a constant of at least 1, is finite and no larger.
        case Apply(_, applied, [Expression(t.IntType() as top), bottom]) if (
            applied is ARITHMETIC["/"] and fits(top, t.INT) and _is_at_least_one(bottom)
        ):
            limit = 2 * max(-top.low, top.high)
            return t.IntType(-limit, limit)
    return t.optional(FLOAT_SIZED)


def _is_at_least_one(divisor: Expression) -> bool:
    if isinstance(divisor, Constant) and isinstance(divisor.value, float):
        return divisor.value >= 1
    return isinstance(divisor.type, t.IntType)


@function("float")
def to_float(value: Expression) -> Expression:
    if t.required(value.type) == t.STR:
        return parse_float(value)
    if not is_number(value.type):
        raise wrong("float", "a number or text", value.type)
    return widen(value)


@operation("float")
def widen(number: Expression) -> Ruling:
    """As a float of 64 bits."""
    match number:
        case Expression(t.FloatType(single=False, mixed=False) | t.NeverType()):
            return number
        case Constant(_, int(whole)):
            return constant(float(whole))
        case Apply(_, logic.choose, [condition, then, otherwise]):
            return logic.choose(condition, widen(then), widen(otherwise))
        case Apply(_, logic.fallback, [value, otherwise]):
            return logic.fallback(widen(value), widen(otherwise))
    return t.FLOAT


@function("bool")
@operation("bool")
def to_bool(value: Expression) -> Ruling:
    """Unlike a condition, it passes null on."""
    logic.require_truth(t.required(value.type))
    return t.BOOL
