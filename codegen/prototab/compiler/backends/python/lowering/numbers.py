"""Arithmetic, and conversions between plain types."""

from dataclasses import replace

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering.registry import (
    by_builtin,
    by_operator,
    by_runtime,
    lowers,
    lowers_by_name,
)
from prototab.compiler.model import types as t
from prototab.compiler.operations import coercions, conversions, numbers, singles

by_operator(*numbers.ARITHMETIC.values(), numbers.negative, numbers.positive)
by_builtin(numbers.absolute, "abs")
by_builtin(coercions.from_bool, "int")
by_runtime(numbers.large_power, "values.arithmetic.int_power")
by_runtime(numbers.nearest, "values.arithmetic.rounded")
by_runtime(numbers.floor, "values.arithmetic.floor")
by_runtime(numbers.ceil, "values.arithmetic.ceil")
by_runtime(numbers.sqrt, "values.arithmetic.sqrt")
by_runtime(numbers.log, "values.arithmetic.log")
by_runtime(numbers.exp, "values.arithmetic.exp")
by_runtime(singles.shorten, "values.float32.shortened")
by_runtime(coercions.bounded, "values.arithmetic.bounded")
by_runtime(conversions.parse_int, "values.text.parse_int")
by_runtime(conversions.parse_float, "values.text.parse_float")


@lowers_by_name(coercions.divisor, coercions.step, coercions.separator)
def _unless_empty(name: str, _: t.Type, value: py.Expression) -> py.Expression:
    first, again = build.share(value, name)
    return build.guard([py.negate(first)], again)


@lowers(conversions.widen)
def _widen(result: t.Type, number: py.Expression) -> py.Expression:
    if isinstance(number, py.Constant) and isinstance(number.value, int | float):
        return py.Constant(result, float(number.value))
    return build.builtin("float", result, number)


@lowers(coercions.within)
def within(result: t.Type, value: py.Expression, bounds: py.Expression) -> py.Expression:
    assert isinstance(value.type, t.IntType) and isinstance(limit := bounds.type, t.IntType)
    first, again = build.share(value)
    failures: list[py.Expression] = []
    if value.type.low < limit.low:
        failures.append(py.Binary(t.BOOL, "<", first, build.integer(limit.low)))
    if value.type.high > limit.high:
        failures.append(
            py.Binary(t.BOOL, ">", again if failures else first, build.integer(limit.high))
        )
    return build.guard(failures, replace(again, type=t.required(result))) if failures else value


@lowers(numbers.power)
def _power(result: t.Type, base: py.Expression, exponent: py.Expression) -> py.Expression:
    if isinstance(result, t.FloatType):
        return build.runtime("values.arithmetic.power", result, base, exponent)
    raised = py.Binary(result, "**", base, exponent)
    # mypy knows that the result is an int only for a small, literal exponent.
    match exponent:
        case py.Constant(t.IntType(_, high)) if high <= 25:
            return raised
    return build.builtin("int", result, raised)


@lowers(numbers.round_to)
def _round_to(result: t.Type, number: py.Expression, digits: py.Expression) -> py.Expression:
    if result.nullable:
        return build.runtime("values.arithmetic.rounded_to", result, number, digits)
    return build.builtin("round", result, number, digits)


@lowers(conversions.truncate)
def _truncate(result: t.Type, number: py.Expression) -> py.Expression:
    if result.nullable:
        return build.runtime("values.arithmetic.truncated", result, number)
    return build.builtin("int", result, number)


@lowers(conversions.enum_number)
def _enum_number(result: t.Type, name: py.Expression) -> py.Expression:
    if isinstance(name, py.Index) and isinstance(name.base, py.EnumNames):
        return name.index
    assert isinstance(name.type, t.EnumType)
    return build.method(py.EnumNames(t.NEVER, name.type), "number", result, name)
