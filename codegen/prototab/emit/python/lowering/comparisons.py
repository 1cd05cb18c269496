"""Comparisons and membership."""

from functools import partial

from prototab.emit.python import build
from prototab.emit.python import syntax as py
from prototab.emit.python.lowering.containers import has_unknown_range, stored
from prototab.emit.python.lowering.registry import lowers
from prototab.model import types as t
from prototab.operations import cells, comparisons
from prototab.operations.type_rules import may_hold_null


def as_python(value: py.Expression) -> py.Expression:
    """A list or map as Python's own, since protobuf's containers do not behave like those."""
    if isinstance(value, py.ListOf | py.DictOf | py.Comprehension | py.Lazy):
        return value
    if isinstance(value.type, t.ListType | t.MapType):
        name = "list" if isinstance(value.type, t.ListType) else "dict"
        return build.passing_null(lambda plain: build.builtin(name, plain.type, plain), value)
    return value


@lowers(cells.copy_of)
def _copy_of(_: t.Type, values: py.Expression) -> py.Expression:
    return as_python(values)


@lowers(comparisons.equal)
def _equal(result: t.Type, left: py.Expression, right: py.Expression) -> py.Expression:
    return py.Binary(result, "==", as_python(left), as_python(right))


def _ordered(
    symbol: str, result: t.Type, left: py.Expression, right: py.Expression
) -> py.Expression:
    if may_hold_null(left.type) or may_hold_null(right.type):
        left, right = (build.runtime("ordering.rank", t.NEVER, side) for side in (left, right))
    return py.Binary(result, symbol, left, right)


for _symbol, _operation in comparisons.ORDERINGS.items():
    lowers(_operation)(partial(_ordered, _symbol))


@lowers(comparisons.in_map)
def _in_map(result: t.Type, entries: py.Expression, key: py.Expression) -> py.Expression:
    if has_unknown_range(entries := stored(entries)):
        return build.runtime("containers.has_key", result, entries, key)
    return py.Binary(result, "in", key, entries)


@lowers(comparisons.in_list, comparisons.in_text)
def _in(result: t.Type, values: py.Expression, item: py.Expression) -> py.Expression:
    if isinstance(values, py.Typed) and isinstance(values.value, py.ListOf):
        values = values.value
    return py.Binary(result, "in", as_python(item), values)
