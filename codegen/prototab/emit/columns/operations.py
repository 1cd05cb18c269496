"""What the engine does for each operation. One that is not here keeps its table in Python."""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from prototab.emit.columns import fields
from prototab.emit.columns.scope import Scope, unless_null
from prototab.emit.columns.terms import Name, Term, Unsupported, literal
from prototab.model import expressions as e
from prototab.model import types as t
from prototab.operations import (
    aggregates,
    coercions,
    comparisons,
    containers,
    conversions,
    logic,
    messages,
    numbers,
    planned,
    sequences,
    text,
    times,
)
from prototab.operations.type_rules import describe, is_number, is_scalar, item_type
from prototab.plan.costs import may_fail

_Translation = Callable[..., Term]
"""Takes the scope, the node and its operands."""
_T = TypeVar("_T", bound=_Translation)
_NUMBER_FORMAT = re.compile(r"(,?)(?:\.(\d\d?)([f%])|d?)")

TRANSLATIONS: dict[e.Operation, _Translation] = {}


def translate(scope: Scope, node: e.Apply) -> Term:
    if isinstance(node.type, t.IntType) and node.type.low == node.type.high:
        if not node.type.nullable and not may_fail(node):
            return literal(node.type.low)
    if node.operation not in TRANSLATIONS:
        raise _lacks(node)
    return TRANSLATIONS[node.operation](scope, node, *node.operands)


def _lacks(node: e.Apply, operand: e.Expression | None = None) -> Unsupported:
    detail = f" on {describe(t.required(operand.type))}" if operand else ""
    return Unsupported(f"uses `{node.operation.name}`{detail}")


def _translates(*operations: e.Operation) -> Callable[[_T], _T]:
    def register(translation: _T) -> _T:
        TRANSLATIONS.update(dict.fromkeys(operations, translation))
        return translation

    return register


def _directly(word: str, scope: Scope, _: e.Apply, *operands: e.Expression) -> Term:
    return (word, *map(scope.term, operands))


def _of_plain_values(word: str, scope: Scope, node: e.Apply, *operands: e.Expression) -> Term:
    for operand in operands:
        if not _is_plain(operand.type):
            raise _lacks(node, operand)
    return (word, *map(scope.term, operands))


