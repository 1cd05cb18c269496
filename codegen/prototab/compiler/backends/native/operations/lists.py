"""Lists and tuples."""

from prototab.compiler.backends.native.occurrences import guard
from prototab.compiler.backends.native.operations import registry
from prototab.compiler.backends.native.operations.registry import key_type, lacks, translates
from prototab.compiler.backends.native.scope import Scope, unless_null
from prototab.compiler.backends.native.terms import Name, Term, Unsupported, literal
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import (
    aggregates,
    coercions,
    comparisons,
    containers,
    sequences,
    walks,
)
from prototab.compiler.operations.type_rules import is_key, item_type, members

registry.directly({coercions.tuple_of: "tuple", coercions.list_of: "list", containers.member: "at"})


@translates(aggregates.least, aggregates.greatest)
def _of_plain_items(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    if not registry.is_plain(item_type(values.type)):
        raise lacks(node, values)
    return (node.operation.name, scope.items(values))


@translates(aggregates.any_true, aggregates.all_true)
def _quantifier(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    """A loop stops at the first item that settles it."""
    match whole := _of_plain_items(scope, node, values):
        case ("any", ("each", *clauses, item)):
            if isinstance(values, e.Comprehension) and not scope.depth:
                clauses[:0] = guard(scope, values.clauses, values.element)
            return ("present?", ("with", *clauses, ("where", item), "true"))
        case ("all", ("each", *clauses, item)):
            return ("not", ("with", *clauses, ("where", ("not", item)), "true"))
    return whole


@translates(comparisons.in_list)
def _in_list(scope: Scope, node: e.Apply, values: e.Expression, item: e.Expression) -> Term:
    if not registry.is_plain(item.type):
        raise lacks(node, item)
    return ("has", scope.items(values), scope.term(item))


@translates(containers.length)
def _length(scope: Scope, _: e.Apply, values: e.Expression) -> Term:
    return ("length" if isinstance(values.type, t.StrType) else "count", scope.term(values))


@translates(containers.item_at)
def _item_at(scope: Scope, node: e.Apply, base: e.Expression, position: e.Expression) -> Term:
    if isinstance(base.type, t.StrType | t.BytesType):
        raise lacks(node, base)
    return ("at", scope.term(base), scope.term(position))


@translates(containers.slice_)
def _slice(scope: Scope, _: e.Apply, base: e.Expression, *bounds: e.Expression) -> Term:
    start, stop, step = bounds
    whole = registry.passing_null(
        scope, [start, stop], lambda *ends: ("slice", scope.term(base), *ends)
    )
    if step == e.OMITTED:
        return whole
    if not (isinstance(step.type, t.IntType) and step.type.low > 0 and not step.type.nullable):
        raise Unsupported("slices with a step that may not be positive")
    if not isinstance(base.type, t.ListType):
        raise Unsupported("slices text or a tuple with a step")

    def stepped(items: Name, stride: Name) -> Term:
        position, item = scope.name("position"), scope.name("item")
        is_taken = ("==", ("%", position, stride), "0")
        return unless_null(
            items, ("each", ("for", position, item, items), ("where", is_taken), item)
        )

    return scope.naming([whole, scope.term(step)], stepped)


@translates(sequences.numbered)
def _numbered(scope: Scope, _: e.Apply, values: e.Expression, start: e.Expression) -> Term:
    """Where it is not the whole of a loop."""

    def pairs(items: Name, first: Name) -> Term:
        position, item = scope.name("position"), scope.name("item")
        each = ("each", ("for", position, item, items), ("tuple", ("+", position, first), item))
        return unless_null(items, unless_null(first, each))

    return scope.naming(
        [scope.items(values), "0" if start == e.OMITTED else scope.term(start)], pairs
    )


@translates(sequences.zipped)
def _zipped(scope: Scope, node: e.Apply, *lists: e.Expression) -> Term:
    def rows(*names: Name) -> Term:
        position = scope.name("position")
        made: Term = (
            "each",
            ("for", position, "_", names[0]),
            *(("where", ("<", position, ("count", name))) for name in names[1:]),
            ("tuple", *(("at", name, position) for name in names)),
        )
        for name in names:
            made = unless_null(name, made)
        return made

    return scope.naming(list(map(scope.items, lists)), rows) if lists else ("list",)


@translates(aggregates.in_order, aggregates.in_order_by)
def _in_order(scope: Scope, node: e.Apply, values: e.Expression, reverse: e.Expression) -> Term:
    has_key = node.operation is aggregates.in_order_by
    if not is_key(key_type(values) if has_key else item_type(values.type)):
        raise lacks(node, values)
    descending = "false" if reverse == e.OMITTED else scope.term(reverse)
    return ("sorted-by" if has_key else "sorted", scope.items(values), descending)


@translates(aggregates.least_by, aggregates.greatest_by)
def _picked_by_key(scope: Scope, node: e.Apply, pairs: e.Expression) -> Term:
    """The first in the order of those whose key is not null or NaN."""
    if not is_key(key_type(pairs)):
        raise lacks(node, pairs)
    key = ("at", pair := scope.name("pair"), "0")
    counts = ("present?", key) if members(key_type(pairs)) else ("<=", key, key)
    keyed = ("each", ("for", "_", pair, scope.items(pairs)), ("where", counts), pair)
    return ("at", ("sorted-by", keyed, literal(node.operation is aggregates.greatest_by)), "0")


@translates(walks.nesting)
def _nesting(scope: Scope, _: e.Apply, spans: e.Expression) -> Term:
    return ("nesting", scope.items(spans))


@translates(containers.join_lists)
def _join_lists(scope: Scope, _: e.Apply, *lists: e.Expression) -> Term:
    def joined(*parts: Term) -> Term:
        part, item = scope.name("part"), scope.name("item")
        return ("each", ("for", "_", part, ("list", *parts)), ("for", "_", item, part), item)

    return registry.passing_null(scope, list(lists), joined)


@translates(sequences.counting)
def _counting(scope: Scope, _: e.Apply, *bounds: e.Expression) -> Term:
    if len(bounds) > 2:
        raise Unsupported("uses `range` with a step")
    return ("range", *["0", *map(scope.term, bounds)][-2:])


@translates(sequences.first)
def _first(scope: Scope, _: e.Apply, values: e.Expression) -> Term:
    """`with` is `each` up to its first item."""
    each = scope.term(values)
    return (
        ("with", *each[1:]) if isinstance(each, tuple) and each[0] == "each" else ("at", each, "0")
    )


@translates(sequences.backwards, sequences.pairwise)
def _by_position(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    def loop(items: Name) -> Term:
        position, item = scope.name("position"), scope.name("item")
        source: Term = items
        made: Term = ("at", items, ("-", "-1", position))
        if node.operation is sequences.pairwise:
            source, made = ("slice", items, "1", "null"), ("tuple", ("at", items, position), item)
        return unless_null(items, ("each", ("for", position, item, source), made))

    return scope.naming([scope.items(values)], loop)
