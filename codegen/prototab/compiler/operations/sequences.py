"""Functions that take a list's items in order, and pick or rearrange them."""

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import OMITTED, Cost, Expression, Ruling
from prototab.compiler.operations import coercions, containers, logic
from prototab.compiler.operations.coercions import SIZE, expect
from prototab.compiler.operations.declaring import function, operation, wrong
from prototab.compiler.operations.type_rules import Misuse, fits, integer_bounds, item_type, members


@function("enumerate")
@operation("enumerate", cost=Cost.VIEW)
def numbered(values: Expression, start: Expression = OMITTED) -> Ruling:
    if start != OMITTED:
        start = expect(start, t.INT, "`start`")
    bounds = integer_bounds(start.type) or t.IntType(0, 0)
    position = t.IntType(bounds.low, bounds.high + t.COUNT.high)
    return t.ListType(t.TupleType((position, item_type(values.type)))), [values, start]


@function("zip")
@operation("zip", cost=Cost.VIEW)
def zipped(*lists: Expression) -> Ruling:
    return t.ListType(t.TupleType(tuple(item_type(each.type) for each in lists)))


@function("range")
@operation("range", cost=Cost.VIEW)
def counting(*bounds: Expression) -> Ruling:
    """Null for a length that only corrupt data would ask for."""
    if len(bounds) > 3:
        raise Misuse("too many arguments for `range`", "call it as `range(start, stop, step)`")
    checked = [expect(bound, t.INT, "a bound of `range`") for bound in bounds]
    checked[2:] = map(coercions.step, checked[2:])
    ends = [integer_bounds(bound.type) or t.INT for bound in checked[:2]] + [t.IntType(0, 0)]
    item = t.IntType(min(end.low for end in ends), max(end.high for end in ends))
    # A field of 32 bits can ask for billions of items; a length only for as many as there are.
    from_lengths = all(fits(end, SIZE) or _is_about_a_length(end) for end in ends)
    return t.ListType(item, nullable=not from_lengths), checked


def _is_about_a_length(bounds: t.IntType) -> bool:
    return max(abs(bounds.low), abs(bounds.high - t.COUNT.high)) < 1024


def _listed(values: Expression) -> Expression:
    item_type(values.type)
    return containers.keys(values) if isinstance(values.type, t.MapType) else values


@function("first")
@operation()
def first(values: Expression) -> Ruling:
    """A comprehension is computed only as far as its first item."""
    if isinstance(values, e.Comprehension) and values.key is None:
        return t.optional(item_type(values.type))
    return containers.item_at(_listed(values), e.constant(0))


@function("last")
def _last(values: Expression) -> Expression:
    return containers.item_at(_listed(values), e.constant(-1))


@function("reversed")
@operation("reversed", cost=Cost.VIEW)
def backwards(values: Expression) -> Ruling:
    return t.ListType(item_type(values.type)), [_listed(values)]


@function("pairwise")
@operation(cost=Cost.VIEW)
def pairwise(values: Expression) -> Ruling:
    return t.ListType(t.TupleType((item_type(values.type),) * 2))


@function("dict")
def _dict(pairs: Expression) -> Expression:
    if isinstance(pairs.type, t.MapType):
        return pairs
    parts = members(pair := item_type(pairs.type))
    if parts is None or len(parts) != 2 or pair.nullable:
        hint = "as in `dict((item.id, item) for item in items)`"
        raise wrong("dict", "`(key, value)` pairs", pairs.type, hint)
    if isinstance(pairs, e.Comprehension) and (written := coercions.written_items(pairs.element)):
        return keyed(pairs.clauses, *written)
    key, value = e.Variable("key", parts[0]), e.Variable("value", parts[1])
    return logic.unless_null(pairs, keyed((e.For((key, value), pairs),), e.ref(key), e.ref(value)))


def keyed(clauses: tuple[e.Clause, ...], key: Expression, value: Expression) -> Expression:
    """A map of what a loop gives. A later value replaces one of its key; a null key is left out."""
    if key.type.nullable:
        if not isinstance(key, e.Ref):
            clauses += (e.Binding(variable := e.Variable("key", key.type), key),)
            key = e.ref(variable)
        clauses += (e.If(logic.negation(logic.is_null(key))),)
        key = e.not_null(key)
    return e.Comprehension(coercions.map_type(key.type, value.type), clauses, value, key)
