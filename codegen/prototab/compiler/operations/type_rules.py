"""How types relate, and how they are named in messages."""

import sys

from prototab.compiler.model import types as t

FLOAT_SIZED = t.IntType(-int(sys.float_info.max), int(sys.float_info.max))
"""Every integer is kept in this range, so that making it a float cannot fail."""

_SCALARS = (t.BoolType, t.IntType, t.FloatType, t.StrType, t.BytesType, t.DatetimeType, t.DateType)
_NAMES = {
    t.BoolType: "bool",
    t.IntType: "int",
    t.FloatType: "float",
    t.StrType: "str",
    t.BytesType: "bytes",
    t.DatetimeType: "datetime",
    t.DateType: "date",
    t.DurationType: "duration",
    t.NeverType: "None",
}


class Misuse(Exception):
    """A fault in an expression. Whoever knows the expression's position adds it."""

    def __init__(self, message: str, hint: str = "") -> None:
        self.message, self.hint = message, hint


def describe(type_: t.Type) -> str:
    """The type as a spec would write it, in backquotes."""
    return f"`{_spell(type_)}`"


def _spell(type_: t.Type) -> str:
    match type_:
        case t.MessageType(name) | t.EnumType(name) | t.RecordType(name):
            return name
        case t.ListType(item):
            return f"list[{_spell(item)}]"
        case t.TupleType(items):
            return f"tuple[{', '.join(map(_spell, items))}]"
        case t.MapType(key, value):
            return f"dict[{_spell(key)}, {_spell(value)}]"
    return _NAMES[type(type_)]


def is_scalar(type_: t.Type) -> bool:
    return isinstance(type_, _SCALARS)


def is_number(type_: t.Type) -> bool:
    return isinstance(type_, t.BoolType | t.IntType | t.FloatType)


def may_be_int(type_: t.Type) -> bool:
    return type_.mixed if isinstance(type_, t.FloatType) else is_number(type_)


def holds_floats(type_: t.Type) -> bool:
    return any(isinstance(leaf, t.FloatType) for leaf in leaves(type_))


def integer_bounds(type_: t.Type) -> t.IntType | None:
    if isinstance(type_, t.BoolType):
        return t.IntType(0, 1)
    return t.IntType(type_.low, type_.high) if isinstance(type_, t.IntType) else None


def fits(inner: t.IntType, outer: t.IntType) -> bool:
    return outer.low <= inner.low and inner.high <= outer.high


def members(type_: t.Type) -> tuple[t.Type, ...] | None:
    """The item types of a tuple or a record."""
    if isinstance(type_, t.RecordType):
        return tuple(member for _, member in type_.fields)
    return type_.items if isinstance(type_, t.TupleType) else None


def leaves(type_: t.Type) -> list[t.Type]:
    """The type itself, or what a tuple holds at any depth."""
    inner = members(type_)
    return [type_] if inner is None else [leaf for item in inner for leaf in leaves(item)]


def is_key(type_: t.Type) -> bool:
    """Whether values can be hashed and ordered."""
    return all(is_scalar(leaf) or leaf == t.NULL for leaf in leaves(type_))


def may_hold_null(type_: t.Type) -> bool:
    return type_.nullable or any(map(may_hold_null, members(type_) or ()))


def is_plainly_ordered(type_: t.Type) -> bool:
    """Whether values can be compared with no rule for null, or for what has no order."""
    return is_key(type_) and not may_hold_null(type_)


def unify(first: t.Type, second: t.Type) -> t.Type | None:
    """The narrowest type that holds the values of both."""
    both = _unify_required(t.required(first), t.required(second))
    return both and t.optional(both, first.nullable or second.nullable)


def _unify_required(first: t.Type, second: t.Type) -> t.Type | None:
    if first == second or second == t.NEVER:
        return first
    match first, second:
        case t.NeverType(), _:
            return second
        case t.IntType() as a, t.IntType() as b:
            both = t.IntType(min(a.low, b.low), max(a.high, b.high))
            return t.UINT64 if both == t.UINT64 and (a.unsigned or b.unsigned) else both
        case t.IntType() | t.FloatType(), t.IntType() | t.FloatType():
            return t.FloatType(mixed=may_be_int(first) or may_be_int(second))
        case t.BytesType() as this, t.BytesType() as that:
            named = [side for side in (this, that) if side.field]
            return named[0] if len(named) == 1 else t.BytesType(hex=this.hex and that.hex)
        case t.StrType(), t.StrType():
            return t.STR
        case t.ListType(left), t.ListType(right):
            item = unify(left, right)
            return item and t.ListType(item)
        case t.MapType() as one, t.MapType() as other:
            key, value = unify(one.key, other.key), unify(one.value, other.value)
            return key and value and t.MapType(key, value)
    lefts, rights = members(first), members(second)
    if lefts is None or rights is None or len(lefts) != len(rights):
        return None
    items = tuple(filter(None, map(unify, lefts, rights)))
    return t.TupleType(items) if len(items) == len(lefts) else None


def common_type(types: list[t.Type], what: str) -> t.Type:
    common: t.Type = t.NEVER
    for type_ in types:
        unified = unify(common, type_)
        if unified is None:
            raise Misuse(f"{what} must have one type, not {describe(common)} and {describe(type_)}")
        common = unified
    return common


def item_type(type_: t.Type) -> t.Type:
    """What a loop over a value of the type gives."""
    match type_:
        case t.ListType(item) | t.MapType(item):
            return item
        case t.StrType():
            return t.STR
        case t.BytesType():
            return t.IntType(0, 255)
    if (items := members(type_)) is not None:
        return common_type(list(items), "the items of a tuple that is used as a list")
    hint = "loop over one of its repeated fields" if isinstance(type_, t.MessageType) else ""
    raise Misuse(f"cannot loop over {describe(type_)}", hint)


def is_assignable(value: t.Type, declared: t.Type) -> bool:
    if value.nullable and not declared.nullable:
        return False
    match value, declared:
        case t.NeverType(), _:
            return True
        case t.IntType(), t.IntType() | t.FloatType():
            return True
        case (t.FloatType(), t.FloatType()) | (t.BytesType(), t.BytesType()):
            return True
        case t.EnumType(), t.StrType() if not isinstance(declared, t.EnumType):
            return True
        case t.ListType(item), t.ListType(declared_item):
            return is_assignable(item, declared_item)
        case t.MapType() as given, t.MapType() as wanted:
            return is_assignable(given.key, wanted.key) and is_assignable(given.value, wanted.value)
        case _, t.TupleType(wanted_items) if (items := members(value)) is not None:
            return len(items) == len(wanted_items) and all(map(is_assignable, items, wanted_items))
    return t.required(value) == t.required(declared)
