"""Walks that keep a stack: through spans of time, and along links."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar

_Node = TypeVar("_Node")
_Duration = TypeVar("_Duration", int, "int | None")


def nesting(
    spans: Iterable[tuple[int | None, _Duration]],
) -> list[tuple[int | None, int, _Duration]]:
    """For each (start, duration): the position of the span around it, its depth, its own time."""
    listed = list(spans)
    parents: list[int | None] = [None] * len(listed)
    depths, taken = [0] * len(listed), [0] * len(listed)
    outer_first = sorted(
        (start, -max(duration, 0), position)
        for position, (start, duration) in enumerate(listed)
        if start is not None and duration is not None
    )
    around: list[list[int]] = []  # Each starts where the spans inside it have reached.
    for start, negated, position in outer_first:
        end = start - negated
        while around and around[-1][1] < end:
            around.pop()
        if around:
            covered, _, parent = around[-1]
            parents[position], depths[position] = parent, len(around)
            if end > covered:
                taken[parent] += end - max(start, covered)
                around[-1][0] = end
        around.append([start, end, position])
    times: list[Any] = [time for _, time in listed]
    own: list[Any] = [time and time - inside for time, inside in zip(times, taken, strict=True)]
    return list(zip(parents, depths, own, strict=True))


def reached(
    starts: Iterable[_Node | None], links: Iterable[tuple[_Node | None, _Node | None]]
) -> dict[_Node, _Node]:
    """For all that the (source, target) links lead to, the first of the starts that gets there."""
    targets: defaultdict[_Node, list[_Node]] = defaultdict(list)
    for source, target in links:
        if source is not None and target is not None:
            targets[source].append(target)
    origins = {start: start for start in starts if start is not None}
    for origin in list(origins):
        waiting = [origin]
        while waiting:
            for node in targets.get(waiting.pop(), ()):
                if node not in origins:
                    origins[node] = origin
                    waiting.append(node)
    return origins
