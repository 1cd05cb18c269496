"""Stable sorting in which nulls and NaNs come last, in either direction."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, TypeVar

_T = TypeVar("_T")


def _rank(value: Any, missing: int) -> tuple[Any, ...]:
    if value is None or value != value:
        return (missing,)
    if isinstance(value, (str, int, float, bytes, datetime)):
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
    missing = -1 if reverse else 1
    return sorted(items, key=lambda item: _rank(item, missing), reverse=reverse)
