"""Short ways to build lowered code, and the guards that make null pass through it.

A guard is always `None if failed else value`. Guards around guards merge into one.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from prototab.check.typing_rules import fits
from prototab.model import code as c
from prototab.model import types as t

NONE = c.Constant(t.NULL, None)


def text(value: str) -> c.Constant:
    return c.Constant(t.STR, value)


def integer(value: int) -> c.Constant:
    return c.Constant(t.IntType(value, value), value)


def boolean(value: bool) -> c.Constant:
    return c.Constant(t.BOOL, value)


def ref(variable: c.Variable) -> c.Ref:
    return c.Ref(variable.type, variable)


def builtin(
    name: str, result: t.Type, /, *arguments: c.Expression, **keywords: c.Expression
) -> c.Call:
    return c.Call(result, c.Global(t.NEVER, "builtins", name), arguments, tuple(keywords.items()))


def runtime(
    name: str, result: t.Type, /, *arguments: c.Expression, **keywords: c.Expression
) -> c.Call:
    """`name` is `module.function` in the support code."""
    return c.Call(result, c.Global(t.NEVER, "runtime", name), arguments, tuple(keywords.items()))


def method(
    base: c.Expression,
    name: str,
    result: t.Type,
    /,
    *arguments: c.Expression,
    **keywords: c.Expression,
) -> c.Call:
    return c.Call(result, c.Attribute(t.NEVER, base, name), arguments, tuple(keywords.items()))


def is_null(value: c.Expression) -> c.Expression:
    return c.Binary(t.BOOL, "is", value, NONE)


def joined(operator: str, conditions: list[c.Expression]) -> c.Expression:
    def join(left: c.Expression, right: c.Expression) -> c.Expression:
        boolean = left.type == right.type == t.BOOL
        return c.Binary(t.BOOL if boolean else t.NEVER, operator, left, right)

    if len(conditions) == 1:
        return conditions[0]
    return reduce(join, map(_beside_others, conditions))


def _beside_others(condition: c.Expression) -> c.Expression:
    """mypy takes the left side of `and` or `or` for a hint at a generic type on the right."""
    match condition:
        case c.Call(_, c.Global(_, _, "len")) | c.Expression(t.BoolType(nullable=False)):
            return condition
        case c.Call(_, c.Global()) | c.Comprehension() | c.ListOf() | c.Lazy() | c.Conditional():
            return builtin("bool", t.BOOL, condition)
    return condition


def share(value: c.Expression, name: str = "value") -> tuple[c.Expression, c.Expression]:
    """The value for its first use, and for later ones."""
    base = value
    while isinstance(base, c.Attribute):
        base = base.base
    if isinstance(base, c.Ref | c.Constant):
        return value, value
    variable = c.Variable(name, value.type)
    return c.Assign(value.type, variable, value), ref(variable)


def guard(failures: list[c.Expression], value: c.Expression) -> c.Expression:
    if not failures:
        return value
    match value:
        case c.Conditional(_, failed, c.Constant(_, None), inner):
            failures, value = [*failures, failed], inner
    return c.Conditional(t.optional(value.type), joined("or", failures), NONE, value)


def unguard(value: c.Expression) -> tuple[list[c.Expression], c.Expression]:
    """The tests that tell that `value` is null, and what it is when they are all false."""
    match value:
        case c.Conditional(_, failed, c.Constant(_, None), inner):
            failures, plain = unguard(inner)
            return [failed, *failures], plain
    if not value.type.nullable:
        return [], value
    first, again = share(value)
    return [is_null(first)], replace(again, type=t.required(again.type))


def passing_null(build: Callable[..., c.Expression], *operands: c.Expression) -> c.Expression:
    """Null if any operand is; else what `build` makes of the operands."""
    split = [unguard(operand) for operand in operands]
    failures = [failure for found, _ in split for failure in found]
    return guard(failures, build(*(plain for _, plain in split)))


def or_else(value: c.Expression, fallback: c.Expression, result: t.Type) -> c.Expression:
    """`fallback` where `value` is null."""
    if value.type == t.NULL:
        return fallback
    failures, plain = unguard(value)
    return c.Conditional(result, joined("or", failures), fallback, plain) if failures else value


def truthy(value: c.Expression, name: str = "value") -> c.Expression:
    """The value, or null if it is zero or empty."""
    match value:
        case c.Constant(_, constant) if constant:
            return value
        case c.Expression(t.IntType(low, high, nullable=False)) if low > 0 or high < 0:
            return value
    first, again = share(value, name)
    return guard([c.negate(first)], replace(again, type=t.required(again.type)))


def within(value: c.Expression, bounds: t.IntType) -> c.Expression:
    """An integer, or null if it is out of bounds."""
    if not isinstance(value.type, t.IntType) or fits(value.type, bounds):
        return value
    low, high = value.type.low, value.type.high

    def check(plain: c.Expression) -> c.Expression:
        first, again = share(plain)
        failures: list[c.Expression] = []
        if low < bounds.low:
            failures.append(c.Binary(t.BOOL, "<", first, integer(bounds.low)))
        if high > bounds.high:
            failures.append(
                c.Binary(t.BOOL, ">", again if failures else first, integer(bounds.high))
            )
        narrowed = t.IntType(*(min(max(end, bounds.low), bounds.high) for end in (low, high)))
        return guard(failures, replace(again, type=narrowed))

    return passing_null(check, value)


def typed(value: c.Expression, parts: list[t.Type]) -> c.Expression:
    """States the type of a value whose parts differ, since mypy would join them to `object`."""
    outlines = {_outline(part) for part in parts}
    return value if len(outlines) == 1 and "" not in outlines else c.Typed(value.type, value)


def _outline(type_: t.Type) -> str:
    """Equal for types that mypy surely sees as the same; empty for one that it may not."""
    match type_:
        case t.TupleType(items):
            inner = [_outline(item) for item in items]
            name = f"({','.join(inner)})" if all(inner) else ""
        case t.MessageType(name) | t.RecordType(name):
            pass
        case t.StrType():
            name = "str"
        case t.ListType() | t.MapType() | t.NeverType():
            name = ""
        case _:
            name = type(type_).__name__
    return f"{name}?" if name and type_.nullable else name
