"""Comparisons and membership."""

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering.containers import has_unknown_range, stored
from prototab.compiler.backends.python.lowering.registry import lowers, lowers_by_name
from prototab.compiler.model import types as t
from prototab.compiler.operations import cells, comparisons
from prototab.compiler.operations.type_rules import holds_floats, may_hold_null


def as_python(value: py.Expression) -> py.Expression:
    """A list or map as Python's own, since protobuf's containers do not behave like those."""
    if isinstance(value, py.ListOf | py.DictOf | py.Comprehension | py.Lazy):
        return value
    if isinstance(value.type, t.ListType | t.MapType):
        name = "list" if isinstance(value.type, t.ListType) else "dict"
        return build.passing_null(lambda plain: build.builtin(name, plain.type, plain), value)
    return value


def sought(item: py.Expression) -> py.Expression:
    """Inside a container, Python takes a NaN to equal its own object."""
    if holds_floats(item.type) and not isinstance(item, py.Constant):
        return build.runtime("values.containers.with_new_nans", item.type, item)
    return item


@lowers(cells.copy_of)
def _copy_of(_: t.Type, values: py.Expression) -> py.Expression:
    return as_python(values)


@lowers(comparisons.equal)
def _equal(result: t.Type, left: py.Expression, right: py.Expression) -> py.Expression:
    match left, right:
        case py.Constant(_, one), py.Constant(_, other):
            return build.boolean(one == other)
        case (py.Constant(_, bool(wanted)), value) | (value, py.Constant(_, bool(wanted))):
            if value.type == t.BOOL:
                return value if wanted else py.Unary(result, "not", value)
            if isinstance(value.type, t.BoolType):
                return py.Binary(result, "is", value, build.boolean(wanted))
            return py.Binary(result, "==", value, build.integer(int(wanted)))
    if isinstance(left.type, t.TupleType):
        left = sought(left)
    return py.Binary(result, "==", as_python(left), as_python(right))


@lowers_by_name(*comparisons.ORDERINGS.values())
def _ordered(
    symbol: str, result: t.Type, left: py.Expression, right: py.Expression
) -> py.Expression:
    if may_hold_null(left.type) or may_hold_null(right.type):
        left, right = (
            build.runtime("values.ordering.rank", t.NEVER, side) for side in (left, right)
        )
    return py.Binary(result, symbol, left, right)


@lowers(comparisons.in_map)
def _in_map(result: t.Type, entries: py.Expression, key: py.Expression) -> py.Expression:
    if has_unknown_range(entries := stored(entries)):
        return build.runtime("values.containers.has_key", result, entries, key)
    return py.Binary(result, "in", key, entries)


@lowers(comparisons.in_list, comparisons.in_text)
def _in(result: t.Type, values: py.Expression, item: py.Expression) -> py.Expression:
    if isinstance(values, py.Typed) and isinstance(values.value, py.ListOf):
        values = values.value
    written = values.items if isinstance(values, py.ListOf | py.TupleOf) else [values]
    if not all(isinstance(each, py.Constant) for each in written):
        item = sought(item)
    return py.Binary(result, "in", as_python(item), values)
