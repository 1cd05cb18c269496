"""Maps, and what is gathered by key: groups, sets and indexes."""

from prototab.compiler.backends.native import fields
from prototab.compiler.backends.native.operations import registry
from prototab.compiler.backends.native.operations.registry import lacks, translates
from prototab.compiler.backends.native.scope import Scope
from prototab.compiler.backends.native.terms import Term, Unsupported
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import aggregates, coercions, comparisons, containers, planned
from prototab.compiler.operations.type_rules import item_type


@translates(containers.items)
def _items(scope: Scope, _: e.Apply, entries: e.Expression) -> Term:
    """A map is its sorted pairs, and a slice makes those a list."""
    return ("slice", scope.term(entries), "null", "null")


@translates(comparisons.in_map)
def _in_map(scope: Scope, _: e.Apply, entries: e.Expression, key: e.Expression) -> Term:
    return registry.passing_null(scope, [key], lambda plain: ("has", scope.term(entries), plain))


@translates(coercions.dict_of)
def _dict_of(scope: Scope, node: e.Apply, *parts: e.Expression) -> Term:
    assert isinstance(node.type, t.MapType)
    fields.require_key(node.type)
    terms = list(map(scope.term, parts))
    pairs = (("tuple", *pair) for pair in zip(terms[::2], terms[1::2], strict=True))
    made: Term = ("map", ("list", *pairs))
    return scope.constant("dict", made) if all(isinstance(p, e.Constant) for p in parts) else made


@translates(containers.lookup, planned.matches)
def _lookup(scope: Scope, _: e.Apply, entries: e.Expression, key: e.Expression) -> Term:
    return ("get", scope.term(entries), scope.term(key), "null")


@translates(containers.lookup_or)
def _lookup_or(scope: Scope, _: e.Apply, entries: e.Expression, *rest: e.Expression) -> Term:
    return registry.passing_null(
        scope, [entries], lambda plain: ("get", plain, *map(scope.term, rest))
    )


@translates(containers.keys)
def _keys(scope: Scope, _: e.Apply, entries: e.Expression) -> Term:
    return scope.items(entries)


@translates(containers.values)
def _values(scope: Scope, _: e.Apply, entries: e.Expression) -> Term:
    return scope.each(scope.term(entries), lambda entry: ("at", entry, "1"), entries.type)


@translates(aggregates.groups)
def _groups(scope: Scope, node: e.Apply, pairs: e.Expression) -> Term:
    assert isinstance(pair := item_type(pairs.type), t.TupleType)
    if not registry.is_flat(pair.items[0]):
        raise lacks(node, pairs)
    return ("groups", scope.items(pairs))


def _each_once(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    """A group for each distinct value."""
    if not registry.is_flat(item_type(values.type)):
        raise lacks(node, values)
    return ("groups", scope.each(scope.items(values), lambda v: ("tuple", v, "null"), values.type))


@translates(aggregates.distinct)
def _distinct(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    return scope.each(_each_once(scope, node, values), lambda g: ("at", g, "0"), values.type)


@translates(planned.index_of)
def _index_of(scope: Scope, node: e.Apply, pairs: e.Expression) -> Term:
    return ("map", _groups(scope, node, pairs))


@translates(planned.memory, planned.remembered)
def _remembered(*_: object) -> Term:
    """Computing it again for each row would be quadratic."""
    raise Unsupported("keeps a result for each key of a look-up")


@translates(planned.members_of)
def _members_of(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    return ("map", _each_once(scope, node, values))


@translates(planned.is_member)
def _is_member(scope: Scope, node: e.Apply, members: e.Expression, item: e.Expression) -> Term:
    if not registry.is_plain(item.type):
        raise lacks(node, item)
    return ("has", scope.term(members), scope.term(item))


@translates(aggregates.least_by, aggregates.greatest_by)
def _picked_by_key(scope: Scope, node: e.Apply, pairs: e.Expression) -> Term:
    """The first item of the first or last group whose key is not null."""
    assert isinstance(type_ := item_type(pairs.type), t.TupleType)
    if not registry.is_plain(type_.items[0]):
        raise Unsupported(f"uses `{node.operation.name}` with a tuple as its key")
    pair = scope.name("pair")
    loop = ("for", "_", pair, scope.items(pairs)), ("where", ("present?", ("at", pair, "0")))
    place = "0" if node.operation is aggregates.least_by else "-1"
    return ("at", ("at", ("at", ("groups", ("each", *loop, pair)), place), "1"), "0")
