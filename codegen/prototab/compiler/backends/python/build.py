"""Short ways to build Python, and the guards that make null pass through it.

A guard is always `None if failed else value`. Guards around guards merge into one.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import reduce

from prototab.compiler.backends.python import syntax as py
from prototab.compiler.model import types as t

NONE = py.Constant(t.NULL, None)
OMITTED = py.Constant(t.NEVER, None)


def text(value: str) -> py.Constant:
    return py.Constant(t.STR, value)


def integer(value: int) -> py.Constant:
    return py.Constant(t.IntType(value, value), value)


def boolean(value: bool) -> py.Constant:
    return py.Constant(t.BOOL, value)


def ref(variable: py.Variable) -> py.Ref:
    return py.Ref(variable.type, variable)


def builtin(
    name: str, result: t.Type, /, *arguments: py.Expression, **keywords: py.Expression
) -> py.Call:
    return py.Call(result, py.Global(t.NEVER, "builtins", name), arguments, tuple(keywords.items()))


def runtime(
    name: str, result: t.Type, /, *arguments: py.Expression, **keywords: py.Expression
) -> py.Call:
    """`name` is `module.function` in the support code."""
    return py.Call(result, py.Global(t.NEVER, "runtime", name), arguments, tuple(keywords.items()))


def method(
    base: py.Expression,
    name: str,
    result: t.Type,
    /,
    *arguments: py.Expression,
    **keywords: py.Expression,
) -> py.Call:
    return py.Call(result, py.Attribute(t.NEVER, base, name), arguments, tuple(keywords.items()))


def given(operands: Iterable[py.Expression]) -> list[py.Expression]:
    """The operands without the optional ones that were left out."""
    return [operand for operand in operands if operand != OMITTED]


def is_null(value: py.Expression) -> py.Expression:
    return py.Binary(t.BOOL, "is", value, NONE)


def joined(operator: str, conditions: list[py.Expression]) -> py.Expression:
    def join(left: py.Expression, right: py.Expression) -> py.Expression:
        boolean = left.type == right.type == t.BOOL
        return py.Binary(t.BOOL if boolean else t.NEVER, operator, left, right)

    if len(conditions) == 1:
        return conditions[0]
    return reduce(join, map(_beside_others, conditions))


def _beside_others(condition: py.Expression) -> py.Expression:
    """mypy takes the left side of `and` or `or` for a hint at a generic type on the right."""
    match condition:
        case py.Call(_, py.Global(_, _, "len")) | py.Expression(t.BoolType(nullable=False)):
            return condition
        case (
            py.Call(_, py.Global())
            | py.Comprehension()
            | py.ListOf()
            | py.Lazy()
            | py.Conditional()
        ):
            return builtin("bool", t.BOOL, condition)
    return condition


def share(value: py.Expression, name: str = "value") -> tuple[py.Expression, py.Expression]:
    """The value for its first use, and for later ones."""
    base = value
    while isinstance(base, py.Attribute):
        base = base.base
    if isinstance(base, py.Ref | py.Constant):
        return value, value
    variable = py.Variable(name, value.type)
    return py.Assign(value.type, variable, value), ref(variable)


def guard(failures: list[py.Expression], value: py.Expression) -> py.Expression:
    if not failures:
        return value
    match value:
        case py.Conditional(_, failed, py.Constant(_, None), inner):
            failures, value = [*failures, failed], inner
    return py.Conditional(t.optional(value.type), joined("or", failures), NONE, value)


def unguard(value: py.Expression) -> tuple[list[py.Expression], py.Expression]:
    """The tests that tell that `value` is null, and what it is when they are all false."""
    match value:
        case py.Conditional(_, failed, py.Constant(_, None), inner):
            failures, plain = unguard(inner)
            return [failed, *failures], plain
    if not value.type.nullable:
        return [], value
    first, again = share(value)
    return [is_null(first)], replace(again, type=t.required(again.type))


def passing_null(build: Callable[..., py.Expression], *operands: py.Expression) -> py.Expression:
    """Null if any operand is; else what `build` makes of the operands."""
    split = [unguard(operand) for operand in operands]
    failures = [failure for found, _ in split for failure in found]
    return guard(failures, build(*(plain for _, plain in split)))


def or_else(value: py.Expression, fallback: py.Expression, result: t.Type) -> py.Expression:
    """`fallback` where `value` is null."""
    if value.type == t.NULL:
        return fallback
    failures, plain = unguard(value)
    return py.Conditional(result, joined("or", failures), fallback, plain) if failures else value


def cast(type_: t.Type, value: py.Expression) -> py.Expression:
    """The value under another type. mypy is told only of one that it would spell otherwise."""
    if _as_mypy_sees(type_) == _as_mypy_sees(value.type):
        return replace(value, type=type_)
    return py.Typed(type_, value)


def _as_mypy_sees(type_: t.Type) -> object:
    match type_:
        case t.ListType(item):
            parts: tuple[object, ...] = ("list", _as_mypy_sees(item))
        case t.MapType(key, value):
            parts = ("map", _as_mypy_sees(key), _as_mypy_sees(value))
        case t.TupleType(items):
            parts = ("tuple", *map(_as_mypy_sees, items))
        case _:
            parts = (_outline(t.required(type_)),)
    return *parts, type_.nullable


def typed(value: py.Expression, parts: list[t.Type]) -> py.Expression:
    """States the type of a value whose parts differ, since mypy would join them to `object`."""
    outlines = {_outline(part) for part in parts}
    return value if len(outlines) == 1 and "" not in outlines else py.Typed(value.type, value)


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
