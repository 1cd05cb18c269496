"""Spreads spans over tracks, since viewers drop those that overlap on one without nesting."""

from collections.abc import Iterable
from heapq import heappop, heappush
from typing import TypeVar

_T = TypeVar("_T")


def tracks(spans: Iterable[tuple[int | None, int | None, _T]]) -> list[list[_T]]:
    """The items of `(start, duration, item)`, in their order, by track.

    The first track has all that nest. Each other span takes the lowest in which it meets none.
    """
    items: list[_T] = []
    outer_first = []
    for index, (start, duration, item) in enumerate(spans):
        items.append(item)
        if start is not None:
            outer_first.append((start, -duration if duration and duration > 0 else 0, index))
    outer_first.sort()
    numbers = [0] * len(items)
    around: list[int] = []
    busy: list[tuple[int, int]] = []
    idle: list[int] = []
    for start, negated, index in outer_first:
        end = start - negated
        while around and around[-1] <= start:
            around.pop()
        if not around or end <= around[-1]:
            around.append(end)
            continue
        while busy and busy[0][0] < start:
            heappush(idle, heappop(busy)[1])
        numbers[index] = heappop(idle) if idle else len(busy) + 1
        heappush(busy, (end, numbers[index]))
    found: list[list[_T]] = [[] for _ in range(max(numbers, default=-1) + 1)]
    for number, item in zip(numbers, items, strict=True):
        found[number].append(item)
    return found
