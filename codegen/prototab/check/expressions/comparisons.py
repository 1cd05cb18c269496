"""Comparisons, membership and truth."""

from prototab.check.expressions import build, collections
from prototab.check.typing_rules import (
    Misuse,
    describe,
    is_key,
    is_number,
    may_hold_null,
    members,
    unify,
)
from prototab.model import code as c
from prototab.model import types as t


def compare(symbol: str, left: c.Expression, right: c.Expression) -> c.Expression:
    if symbol in ("!=", "not in", "is not"):
        positive = {"!=": "==", "not in": "in", "is not": "is"}[symbol]
        return _negated(compare(positive, left, right))
    if symbol == "in":
        return never_null(build.passing_null(lambda plain: _contains(plain, left), right))
    if symbol == "is" and build.NONE not in (left, right):
        raise Misuse("`is` compares only with `None`", "use `==`")
    if symbol in ("==", "is"):
        return _equals(left, right)
    return build.passing_null(lambda a, b: _ordered(symbol, a, b), left, right)


def truth(value: c.Expression) -> c.Expression:
    """The value as a Python condition, in which null is false."""
    if isinstance(value.type, t.MessageType):
        if not value.type.nullable:
            hint = "to ask whether a field is set, use `has(...)`"
            raise Misuse(f"{describe(value.type)} is always true", hint)
        return _negated(_equals(value, build.NONE))
    match value:
        case c.Conditional(_, failed, c.Constant(_, None), plain):
            return build.joined("and", [c.negate(failed), truth(plain)])
    return collections.stored(value)


def as_bool(condition: c.Expression) -> c.Expression:
    return condition if condition.type == t.BOOL else build.builtin("bool", t.BOOL, condition)


def never_null(value: c.Expression) -> c.Expression:
    """A bool that is false where it would be null."""
    return as_bool(truth(value))


def _negated(condition: c.Expression) -> c.Expression:
    if isinstance(condition, c.Constant):
        return build.boolean(not condition.value)
    return as_bool(c.negate(condition))


def _check_comparable(left: t.Type, right: t.Type) -> None:
    for enum, other in ((left, right), (right, left)):
        if isinstance(enum, t.EnumType) and is_number(other):
            hint = f'compare it with the name of a value, such as "{enum.values[0][0]}"'
            raise Misuse(f"cannot compare {describe(enum)} with a number", hint)
    names = {type_.full_name for type_ in (left, right) if isinstance(type_, t.EnumType)}
    if len(names) > 1 or not (unify(left, right) or (is_number(left) and is_number(right))):
        raise Misuse(f"cannot compare {describe(left)} with {describe(right)}")


def _equals(left: c.Expression, right: c.Expression) -> c.Expression:
    if left == build.NONE:
        left, right = right, left
    if right == build.NONE:
        failures, _ = build.unguard(left)
        if not failures or left == build.NONE:
            return build.boolean(bool(failures))
        is_guard = isinstance(left, c.Conditional) and left.then == build.NONE
        return as_bool(build.joined("or", failures)) if is_guard else build.is_null(left)
    _check_comparable(left.type, right.type)
    if isinstance(left.type, t.EnumType):
        right = collections.enum_literal(right, left.type)
    elif isinstance(right.type, t.EnumType):
        left = collections.enum_literal(left, right.type)
    if isinstance(left, c.Constant) and isinstance(right, c.Constant):
        return build.boolean(left.value == right.value)
    return c.Binary(t.BOOL, "==", _as_python(left), _as_python(right))


def _as_python(value: c.Expression) -> c.Expression:
    """protobuf's containers do not compare like Python's."""
    if isinstance(value, c.ListOf | c.DictOf | c.Comprehension | c.Lazy):
        return value
    if isinstance(value.type, t.ListType | t.MapType):
        name = "list" if isinstance(value.type, t.ListType) else "dict"
        return build.passing_null(lambda plain: build.builtin(name, plain.type, plain), value)
    return value


def _ordered(symbol: str, left: c.Expression, right: c.Expression) -> c.Expression:
    for side in (left, right):
        if isinstance(side.type, t.EnumType):
            hint = "to compare the numbers of an enum's values, use `int(...)`"
            raise Misuse(f"`{symbol}` does not apply to {describe(side.type)}", hint)
    _check_comparable(left.type, right.type)
    if not (is_key(left.type) and is_key(right.type)) or t.NEVER in (left.type, right.type):
        raise Misuse(
            f"`{symbol}` does not apply to {describe(left.type)} and {describe(right.type)}"
        )
    if may_hold_null(left.type) or may_hold_null(right.type):
        left, right = (build.runtime("ordering.rank", t.NEVER, side) for side in (left, right))
    return c.Binary(t.BOOL, symbol, left, right)


def _contains(container: c.Expression, item: c.Expression) -> c.Expression:
    def test(plain: c.Expression) -> c.Expression:
        if isinstance(container.type, t.MapType) and collections.has_unknown_range(container):
            return build.runtime("containers.has_key", t.BOOL, container, plain)
        return c.Binary(t.BOOL, "in", plain, container)

    if item == build.NONE and isinstance(container.type, t.MapType | t.StrType | t.BytesType):
        return build.boolean(False)
    if isinstance(container.type, t.MapType):
        container = collections.stored(container)
        return build.passing_null(test, collections.map_key(container, item))
    if isinstance(container.type, t.StrType | t.BytesType):
        _check_comparable(t.STR if isinstance(container.type, t.StrType) else t.BYTES, item.type)
        return build.passing_null(test, item)
    if not isinstance(container.type, t.ListType) and members(container.type) is None:
        raise Misuse(
            f"`in` looks in a list, a tuple, a map or text, not {describe(container.type)}"
        )
    inner = collections.item_type(container)
    _check_comparable(item.type, inner)
    if isinstance(container, c.Typed) and isinstance(container.value, c.ListOf):
        container = container.value
    if isinstance(item.type, t.EnumType):
        container = collections.enum_literal(container, item.type)
    elif isinstance(inner, t.EnumType):
        item = collections.enum_literal(item, inner)
    return test(_as_python(item))
