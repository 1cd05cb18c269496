"""Operations that pass over all the items of a list."""

from functools import partial

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering.containers import iterator, over_items
from prototab.compiler.backends.python.lowering.registry import lowers, lowers_by_name
from prototab.compiler.model import types as t
from prototab.compiler.operations import aggregates, summaries
from prototab.compiler.operations.type_rules import holds_floats, is_plainly_ordered, item_type

over_items(aggregates.distinct, "values.containers.distinct")


def present(values: py.Expression) -> py.Expression:
    """The items that are not null, for one pass."""
    items, item = iterator(values), item_type(values.type)
    if item.nullable:
        return build.runtime("values.containers.present", t.ListType(t.required(item)), items)
    return items


@lowers(aggregates.total)
def _total(result: t.Type, values: py.Expression) -> py.Expression:
    if isinstance(result, t.FloatType):
        return build.runtime("values.arithmetic.exact_sum", result, present(values))
    return build.builtin("sum", result, present(values))


def _of_present(
    name: str, result: t.Type, values: py.Expression, *more: py.Expression
) -> py.Expression:
    return build.runtime(name, result, present(values), *more)


for _operation, _name in {
    aggregates.mean: "values.arithmetic.mean",
    summaries.median: "values.summaries.median",
    summaries.quantile: "values.summaries.quantile",
    summaries.stdev: "values.summaries.stdev",
}.items():
    lowers(_operation)(partial(_of_present, _name))


@lowers(summaries.product)
def _product(result: t.Type, values: py.Expression) -> py.Expression:
    kind = "float" if isinstance(result, t.FloatType) else "int"
    return _of_present(f"values.summaries.{kind}_product", result, values)


@lowers(summaries.running_sum)
def _running_sum(result: t.Type, values: py.Expression) -> py.Expression:
    zero = py.Constant(item := item_type(result), 0.0 if isinstance(item, t.FloatType) else 0)
    return build.runtime("values.summaries.running_sum", result, iterator(values), zero)


def _running(name: str, result: t.Type, values: py.Expression) -> py.Expression:
    pick = py.Global(t.NEVER, "builtins", name)
    return build.runtime("values.summaries.running", result, pick, iterator(values))


lowers(summaries.running_min)(partial(_running, "min"))
lowers(summaries.running_max)(partial(_running, "max"))


def _by_key(name: str, result: t.Type, pairs: py.Expression, *more: py.Expression) -> py.Expression:
    reverse = dict(zip(["reverse"], build.given(more), strict=False))
    return build.runtime(f"values.ordering.{name}", result, iterator(pairs), **reverse)


lowers(aggregates.least_by)(partial(_by_key, "least_by"))
lowers(aggregates.greatest_by)(partial(_by_key, "greatest_by"))
lowers(aggregates.in_order_by)(partial(_by_key, "ordered_by"))


@lowers_by_name(aggregates.least, aggregates.greatest)
def _of_list(name: str, result: t.Type, values: py.Expression) -> py.Expression:
    rank = {"key": py.Global(t.NEVER, "runtime", "values.ordering.rank")}
    keywords = {} if is_plainly_ordered(t.required(result)) else rank
    return build.builtin(name, result, present(values), default=build.NONE, **keywords)


@lowers_by_name(aggregates.lesser, aggregates.greater)
def _of_operands(name: str, result: t.Type, *values: py.Expression) -> py.Expression:
    types = tuple(value.type for value in values)
    if all(map(is_plainly_ordered, types)):
        return build.builtin(name, result, *values)
    found = _of_list(name, t.optional(result), py.TupleOf(t.TupleType(types), values))
    return found if result.nullable else py.Typed(result, found)


@lowers_by_name(aggregates.any_true, aggregates.all_true)
def _quantifier(name: str, result: t.Type, values: py.Expression) -> py.Expression:
    return build.builtin(name, result, iterator(values))


@lowers(aggregates.in_order)
def _in_order(result: t.Type, values: py.Expression, reverse: py.Expression) -> py.Expression:
    keywords = {} if reverse == build.OMITTED else {"reverse": reverse}
    if not is_plainly_ordered(item := item_type(result)) or holds_floats(item):
        return build.runtime("values.ordering.ordered", result, iterator(values), **keywords)
    return build.builtin("sorted", result, iterator(values), **keywords)


@lowers(aggregates.groups)
def _groups(result: t.Type, pairs: py.Expression) -> py.Expression:
    assert isinstance(pair := item_type(result), t.TupleType)
    name = (
        "values.containers.float_groups"
        if holds_floats(pair.items[0])
        else "values.containers.groups"
    )
    return build.runtime(name, result, iterator(pairs))
