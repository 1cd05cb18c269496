"""Making, looping over, indexing and slicing lists, tuples, maps and text."""

from dataclasses import replace

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering.registry import by_operator, by_runtime, lowers
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Operation
from prototab.compiler.operations import coercions, containers, traces
from prototab.compiler.operations.type_rules import fits, item_type, members

by_operator(containers.append)
by_runtime(containers.values, "values.containers.map_values")
by_runtime(containers.items, "values.containers.map_items")
by_runtime(traces.map_arguments, "values.containers.map_dict")


def iterator(value: py.Expression) -> py.Expression:
    """The items of a value that is not null, for one pass."""
    items = t.ListType(item_type(value.type))
    if isinstance(value.type, t.MapType):
        return build.runtime("values.containers.map_keys", items, stored(value, keys=True))
    if (parts := members(value.type)) is not None:
        return build.typed(replace(value, type=items), list(parts))
    if isinstance(value, py.Lazy):
        return value.iterator
    return replace(value, lazy=True) if isinstance(value, py.Comprehension) else value


def over_items(operation: Operation, name: str) -> None:
    """As `by_runtime`, for a function that makes one pass over its operand's items."""
    lowers(operation)(lambda result, values: build.runtime(name, result, iterator(values)))


def loop_items(value: py.Expression) -> py.Expression:
    """What a `for` takes from the value, which is nothing if it is null."""
    nothing = py.TupleOf(t.TupleType(()), ())
    listed = t.ListType(item_type(value.type))
    return build.or_else(build.passing_null(iterator, value), nothing, listed)


def lazy(items: py.Expression) -> py.Expression:
    return py.Lazy(items.type, items)


def stored(value: py.Expression, keys: bool = False) -> py.Expression:
    """The container before its items are converted, where only its size or keys matter."""
    if isinstance(value, py.Converted) and not (keys and value.decodes_keys):
        return value.stored
    return value


def has_unknown_range(entries: py.Expression) -> bool:
    """Whether it may be a protobuf map whose type, as an argument's, hides which keys it takes."""
    assert isinstance(entries.type, t.MapType)
    key = entries.type.key
    return isinstance(key, t.IntType) and key not in t.FIELD_INTEGERS and fits(t.INT32, key)


@lowers(coercions.tuple_of)
def _tuple_of(result: t.Type, *items: py.Expression) -> py.Expression:
    return py.TupleOf(result, items)


@lowers(coercions.list_of)
def _list_of(result: t.Type, *items: py.Expression) -> py.Expression:
    return build.typed(py.ListOf(result, items), [item.type for item in items])


@lowers(coercions.dict_of)
def _dict_of(result: t.Type, *parts: py.Expression) -> py.Expression:
    pairs = tuple(zip(parts[::2], parts[1::2], strict=True))
    return build.typed(py.DictOf(result, pairs), [t.TupleType((k.type, v.type)) for k, v in pairs])


over_items(traces.tracks, "values.tracks.tracks")


@lowers(traces.named_arguments)
def _named_arguments(result: t.Type, *parts: py.Expression) -> py.Expression:
    made = py.DictOf(result, tuple(zip(parts[::2], parts[1::2], strict=True)))
    if any(part.type.nullable for part in parts):
        return build.runtime("outputs.trace.without_nulls", result, made)
    return made


@lowers(containers.length)
def _length(result: t.Type, values: py.Expression) -> py.Expression:
    return build.builtin("len", result, stored(values))


@lowers(containers.member)
def _member(result: t.Type, base: py.Expression, position: py.Expression) -> py.Expression:
    match base.type, position:
        case t.RecordType(_, fields), py.Constant(_, int(at)):
            return py.Attribute(result, base, fields[at][0])
    return py.Index(result, base, position)


@lowers(containers.item_at)
def _item_at(result: t.Type, base: py.Expression, position: py.Expression) -> py.Expression:
    if not result.nullable:
        return py.Index(result, base, position)
    if isinstance(base, py.Converted):
        return _convert_one(base, _item_at(t.optional(base.item.type), base.stored, position))
    sequence = base if members(base.type) is None else iterator(base)
    return build.runtime("values.containers.item_at", result, sequence, position)


@lowers(containers.lookup)
def _lookup(result: t.Type, entries: py.Expression, key: py.Expression) -> py.Expression:
    """Uses `get`, since indexing a protobuf map would add the key to it."""
    if isinstance(entries, py.Converted):
        return _convert_one(entries, _lookup(t.optional(entries.item.type), entries.stored, key))
    if has_unknown_range(entries):
        return build.runtime("values.containers.entry_at", result, entries, key)
    return build.method(entries, "get", result, key)


def _convert_one(container: py.Converted, found: py.Expression) -> py.Expression:
    missing = build.is_null(py.Assign(found.type, container.item, found))
    return build.guard([missing], container.element)


@lowers(containers.lookup_or)
def _lookup_or(
    result: t.Type, entries: py.Expression, key: py.Expression, default: py.Expression
) -> py.Expression:
    assert isinstance(entries.type, t.MapType)
    value = entries.type.value
    found = build.passing_null(lambda plain: _lookup(t.optional(value), entries, plain), key)
    match found, default:
        case py.Call(_, _, [only]), py.Constant() if not value.nullable:
            return replace(found, type=result, arguments=(only, default))
    return build.or_else(found, default, result)


@lowers(containers.keys)
def _keys(_: t.Type, entries: py.Expression) -> py.Expression:
    return iterator(entries)


@lowers(containers.slice_)
def _slice(result: t.Type, base: py.Expression, *bounds: py.Expression) -> py.Expression:
    if members(base.type) is not None:
        base = build.builtin("list", result, iterator(base))
    start, stop, step = (None if bound == build.OMITTED else bound for bound in bounds)
    return py.Slice(result, base, (start, stop, step))


@lowers(containers.join_lists)
def _join_lists(result: t.Type, left: py.Expression, right: py.Expression) -> py.Expression:
    joined = py.ListOf(result, _spread(left) + _spread(right))
    return build.typed(joined, [item_type(left.type), item_type(right.type)])


@lowers(containers.repeat)
def _repeat(result: t.Type, values: py.Expression, count: py.Expression) -> py.Expression:
    once = py.ListOf(result, _spread(values)) if isinstance(result, t.ListType) else values
    return py.Binary(result, "*", once, count)


def _spread(items: py.Expression) -> tuple[py.Expression, ...]:
    inner = items.value if isinstance(items, py.Typed) else items
    if isinstance(inner, py.ListOf):
        return inner.items
    listed = inner if isinstance(inner, py.Comprehension) else iterator(items)
    return (py.Spread(items.type, listed),)
