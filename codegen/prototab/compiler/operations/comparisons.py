"""Comparisons and membership."""

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Cost, Expression, Nulls, Operation, Ruling
from prototab.compiler.operations import containers, logic, singles, type_rules
from prototab.compiler.operations.coercions import enum_literal, list_of, written_items
from prototab.compiler.operations.declaring import operation
from prototab.compiler.operations.type_rules import Misuse, describe, is_number, item_type

_NEGATIVES = {"!=": "==", "not in": "in", "is not": "is"}


def compare(symbol: str, left: Expression, right: Expression) -> Expression:
    if symbol in _NEGATIVES:
        return logic.negation(compare(_NEGATIVES[symbol], left, right))
    if symbol == "in":
        return _contains(left, right)
    if symbol in ORDERINGS:
        return ORDERINGS[symbol](left, right)
    if e.NONE in (left, right):
        return logic.is_null(right if left == e.NONE else left)
    if symbol == "is":
        raise Misuse("`is` compares only with `None`", "use `==`")
    return equal(left, right)


_WRITTEN_TIMES: dict[frozenset[type[t.Type]], str] = {
    frozenset((t.DatetimeType, t.StrType)): 'write a time as `datetime("2024-01-31T12:00:00")`',
    frozenset((t.DateType, t.StrType)): 'write a date as `datetime("2024-01-31").date()`',
    frozenset((t.DatetimeType, t.DateType)): "take the time's `.date()`",
}


def _check_comparable(left: t.Type, right: t.Type) -> None:
    for enum, other in ((left, right), (right, left)):
        if isinstance(enum, t.EnumType) and is_number(other):
            hint = f'compare it with the name of a value, such as "{enum.values[0][0]}"'
            raise Misuse(f"cannot compare {describe(enum)} with a number", hint)
    names = {type_.full_name for type_ in (left, right) if isinstance(type_, t.EnumType)}
    if len(names) > 1 or not (
        type_rules.unify(left, right) or (is_number(left) and is_number(right))
    ):
        hint = _WRITTEN_TIMES.get(frozenset((type(left), type(right))), "")
        raise Misuse(f"cannot compare {describe(left)} with {describe(right)}", hint)


def _matched(
    left: Expression, right: Expression, right_item: t.Type
) -> tuple[Expression, Expression]:
    """Both sides, with what is written out on one side fitted to the other."""
    _check_comparable(left.type, right_item)
    if isinstance(left.type, t.EnumType):
        return left, enum_literal(right, left.type)
    if isinstance(right_item, t.EnumType):
        return enum_literal(left, right_item), right
    if singles.is_single(left.type):
        if (items := written_items(right)) is not None:
            return left, list_of(*map(singles.rounded, items))
        return left, singles.rounded(right)
    if singles.is_single(right_item):
        return singles.rounded(left), right
    return left, right


@operation("==", nulls=Nulls.SEE)
def equal(left: Expression, right: Expression) -> Ruling:
    """Null equals only null."""
    left, right = _matched(left, right, right.type)
    if isinstance(left, e.Constant) and isinstance(right, e.Constant):
        return e.constant(left.value == right.value)
    return t.BOOL, [left, right]


def _ordering(symbol: str) -> Operation:
    @operation(symbol)
    def rule(left: Expression, right: Expression) -> Ruling:
        types = [t.required(left.type), t.required(right.type)]
        for type_ in types:
            if isinstance(type_, t.EnumType):
                hint = "to compare the numbers of an enum's values, use `int(...)`"
                raise Misuse(f"`{symbol}` does not apply to {describe(type_)}", hint)
        sides = _matched(left, right, right.type)
        if not all(map(type_rules.is_key, types)) or t.NEVER in types:
            raise Misuse(f"`{symbol}` does not apply to {' and '.join(map(describe, types))}")
        return t.BOOL, sides

    return rule


ORDERINGS = {symbol: _ordering(symbol) for symbol in ("<", "<=", ">", ">=")}


def _contains(item: Expression, container: Expression) -> Expression:
    """Always true or false: nothing is in null."""
    if item == e.NONE and isinstance(container.type, t.MapType | t.StrType | t.BytesType):
        return e.constant(False)
    if isinstance(container.type, t.MapType):
        return logic.truth(in_map(container, item))
    if isinstance(container.type, t.StrType | t.BytesType):
        return logic.truth(in_text(container, item))
    if not isinstance(container.type, t.ListType) and type_rules.members(container.type) is None:
        raise Misuse(
            f"`in` looks in a list, a tuple, a map or text, not {describe(container.type)}"
        )
    return logic.truth(in_list(container, item))


@operation("in")
def in_map(entries: Expression, key: Expression) -> Ruling:
    return t.BOOL, [entries, containers.map_key(entries, key)]


@operation("in")
def in_text(text: Expression, part: Expression) -> Ruling:
    _check_comparable(t.STR if isinstance(text.type, t.StrType) else t.BYTES, part.type)
    return t.BOOL


@operation("in", nulls=Nulls.FIRST, cost=Cost.LINEAR)
def in_list(values: Expression, item: Expression) -> Ruling:
    item, values = _matched(item, values, item_type(values.type))
    return t.BOOL, [values, item]
