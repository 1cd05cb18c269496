"""Conditions and choices."""

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering.containers import stored
from prototab.compiler.backends.python.lowering.registry import by_operator, lowers, lowers_by_name
from prototab.compiler.model import types as t
from prototab.compiler.operations import conversions, logic

_CONDITIONS = (t.BOOL, t.NEVER)
"""The types of `and` and `or` where their sides are conditions already."""

by_operator(logic.or_else)


def condition(value: py.Expression) -> py.Expression:
    """The value as a Python condition, in which null is false."""
    match value:
        case py.Truth(_, inner):
            return inner
        case py.Conditional(_, failed, py.Constant(_, None), plain):
            return build.joined("and", [py.negate(failed), condition(plain)])
        case py.Binary(type_, "and" | "or" as operator, left, right) if type_ not in _CONDITIONS:
            return build.joined(operator, [condition(left), condition(right)])
    return stored(value)


def _as_bool(test: py.Expression) -> py.Expression:
    return test if test.type == t.BOOL else py.Truth(t.BOOL, test)


@lowers(logic.truth, conversions.to_bool)
def _truth(_: t.Type, value: py.Expression) -> py.Expression:
    if isinstance(value.type, t.MessageType):
        return build.boolean(True)
    return _as_bool(condition(value))


@lowers(logic.negation)
def _negation(_: t.Type, test: py.Expression) -> py.Expression:
    return _as_bool(py.negate(condition(test)))


@lowers_by_name(logic.all_of, logic.any_of)
def _junction(word: str, _: t.Type, *tests: py.Expression) -> py.Expression:
    return _as_bool(build.joined(word, list(map(condition, tests))))


@lowers(logic.and_then)
def _and_then(result: t.Type, left: py.Expression, right: py.Expression) -> py.Expression:
    match left:
        case py.Conditional(_, failed, py.Constant(_, None), plain):
            # The right side relies on what the guard shows, and mypy sees that only from inside.
            inner = t.optional(t.required(result), plain.type.nullable or right.type.nullable)
            return build.guard([failed], _and_then(inner, plain, right))
    return py.Binary(result, "and", left, right)


@lowers(logic.choose)
def _choose(
    result: t.Type, test: py.Expression, then: py.Expression, otherwise: py.Expression
) -> py.Expression:
    if isinstance(test := condition(test), py.Constant):
        # mypy would not look at the other side, and so would infer another type.
        return build.cast(result, then if test.value else otherwise)
    if otherwise == build.NONE:
        return build.guard([py.negate(test)], then)
    return py.Conditional(result, test, then, otherwise)


@lowers(logic.is_null)
def _is_null(_: t.Type, value: py.Expression) -> py.Expression:
    if isinstance(value, py.Conditional) and value.then == build.NONE:
        return _as_bool(build.joined("or", build.unguard(value)[0]))
    return build.is_null(value)


@lowers(logic.fallback)
def _fallback(result: t.Type, value: py.Expression, otherwise: py.Expression) -> py.Expression:
    return build.or_else(value, otherwise, result)
