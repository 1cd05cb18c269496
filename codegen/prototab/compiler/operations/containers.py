"""Lists, tuples and maps: reading them, and making one from another."""

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Cost, Expression, Nulls, Ruling
from prototab.compiler.operations import coercions, singles, text, type_rules
from prototab.compiler.operations.coercions import SIZE, enum_literal
from prototab.compiler.operations.declaring import function, operation, wrong
from prototab.compiler.operations.type_rules import Misuse, describe, item_type, members


@function("len")
@operation("len")
def length(values: Expression) -> Ruling:
    if not isinstance(values.type, t.ListType | t.MapType | t.TupleType | t.StrType | t.BytesType):
        raise wrong("len", "a list, a map or text", values.type)
    return t.COUNT


def index(base: Expression, key: Expression) -> Expression:
    if isinstance(base.type, t.MapType):
        return lookup(base, key)
    if not type_rules.integer_bounds(key.type):
        raise Misuse(f"an index must be `int`, not {describe(key.type)}")
    items = members(base.type)
    if items is not None and isinstance(key, e.Constant) and isinstance(key.value, int):
        if not -len(items) <= key.value < len(items):
            raise Misuse(f"{describe(base.type)} has no item {key.value}")
        return member(base, e.constant(int(key.value)))
    if not isinstance(base.type, t.ListType | t.StrType | t.BytesType) and items is None:
        raise Misuse(f"{describe(base.type)} cannot be indexed")
    return item_at(base, key)


@operation("[]")
def member(base: Expression, position: Expression) -> Ruling:
    """Of a tuple or a record, at a constant position that it has."""
    assert isinstance(position, e.Constant) and isinstance(position.value, int)
    return (members(base.type) or ())[position.value]


@operation("[]")
def item_at(base: Expression, position: Expression) -> Ruling:
    match base, position:
        # Splitting at a separator always gives a piece.
        case e.Apply(_, applied, [_, separator, *_]), e.Constant(_, 0 | -1) if (
            applied in (text.METHODS["split"], text.METHODS["rsplit"]) and separator != e.OMITTED
        ):
            return t.STR
    return t.optional(item_type(base.type))


def map_key(entries: Expression, key: Expression) -> Expression:
    """The key, or null if it is a number that protobuf would refuse for this map."""
    assert isinstance(entries.type, t.MapType)
    wanted = entries.type.key
    if isinstance(wanted, t.EnumType):
        key, wanted = enum_literal(key, wanted), t.STR
    written = isinstance(entries, e.Apply) and entries.operation is coercions.dict_of
    if isinstance(key.type, t.EnumType) and isinstance(entries, e.Apply) and written:
        for name in entries.operands[::2]:
            enum_literal(name, key.type)
    if wanted != t.NEVER and not type_rules.is_assignable(t.required(key.type), wanted):
        raise Misuse(f"the keys of this map are {describe(wanted)}, not {describe(key.type)}")
    return coercions.within(key, e.TypeName(wanted)) if wanted in t.FIELD_INTEGERS else key


def _value_type(entries: Expression) -> t.Type:
    assert isinstance(entries.type, t.MapType)
    return entries.type.value


@operation("[]")
def lookup(entries: Expression, key: Expression) -> Ruling:
    return t.optional(_value_type(entries)), [entries, map_key(entries, key)]


@operation("get", nulls=Nulls.FIRST, branches=True)
def lookup_or(entries: Expression, key: Expression, default: Expression) -> Ruling:
    """The default stands in for a missing key, a null key and a null value."""
    found, default = singles.alike(Expression(t.required(_value_type(entries))), default)
    result = type_rules.common_type([found.type, default.type], "the arguments of `coalesce`")
    return result, [entries, map_key(entries, key), default]


@operation("keys", cost=Cost.SORTING)
def keys(entries: Expression) -> Ruling:
    return t.ListType(item_type(entries.type))


@operation("values", cost=Cost.SORTING)
def values(entries: Expression) -> Ruling:
    """In the order of their keys."""
    return t.ListType(_value_type(entries))


@operation("items", cost=Cost.SORTING)
def items(entries: Expression) -> Ruling:
    return t.ListType(t.TupleType((item_type(entries.type), _value_type(entries))))


@operation("[:]", cost=Cost.LINEAR)
def slice_(base: Expression, start: Expression, stop: Expression, step: Expression) -> Ruling:
    for bound in (start, stop, step):
        if bound != e.OMITTED and not type_rules.integer_bounds(bound.type):
            raise Misuse(f"a slice's bounds must be `int`, not {describe(bound.type)}")
    result = t.STR if isinstance(base.type, t.StrType) else t.required(base.type)
    if members(result) is not None:
        result = t.ListType(item_type(result))
    if not isinstance(result, t.ListType | t.StrType | t.BytesType):
        raise Misuse(f"{describe(base.type)} cannot be sliced")
    return result, [base, start, stop, step if step == e.OMITTED else coercions.step(step)]


@operation("+")
def append(left: Expression, right: Expression) -> Ruling:
    """Of text, bytes or tuples."""
    if isinstance(left.type, t.TupleType) and isinstance(right.type, t.TupleType):
        return t.TupleType(left.type.items + right.type.items)
    if isinstance(left.type, t.BytesType) and isinstance(right.type, t.BytesType):
        return t.BytesType(hex=left.type.hex and right.type.hex)
    return t.STR


@operation("+", cost=Cost.LINEAR)
def join_lists(left: Expression, right: Expression) -> Ruling:
    types = [item_type(left.type), item_type(right.type)]
    return t.ListType(type_rules.common_type(types, "the items of joined lists"))


@operation("*", cost=Cost.LINEAR)
def repeat(values: Expression, count: Expression) -> Ruling:
    result = t.required(values.type) if isinstance(values.type, t.ListType) else t.STR
    return result, [values, coercions.within(count, e.TypeName(SIZE))]
