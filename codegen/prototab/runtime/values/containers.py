"""Reading lists and maps, with null for what is not there."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, cast

from .ordering import ordered

_T = TypeVar("_T")
_Key = TypeVar("_Key")
_LONGEST_RANGE = 2**24


def item_at(items: Sequence[_T], index: int) -> _T | None:
    size = len(items)
    return items[index] if -size <= index < size else None


def first(items: Iterable[_T | None]) -> _T | None:
    return next(iter(items), None)


def has_key(entries: Mapping[int, object], key: int) -> bool:
    try:
        return key in entries
    except ValueError:  # A protobuf map refuses a number that its keys cannot hold.
        return False


def entry_at(entries: Mapping[int, _T], key: int) -> _T | None:
    return entries[key] if has_key(entries, key) else None


def present(values: Iterable[_T | None]) -> Iterator[_T]:
    return (value for value in values if value is not None)


def bounded_range(*bounds: int) -> range | None:
    """Null for a length that only corrupt data would ask for."""
    numbers = range(*bounds)
    return None if numbers[_LONGEST_RANGE:] else numbers


def map_keys(entries: Mapping[_Key, object]) -> list[_Key]:
    keys: list[Any] = list(entries)
    keys.sort()
    return keys


def map_values(entries: Mapping[Any, _T]) -> list[_T]:
    return [entries[key] for key in sorted(entries)]


def map_items(entries: Mapping[_Key, _T]) -> list[tuple[_Key, _T]]:
    return [(key, entries[key]) for key in map_keys(entries)]


def map_dict(entries: Mapping[Any, _T]) -> dict[Any, _T]:
    """In no fixed order. A plain loop is the quickest way through a protobuf map."""
    copy = {}
    for key in entries:
        copy[key] = entries[key]
    return copy


def groups(pairs: Iterable[tuple[_Key, _T]]) -> list[tuple[_Key, list[_T]]]:
    found = index_of(pairs)
    return [(key, found[key]) for key in ordered(found)]


def float_groups(pairs: Iterable[tuple[_Key, _T]]) -> list[tuple[_Key, list[_T]]]:
    """As `groups`, for keys that may hold NaN, which equals nothing but its own object."""
    return groups((_one_nan(key), item) for key, item in pairs)


def distinct(values: Iterable[_Key]) -> list[_Key]:
    """Null and NaN both come last, in the order in which they were met."""
    return ordered(dict.fromkeys(map(_one_nan, dict.fromkeys(values))))


def _one_nan(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_one_nan, key))
    return math.nan if key != key else key


def with_new_nans(key: _Key) -> _Key:
    """So that a NaN in it is found nowhere, not even in the list that it came from."""
    made: Any = key
    if isinstance(key, tuple):
        made = tuple(map(with_new_nans, key))
    elif key != key:
        made = float("nan")
    return cast("_Key", made)


def index_of(pairs: Iterable[tuple[Any, _T]]) -> dict[Any, list[_T]]:
    found: defaultdict[Any, list[_T]] = defaultdict(list)
    for key, item in pairs:
        found[key].append(item)
    return found