def _of_plain_items(word: str, scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    if not _is_plain(item_type(values.type)):
        raise _lacks(node, values)
    return (word, scope.items(values))


def _is_plain(type_: t.Type) -> bool:
    return is_scalar(type_) or isinstance(type_, t.NeverType)


def _is_flat(type_: t.Type) -> bool:
    return all(map(_is_plain, type_.items if isinstance(type_, t.TupleType) else [type_]))


def _passing_null(scope: Scope, operands: list[e.Expression], use: Callable[..., Term]) -> Term:
    """For a term that would not give null by itself."""

    def guarded(*names: Name) -> Term:
        made = use(*names)
        for operand, name in zip(operands, names, strict=True):
            made = unless_null(name, made) if operand.type.nullable else made
        return made

    terms = list(map(scope.term, operands))
    nullable = any(operand.type.nullable for operand in operands)
    return scope.naming(terms, guarded) if nullable else use(*terms)


# These pass null on, or see it, just as the engine's operations do.
for _operation, _word in {
    **{operation: symbol for symbol, operation in numbers.ARITHMETIC.items()},
    **{operation: name for name, operation in times.PARTS.items()},
    **{text.METHODS[name]: name for name in ("hex", "lower", "upper")},
    numbers.negative: "negate",
    numbers.absolute: "abs",
    numbers.nearest: "round",
    coercions.from_bool: "int",
    coercions.tuple_of: "tuple",
    coercions.list_of: "list",
    conversions.truncate: "int",
    conversions.widen: "float",
    logic.truth: "true?",
    logic.negation: "not",
    logic.all_of: "and",
    logic.any_of: "or",
    logic.and_then: "and",
    logic.or_else: "or",
    logic.choose: "if",
    logic.fallback: "coalesce",
    comparisons.in_text: "contains",
    containers.member: "at",
    times.difference: "between",
}.items():
    TRANSLATIONS[_operation] = partial(_directly, _word)
for _word, _operation in {**comparisons.ORDERINGS, "==": comparisons.equal}.items():
    TRANSLATIONS[_operation] = partial(_of_plain_values, _word)
for _operation in aggregates.least, aggregates.greatest, aggregates.any_true, aggregates.all_true:
    TRANSLATIONS[_operation] = partial(_of_plain_items, _operation.name)


@_translates(coercions.bounded, coercions.divisor, containers.items)
def _unchanged(scope: Scope, _: e.Apply, value: e.Expression) -> Term:
    """No integer of the engine is too large for a float, and it divides by zero to null."""
    term = scope.term(value)
    # A map is its sorted pairs, but would be written as a map.
    return ("slice", term, "null", "null") if isinstance(value.type, t.MapType) else term


@_translates(numbers.positive)
def _positive(scope: Scope, _: e.Apply, number: e.Expression) -> Term:
    return ("*", scope.term(number), "1")


@_translates(numbers.power)
def _power(scope: Scope, node: e.Apply, base: e.Expression, exponent: e.Expression) -> Term:
    if not isinstance(node.type, t.IntType):
        raise Unsupported("uses `**` where the result may be a float")
    return ("**", scope.term(base), scope.term(exponent))


@_translates(coercions.within)
def _within(scope: Scope, _: e.Apply, value: e.Expression, bounds: e.Expression) -> Term:
    assert isinstance(limit := bounds.type, t.IntType)
    if limit.low <= t.INT64.low and limit.high >= t.UINT64.high:
        return scope.term(value)
    low, high = literal(max(limit.low, t.INT64.low)), literal(min(limit.high, t.UINT64.high))
    return scope.naming(
        [scope.term(value)], lambda n: ("if", ("and", (">=", n, low), ("<=", n, high)), n, "null")
    )


@_translates(conversions.enum_number)
def _enum_number(scope: Scope, _: e.Apply, name: e.Expression) -> Term:
    assert isinstance(enum := name.type, t.EnumType)
    match term := scope.term(name):
        case ("get", _, number, ("str", again)) if number is again:
            return number
    known = fields.table(scope, f"{enum.full_name}.numbers", dict(enum.values))
    return scope.naming([term], lambda n: unless_null(n, ("get", known, n, ("decline",))))


@_translates(conversions.to_bool)
def _to_bool(scope: Scope, _: e.Apply, value: e.Expression) -> Term:
    return _passing_null(scope, [value], lambda plain: ("true?", plain))


@_translates(logic.is_null)
def _is_null(scope: Scope, _: e.Apply, value: e.Expression) -> Term:
    return ("not", ("present?", scope.term(value)))


@_translates(comparisons.in_map)
def _in_map(scope: Scope, _: e.Apply, entries: e.Expression, key: e.Expression) -> Term:
    return _passing_null(scope, [key], lambda plain: ("has", scope.term(entries), plain))


@_translates(comparisons.in_list)
def _in_list(scope: Scope, node: e.Apply, values: e.Expression, item: e.Expression) -> Term:
    if not _is_plain(item.type):
        raise _lacks(node, item)
    return ("has", scope.items(values), scope.term(item))


@_translates(coercions.dict_of)
def _dict_of(scope: Scope, node: e.Apply, *parts: e.Expression) -> Term:
    assert isinstance(node.type, t.MapType)
    fields.require_key(node.type)
    terms = list(map(scope.term, parts))
    pairs = (("tuple", *pair) for pair in zip(terms[::2], terms[1::2], strict=True))
    made: Term = ("map", ("list", *pairs))
    return scope.constant("dict", made) if all(isinstance(p, e.Constant) for p in parts) else made


@_translates(containers.lookup)
def _lookup(scope: Scope, _: e.Apply, entries: e.Expression, key: e.Expression) -> Term:
    return ("get", scope.term(entries), scope.term(key), "null")


@_translates(containers.lookup_or)
def _lookup_or(scope: Scope, _: e.Apply, entries: e.Expression, *rest: e.Expression) -> Term:
    return _passing_null(scope, [entries], lambda plain: ("get", plain, *map(scope.term, rest)))


@_translates(containers.keys)
def _keys(scope: Scope, _: e.Apply, entries: e.Expression) -> Term:
    return scope.items(entries)


@_translates(containers.values)
def _values(scope: Scope, _: e.Apply, entries: e.Expression) -> Term:
    return scope.each(scope.term(entries), lambda entry: ("at", entry, "1"), entries.type)


@_translates(containers.length)
def _length(scope: Scope, _: e.Apply, values: e.Expression) -> Term:
    return ("length" if isinstance(values.type, t.StrType) else "count", scope.term(values))


@_translates(containers.item_at)
def _item_at(scope: Scope, node: e.Apply, base: e.Expression, position: e.Expression) -> Term:
    if isinstance(base.type, t.StrType | t.BytesType):
        raise _lacks(node, base)
    return ("at", scope.term(base), scope.term(position))


@_translates(containers.slice_)
def _slice(scope: Scope, _: e.Apply, base: e.Expression, *bounds: e.Expression) -> Term:
    if bounds[2] != e.OMITTED:
        raise Unsupported("slices with a step")
    return _passing_null(scope, list(bounds[:2]), lambda *ends: ("slice", scope.term(base), *ends))


@_translates(containers.append)
def _append(scope: Scope, node: e.Apply, left: e.Expression, right: e.Expression) -> Term:
    if not isinstance(node.type, t.StrType):
        raise _lacks(node, left)
    return _passing_null(scope, [left, right], lambda *parts: ("text", *parts))


@_translates(sequences.numbered)
def _numbered(scope: Scope, _: e.Apply, values: e.Expression, start: e.Expression) -> Term:
    """Where it is not the whole of a loop."""

    def pairs(items: Name, first: Name) -> Term:
        position, item = scope.name("position"), scope.name("item")
        each = ("each", ("for", position, item, items), ("tuple", ("+", position, first), item))
        return unless_null(items, unless_null(first, each))

    return scope.naming(
        [scope.items(values), "0" if start == e.OMITTED else scope.term(start)], pairs
    )


@_translates(sequences.zipped)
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


@_translates(aggregates.total)
def _total(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    return ("fsum" if isinstance(node.type, t.FloatType) else "sum", scope.items(values))


@_translates(aggregates.mean)
def _mean(scope: Scope, _: e.Apply, values: e.Expression) -> Term:
    def quotient(items: Name) -> Term:
        present = scope.each(items, lambda item: ("present?", item), t.required(values.type))
        return ("/", ("fsum", items), ("sum", present))

    return scope.naming([scope.items(values)], quotient)


@_translates(aggregates.lesser, aggregates.greater)
def _extreme(scope: Scope, node: e.Apply, *values: e.Expression) -> Term:
    return (node.operation.name, _of_plain_values("list", scope, node, *values))


@_translates(aggregates.in_order)
def _in_order(scope: Scope, node: e.Apply, values: e.Expression, reverse: e.Expression) -> Term:
    if not _is_flat(item_type(values.type)):
        raise _lacks(node, values)
    return ("sorted", scope.items(values), "false" if reverse == e.OMITTED else scope.term(reverse))


@_translates(aggregates.groups)
def _groups(scope: Scope, node: e.Apply, pairs: e.Expression) -> Term:
    assert isinstance(pair := item_type(pairs.type), t.TupleType)
    if not _is_flat(pair.items[0]):
        raise _lacks(node, pairs)
    return ("groups", scope.items(pairs))


def _each_once(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    """A group for each distinct value."""
    if not _is_flat(item_type(values.type)):
        raise _lacks(node, values)
    return ("groups", scope.each(scope.items(values), lambda v: ("tuple", v, "null"), values.type))


@_translates(aggregates.distinct)
def _distinct(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    return scope.each(_each_once(scope, node, values), lambda g: ("at", g, "0"), values.type)


@_translates(planned.index_of)
def _index_of(scope: Scope, node: e.Apply, pairs: e.Expression) -> Term:
    return ("map", _groups(scope, node, pairs))


@_translates(planned.matches)
def _matches(scope: Scope, _: e.Apply, index: e.Expression, key: e.Expression) -> Term:
    return ("get", scope.term(index), scope.term(key), "null")


@_translates(planned.members_of)
def _members_of(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    return ("map", _each_once(scope, node, values))


@_translates(planned.is_member)
def _is_member(scope: Scope, node: e.Apply, members: e.Expression, item: e.Expression) -> Term:
    if not _is_plain(item.type):
        raise _lacks(node, item)
    return ("has", scope.term(members), scope.term(item))


@_translates(planned.known_as)
def _known_as(scope: Scope, _: e.Apply, value: e.Expression, *__: e.Expression) -> Term:
    return scope.term(value)


@_translates(messages.timestamp_value, messages.duration_value)
def _time(scope: Scope, node: e.Apply, message: e.Expression) -> Term:
    kind = "Timestamp" if node.operation is messages.timestamp_value else "Duration"
    return scope.naming([scope.term(message)], lambda name: fields.time_of(scope, name, kind))


@_translates(messages.default)
def _default(*_: object) -> Term:
    return "empty"


@_translates(times.timestamp)
def _timestamp(scope: Scope, node: e.Apply, seconds: e.Expression) -> Term:
    if isinstance(seconds.type, t.FloatType):
        raise _lacks(node, seconds)
    return ("time", scope.term(seconds), "1000000000")


def _as_part(value: Term, type_: t.Type) -> Term:
    """A value that the engine's `str` spells as Python would."""
    if isinstance(type_, t.BytesType):
        return ("hex" if type_.hex else "base64", value)
    return ("single", value) if isinstance(type_, t.FloatType) and type_.single else value


@_translates(text.as_text)
def _as_text(scope: Scope, _: e.Apply, value: e.Expression) -> Term:
    part = _as_part(scope.term(value), value.type)
    return part if isinstance(value.type, t.StrType | t.BytesType) else ("str", part)


@_translates(text.join)
def _join(scope: Scope, _: e.Apply, values: e.Expression, separator: e.Expression) -> Term:
    items, type_ = scope.items(values), item_type(values.type)
    if _as_part("item", type_) != "item":
        items = scope.each(items, lambda item: _as_part(item, type_), values.type)
    return ("join", items, scope.term(separator))


@_translates(text.formatted)
def _formatted(scope: Scope, _: e.Apply, value: e.Expression, format_: e.Expression) -> Term:
    assert isinstance(format_, e.Constant) and isinstance(spec := format_.value, str)
    if not (is_number(value.type) and (parts := _NUMBER_FORMAT.fullmatch(spec))):
        raise Unsupported(f"uses the format `{spec}`")
    comma, places, kind = parts.groups()
    made: Term
    number = _as_part(scope.term(value), value.type)
    if places:
        made = (
            "fixed",
            ("*", ("float", number), "100") if kind == "%" else number,
            str(int(places)),
        )
    else:
        made = ("str", ("int", number) if spec and isinstance(value.type, t.BoolType) else number)
    shown: Term = ("grouped", made) if comma else made
    if kind == "%":
        return scope.naming([shown], lambda name: unless_null(name, ("text", name, literal("%"))))
    return shown


@_translates(text.or_empty)
def _or_empty(scope: Scope, _: e.Apply, value: e.Expression) -> Term:
    return ("coalesce", scope.term(value), '""')


@_translates(text.concatenate)
def _concatenate(scope: Scope, _: e.Apply, *parts: e.Expression) -> Term:
    return _passing_null(scope, list(parts), lambda *plain: ("text", *plain))


@_translates(text.METHODS["startswith"], text.METHODS["endswith"])
def _has_affix(scope: Scope, node: e.Apply, *operands: e.Expression) -> Term:
    if len(operands) > 2:
        raise Unsupported(f"uses `{node.operation.name}` on a part of a text")
    return _of_plain_values(node.operation.name, scope, node, *operands)
