"""Stable sorting in which nulls and NaNs come last, in either direction."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from itertools import chain
from operator import eq, itemgetter
from typing import Any, TypeVar

_T = TypeVar("_T")
_PLAIN = {str, int, float, bool, bytes, date, datetime}


def _rank(value: Any, missing: int) -> tuple[Any, ...]:
    if value is None or value != value:
        return (missing,)
    if isinstance(value, (str, int, float, bytes, date)):
        return (0, value)
    if isinstance(value, Sequence):
        return (0, [_rank(item, missing) for item in value])
    return (0,)  # A message or a map rides along in a tuple, and decides nothing.


def sort_by(items: Iterable[_T], key: Callable[[_T], Any], reverse: bool = False) -> list[_T]:
    """Sorts by a plain value: no tuple."""
    present: list[_T] = []
    missing: list[_T] = []
    for item in items:
        value = key(item)
        (missing if value is None or value != value else present).append(item)
    present.sort(key=key, reverse=reverse)
    return present + missing


def rank(value: object) -> tuple[Any, ...]:
    """A sort key for any value, also a tuple or list that holds nulls."""
    return _rank(value, 1)


def ordered(items: Iterable[_T], reverse: bool = False) -> list[_T]:
    listed: list[Any] = list(items)
    missing = -1 if reverse else 1
    key = None if _are_plain(listed) else lambda item: _rank(item, missing)
    return sorted(listed, key=key, reverse=reverse)


def _are_plain(values: list[Any]) -> bool:
    """Whether Python's own order, which is several times quicker, is right for them."""
    types = set(map(type, values))
    if types == {tuple}:
        return _are_plain(list(chain.from_iterable(values)))
    return types <= _PLAIN and (float not in types or all(map(eq, values, values)))


def ordered_by(pairs: Iterable[tuple[Any, _T]], reverse: bool = False) -> list[_T]:
    """The items of `(key, item)` pairs, in the order of their keys."""
    ranked = _with_comparable_keys(pairs, -1 if reverse else 1)
    return [item for _, item in sort_by(ranked, itemgetter(0), reverse)]


def least_by(pairs: Iterable[tuple[Any, _T]]) -> _T | None:
    return _picked(min, _with_comparable_keys(pairs, 1))


def greatest_by(pairs: Iterable[tuple[Any, _T]]) -> _T | None:
    return _picked(max, _with_comparable_keys(pairs, -1))


def _picked(pick: Callable[..., Any], pairs: Iterable[tuple[Any, _T]]) -> _T | None:
    keyed = (pair for pair in pairs if pair[0] is not None and pair[0] == pair[0])
    item: _T | None = pick(keyed, key=itemgetter(0), default=(None, None))[1]
    return item


def _with_comparable_keys(pairs: Iterable[tuple[Any, _T]], missing: int) -> list[tuple[Any, _T]]:
    return [(_rank(key, missing) if isinstance(key, tuple) else key, item) for key, item in pairs]
