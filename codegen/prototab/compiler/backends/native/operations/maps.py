"""Maps, and what is gathered by key: groups, sets and indexes."""

from prototab.compiler.backends.native import fields
from prototab.compiler.backends.native.operations import registry
from prototab.compiler.backends.native.operations.registry import translates
from prototab.compiler.backends.native.scope import NEW_MEMORY, Scope
from prototab.compiler.backends.native.terms import Term
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import (
    aggregates,
    coercions,
    comparisons,
    containers,
    planned,
    walks,
)

registry.directly({planned.remembered: "remember"})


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


@translates(containers.lookup)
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
def _groups(scope: Scope, _: e.Apply, pairs: e.Expression) -> Term:
    return ("groups", scope.items(pairs))


def _as_keys(scope: Scope, values: e.Expression) -> Term:
    return scope.each(scope.items(values), lambda v: ("tuple", v, "null"), values.type)


@translates(aggregates.distinct)
def _distinct(scope: Scope, _: e.Apply, values: e.Expression) -> Term:
    return scope.each(("groups", _as_keys(scope, values)), lambda g: ("at", g, "0"), values.type)


@translates(planned.index_of)
def _index_of(scope: Scope, _: e.Apply, pairs: e.Expression) -> Term:
    return ("index", scope.items(pairs))


@translates(planned.matches)
def _matches(scope: Scope, _: e.Apply, index: e.Expression, key: e.Expression) -> Term:
    return ("coalesce", ("find", scope.term(index), scope.term(key)), ("list",))


@translates(planned.members_of)
def _members_of(scope: Scope, _: e.Apply, values: e.Expression) -> Term:
    return ("index", _as_keys(scope, values))


@translates(planned.is_member)
def _is_member(scope: Scope, _: e.Apply, members: e.Expression, item: e.Expression) -> Term:
    return registry.passing_null(
        scope, [members], lambda index: ("present?", ("find", index, scope.term(item)))
    )


@translates(planned.memory)
def _memory(*_: object) -> Term:
    return NEW_MEMORY


@translates(walks.reached)
def _reached(scope: Scope, _: e.Apply, starts: e.Expression, links: e.Expression) -> Term:
    return ("map", ("reached", scope.items(starts), scope.items(links)))
