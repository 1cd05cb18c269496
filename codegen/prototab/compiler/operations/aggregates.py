"""Operations that pass over all the items of a list. Those that sum up skip null."""

from collections.abc import Callable

from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import OMITTED, Cost, Expression, Nulls, Operation, Ruling
from prototab.compiler.operations import coercions, logic, operators, singles, type_rules
from prototab.compiler.operations.declaring import function, operation, wrong
from prototab.compiler.operations.type_rules import Misuse, describe, is_number, item_type


def number_type(name: str, values: Expression) -> t.Type:
    """The type of the items that are not null, which must be numbers."""
    if not is_number(item := t.required(item_type(values.type))):
        hint = f"pick a number from each, as in `{name}(item.size for item in items)`"
        raise wrong(name, "numbers", values.type, hint)
    return item


@function("sum")
def _sum(values: Expression, start: Expression | None = None) -> Expression:
    summed = coercions.bounded(total(values))
    return summed if start is None else operators.binary("+", start, summed)


@operation("sum", cost=Cost.LINEAR)
def total(values: Expression) -> Ruling:
    """Floats are summed exactly."""
    if bounds := type_rules.integer_bounds(number_type("sum", values)):
        return t.IntType(min(0, bounds.low * t.COUNT.high), max(0, bounds.high * t.COUNT.high))
    return t.FLOAT


def statistic(name: str, cost: Cost) -> Operation:
    @function(name)
    @operation(name, cost=cost)
    def rule(values: Expression) -> Ruling:
        number_type(name, values)
        return t.optional(t.FLOAT)

    return rule


mean = statistic("mean", Cost.LINEAR)


def require_order(name: str, item: t.Type) -> None:
    if not (type_rules.leaves(item) and type_rules.is_scalar(type_rules.leaves(item)[0])):
        hint = "say what to order them by, as in `key=lambda item: item.size`"
        raise wrong(name, "values that have an order", item, hint)


def _extremes(name: str, pick: Callable[..., int]) -> tuple[Operation, Operation]:
    @operation(name, cost=Cost.LINEAR)
    def of_list(values: Expression) -> Ruling:
        require_order(name, item := item_type(values.type))
        return t.optional(item)

    @operation(name, nulls=Nulls.SEE)
    def of_operands(*values: Expression) -> Ruling:
        values = tuple(singles.alike(*values))
        types = [value.type for value in values]
        require_order(name, item := type_rules.common_type(types, f"the arguments of `{name}`"))
        bounds = [type_ for type_ in types if isinstance(type_, t.IntType)]
        if len(bounds) == len(types) and not item.nullable:
            return t.IntType(pick(b.low for b in bounds), pick(b.high for b in bounds))
        return t.optional(t.required(item), all(type_.nullable for type_ in types)), values

    @function(name)
    def call(*values: Expression, default: Expression | None = None) -> Expression:
        if len(values) == 1:
            return logic.fallback(of_list(*values), default) if default else of_list(*values)
        found = of_operands(*values)
        if default:
            raise Misuse(f"`{name}` takes a `default` only with one list")
        return found

    return of_list, of_operands


least, lesser = _extremes("min", min)
greatest, greater = _extremes("max", max)


def _quantifier(name: str) -> Operation:
    @function(name)
    @operation(name, cost=Cost.LINEAR)
    def rule(values: Expression) -> Ruling:
        logic.require_truth(item_type(values.type))
        return t.BOOL

    return rule


any_true, all_true = _quantifier("any"), _quantifier("all")


@function("sorted")
@operation("sorted", cost=Cost.SORTING)
def in_order(values: Expression, reverse: Expression = OMITTED) -> Ruling:
    """Stable, with null and NaN last in either direction."""
    require_order("sorted", item := item_type(values.type))
    if reverse != OMITTED:
        reverse = coercions.expect(reverse, t.BOOL, "`reverse`")
    return t.ListType(item), [values, reverse]


def _by_key(name: str, pairs: Expression) -> t.Type:
    """The type of the items of `(key, item)` pairs."""
    assert isinstance(pair := item_type(pairs.type), t.TupleType)
    if not (
        type_rules.leaves(pair.items[0])
        and type_rules.is_scalar(type_rules.leaves(pair.items[0])[0])
    ):
        hint = "make it give a field, or a tuple of fields"
        raise wrong(name, "a `key` whose values have an order", pair.items[0], hint)
    return pair.items[1]


@operation("min", cost=Cost.LINEAR)
def least_by(pairs: Expression) -> Ruling:
    """The first item with the least key. One whose key is null or NaN is skipped."""
    return t.optional(_by_key("min", pairs))


@operation("max", cost=Cost.LINEAR)
def greatest_by(pairs: Expression) -> Ruling:
    return t.optional(_by_key("max", pairs))


@operation("sorted", cost=Cost.SORTING)
def in_order_by(pairs: Expression, reverse: Expression = OMITTED) -> Ruling:
    if reverse != OMITTED:
        reverse = coercions.expect(reverse, t.BOOL, "`reverse`")
    return t.ListType(_by_key("sorted", pairs)), [pairs, reverse]


@operation("set", cost=Cost.SORTING)
def distinct(values: Expression) -> Ruling:
    """A set is a sorted list, so that its order is the same on every run."""
    if not type_rules.is_key(item := item_type(values.type)):
        raise Misuse(f"a set holds plain values or tuples of them, not {describe(item)}")
    return t.ListType(item)


@function("groups")
@operation(cost=Cost.SORTING)
def groups(pairs: Expression) -> Ruling:
    match item_type(pairs.type):
        case t.TupleType([key, item], nullable=False):
            if not type_rules.is_key(key):
                raise wrong("groups", "keys that are plain values or tuples of them", key)
            return t.ListType(t.TupleType((key, t.ListType(item))))
    hint = "as in `groups((item.kind, item) for item in items)`"
    raise wrong("groups", "`(key, item)` pairs", pairs.type, hint)
