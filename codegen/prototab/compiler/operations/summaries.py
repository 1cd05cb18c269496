"""Statistics and running results. They skip null."""

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Constant, Cost, Expression, Operation, Ruling
from prototab.compiler.operations import aggregates, coercions, logic, type_rules
from prototab.compiler.operations.aggregates import number_type, statistic
from prototab.compiler.operations.declaring import function, operation, wrong
from prototab.compiler.operations.type_rules import Misuse, is_number, item_type

median, stdev = statistic("median", Cost.SORTING), statistic("stdev", Cost.LINEAR)


@function("quantile")
@operation(cost=Cost.SORTING)
def quantile(values: Expression, q: Expression) -> Ruling:
    """Null unless `q` is from 0 to 1."""
    number_type("quantile", values)
    if not is_number(q.type):
        raise wrong("quantile", "one number as its `q`", q.type)
    if isinstance(q, Constant) and isinstance(q.value, int | float) and not 0 <= q.value <= 1:
        hint = f"did you mean `{q.value / 100:g}`?" if 0 < q.value <= 100 else ""
        raise Misuse(f"the `q` of `quantile` must be from 0 to 1, not {q.value}", hint)
    return t.optional(t.FLOAT)


@function("prod")
@operation("prod", cost=Cost.LINEAR)
def product(values: Expression) -> Ruling:
    """That of no numbers is 1."""
    return (
        t.optional(type_rules.FLOAT_SIZED)
        if type_rules.integer_bounds(number_type("prod", values))
        else t.FLOAT
    )


def running_total(values: Expression) -> Expression:
    sums = running_sum(values)
    item = e.Variable("total", item_type(sums.type))
    if isinstance(in_range := coercions.bounded(e.ref(item)), e.Ref):
        return sums
    checked = e.Comprehension(t.ListType(in_range.type), (e.For(item, sums),), in_range)
    return logic.unless_null(values, checked)


@operation("accumulate", cost=Cost.LINEAR)
def running_sum(values: Expression) -> Ruling:
    """For each value, the sum up to it."""
    number_type("accumulate", values)
    return t.ListType(t.required(aggregates.total(values).type))


def _running_extreme(name: str) -> Operation:
    @operation(f"accumulate_{name}", cost=Cost.LINEAR)
    def rule(values: Expression) -> Ruling:
        if not type_rules.is_scalar(item := item_type(values.type)):
            raise wrong("accumulate", "plain values", values.type)
        return t.ListType(item)

    return rule


running_min, running_max = _running_extreme("min"), _running_extreme("max")
