"""Looping over, indexing and slicing lists, tuples, maps and text."""

from dataclasses import replace

from prototab.check.expressions import build
from prototab.check.expressions.fields import Converted
from prototab.check.typing_rules import (
    Misuse,
    common_type,
    describe,
    fits,
    integer_bounds,
    is_assignable,
    is_key,
    members,
)
from prototab.diagnostics import suggest
from prototab.model import code as c
from prototab.model import types as t


def item_type(value: c.Expression) -> t.Type:
    match value.type:
        case t.ListType(item) | t.MapType(item):
            return item
        case t.StrType():
            return t.STR
        case t.BytesType():
            return t.IntType(0, 255)
    if (items := members(value.type)) is not None:
        return common_type(list(items), "the items of a tuple that is used as a list")
    hint = "loop over one of its repeated fields" if isinstance(value.type, t.MessageType) else ""
    raise Misuse(f"cannot loop over {describe(value.type)}", hint)


def iterator(value: c.Expression) -> c.Expression:
    """The items of a value that is not null, for one pass."""
    items = t.ListType(item_type(value))
    if isinstance(value.type, t.MapType):
        return build.runtime("containers.map_keys", items, stored(value, keys=True))
    if (parts := members(value.type)) is not None:
        return build.typed(replace(value, type=items), list(parts))
    if isinstance(value, c.Lazy):
        return value.iterator
    return replace(value, lazy=True) if isinstance(value, c.Comprehension) else value


def loop_items(value: c.Expression) -> tuple[c.Expression, t.Type]:
    """What a `for` takes from the value, which is nothing if it is null; and an item's type."""
    items = build.passing_null(iterator, value)
    listed = t.ListType(item_type(value))
    return build.or_else(items, c.TupleOf(t.TupleType(()), ()), listed), listed.item


def distinct(values: c.Expression) -> c.Expression:
    """A set is a sorted list, so that its order is the same on every run."""
    if not is_key(item := item_type(values)):
        raise Misuse(f"a set holds plain values or tuples of them, not {describe(item)}")
    return build.runtime("containers.distinct", values.type, iterator(values))


def stored(value: c.Expression, keys: bool = False) -> c.Expression:
    """The container before its items are converted, where only its size or keys matter."""
    if isinstance(value, Converted) and not (keys and _decodes_keys(value)):
        return value.stored
    return value


def _decodes_keys(value: Converted) -> bool:
    match value.clauses:
        case [c.For(_, c.Call(_, c.Global()))]:
            return True
    return False


def index(base: c.Expression, key: c.Expression) -> c.Expression:
    if isinstance(base.type, t.MapType):
        return lookup(base, key)
    if not integer_bounds(key.type):
        raise Misuse(f"an index must be `int`, not {describe(key.type)}")
    items = members(base.type)
    if items is not None and isinstance(key, c.Constant) and isinstance(key.value, int):
        if not -len(items) <= key.value < len(items):
            raise Misuse(f"{describe(base.type)} has no item {key.value}")
        return c.Index(items[key.value], base, build.integer(int(key.value)))
    if isinstance(base, Converted):
        return _convert_one(base, index(base.stored, key))
    if not isinstance(base.type, t.ListType | t.StrType | t.BytesType) and items is None:
        raise Misuse(f"{describe(base.type)} cannot be indexed")
    item = item_type(base)
    if _is_first_or_last_piece(base, key):
        return c.Index(item, base, key)
    sequence = base if items is None else iterator(base)
    return build.runtime("containers.item_at", t.optional(item), sequence, key)


def lookup(entries: c.Expression, key: c.Expression) -> c.Expression:
    """Uses `get`, since indexing a protobuf map would add the key to it."""
    if isinstance(entries, Converted):
        return _convert_one(entries, lookup(entries.stored, key))
    assert isinstance(entries.type, t.MapType)
    value = t.optional(entries.type.value)

    def get(plain: c.Expression) -> c.Expression:
        if has_unknown_range(entries):
            return build.runtime("containers.entry_at", value, entries, plain)
        return build.method(entries, "get", value, plain)

    return build.passing_null(get, map_key(entries, key))


def has_unknown_range(entries: c.Expression) -> bool:
    """Whether it may be a protobuf map whose type, as an argument's, hides which keys it takes."""
    assert isinstance(entries.type, t.MapType)
    key = entries.type.key
    return isinstance(key, t.IntType) and key not in t.FIELD_INTEGERS and fits(t.INT32, key)


def map_key(entries: c.Expression, key: c.Expression) -> c.Expression:
    """The key, or null if it is a number that protobuf would refuse for this map."""
    assert isinstance(entries.type, t.MapType)
    wanted = entries.type.key
    if isinstance(wanted, t.EnumType):
        key, wanted = enum_literal(key, wanted), t.STR
    if isinstance(key.type, t.EnumType) and isinstance(entries, c.DictOf):
        for written, _ in entries.items:
            enum_literal(written, key.type)
    if wanted != t.NEVER and not is_assignable(t.required(key.type), wanted):
        raise Misuse(f"the keys of this map are {describe(wanted)}, not {describe(key.type)}")
    is_field = wanted in t.FIELD_INTEGERS
    return build.within(key, wanted) if is_field and isinstance(wanted, t.IntType) else key


def enum_literal(value: c.Expression, enum: t.EnumType) -> c.Expression:
    """Checks text that is written out for an enum. An alias becomes the name that rows show."""
    match value:
        case c.Constant(_, str(name)):
            numbers = dict(enum.values)
            if name not in numbers:
                raise Misuse(f"`{enum.full_name}` has no value `{name}`", suggest(name, numbers))
            first = next(known for known, number in enum.values if number == numbers[name])
            return c.Constant(t.required(enum), first)
        case c.ListOf(_, items) | c.TupleOf(_, items):
            return replace(value, items=tuple(enum_literal(item, enum) for item in items))
    return value


def slice_(base: c.Expression, *bounds: c.Expression | None) -> c.Expression:
    written = [bound for bound in bounds if bound]
    for bound in written:
        if not integer_bounds(bound.type):
            raise Misuse(f"a slice's bounds must be `int`, not {describe(bound.type)}")
    if members(base.type) is not None:
        base = build.builtin("list", t.ListType(item_type(base)), iterator(base))
    if not isinstance(base.type, t.ListType | t.StrType | t.BytesType):
        raise Misuse(f"{describe(base.type)} cannot be sliced")
    result = t.STR if isinstance(base.type, t.StrType) else base.type
    if bounds[2]:
        written[-1] = build.truthy(written[-1], "step")

    def cut(*plain: c.Expression) -> c.Expression:
        rest = iter(plain)
        start, stop, step = (bound and next(rest) for bound in bounds)
        return c.Slice(result, base, (start, stop, step))

    return build.passing_null(cut, *written)


def _convert_one(container: Converted, found: c.Expression) -> c.Expression:
    missing = build.is_null(c.Assign(found.type, container.item, found))
    return build.guard([missing], container.element)


def _is_first_or_last_piece(base: c.Expression, key: c.Expression) -> bool:
    """Splitting at a separator always gives a piece."""
    match base, key:
        case c.Call(_, c.Attribute(_, _, method), [separator, *_]), c.Constant(_, 0 | -1):
            return method in ("split", "rsplit") and separator != build.NONE
    return False
