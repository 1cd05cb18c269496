"""The columns of a table and the members of a struct, where a schema decides them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from ..descriptors import has_presence, known_fields

MOST_LEAVES = 20_000
"""Parquet has a column for each plain value in a struct. A message with more is JSON text."""


def may_be_null(field: Any) -> bool:
    """A declared default stands in for an unset field, but not for the member of a oneof."""
    return has_presence(field) and (not field.has_default_value or bool(field.containing_oneof))


def distinct_ids(
    fields: Sequence[tuple[str, int]],
    taken: Iterable[str] = (),
    fold: Callable[[str], str] = str.lower,
) -> list[str]:
    """Ids that SQL can tell apart, for fields with these names and numbers.

    The first field keeps a name. Later ones add their number, until it is no other field's name.
    """
    used, wanted = set(map(fold, taken)), {fold(name) for name, _ in fields}
    ids = []
    for name, number in fields:
        id_ = name
        while fold(id_) in used or (id_ != name and fold(id_) in wanted):
            id_ += f"_{number}"
        used.add(fold(id_))
        ids.append(id_)
    return ids


def members(message: Any) -> list[tuple[str, Any]]:
    """Of its struct: the name of each, and its field."""
    fields = known_fields(message)
    counts = Counter(field.name for field in fields)
    names = [f.full_name if f.is_extension and counts[f.name] > 1 else f.name for f in fields]
    ids = distinct_ids([(name, field.number) for name, field in zip(names, fields, strict=True)])
    return list(zip(ids, fields, strict=True))


def fits_a_struct(message: Any) -> bool:
    """Any other is JSON text. Parquet has no struct without fields."""
    is_fixed = bool(known_fields(message)) and not holds_itself(message)
    return is_fixed and leaf_count(message) <= MOST_LEAVES


@cache
def holds_itself(message: Any) -> bool:
    seen, unvisited = set(), [message]
    while unvisited:
        for field in known_fields(unvisited.pop()):
            if (inner := field.message_type) and inner.full_name not in seen:
                seen.add(inner.full_name)
                unvisited.append(inner)
    return message.full_name in seen


@cache
def leaf_count(message: Any) -> int:
    """How many plain values it has as a struct, at all depths."""
    if holds_itself(message):
        return 1
    inner = (field.message_type for field in known_fields(message))
    return sum(leaf_count(each) if each else 1 for each in inner) or 1
