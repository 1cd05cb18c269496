"""Operations that no spec writes: the planner puts them in."""

from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Cost, Expression, Nulls, Ruling
from prototab.compiler.operations.declaring import operation
from prototab.compiler.operations.type_rules import item_type


@operation("index", cost=Cost.LINEAR)
def index_of(pairs: Expression) -> Ruling:
    """The items of `(key, item)` pairs by their keys, which may be null."""
    assert isinstance(pair := item_type(pairs.type), t.TupleType)
    return t.MapType(t.NEVER, t.ListType(pair.items[1]))


@operation(nulls=Nulls.SEE)
def matches(index: Expression, key: Expression) -> Ruling:
    """The items under a key, in their first order."""
    assert isinstance(index.type, t.MapType)
    return index.type.value


@operation("set", cost=Cost.LINEAR)
def members_of(values: Expression) -> Ruling:
    return t.MapType(t.NEVER, t.NULL)


@operation("in", nulls=Nulls.FIRST)
def is_member(members: Expression, item: Expression) -> Ruling:
    return t.BOOL


@operation(nulls=Nulls.SEE)
def memory(value: Expression) -> Ruling:
    """Empty at first. `value` names the type of what it will hold."""
    return t.MemoryType(value.type)


@operation("per_key", nulls=Nulls.SEE, branches=True)
def remembered(memory: Expression, key: Expression, value: Expression) -> Ruling:
    """The value, which is computed only if the memory has none for the key."""
    return value.type


@operation("", nulls=Nulls.SEE)
def known_as(value: Expression, type_: Expression) -> Ruling:
    """A value in the place of a variable that held it, with the type known there."""
    return value if value.type == type_.type else type_.type
