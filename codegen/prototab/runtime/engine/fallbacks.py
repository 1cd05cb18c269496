"""Says why Python computes rows, though the engine is installed."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ..errors import Note

_T = TypeVar("_T")
_LOGGER = "prototab.native"
WOULD_HOLD = "needs all of a stream at once, which Python only passes over"
LARGE, MANY_ROWS = 2**24, 2**18
"""Python takes seconds for so many bytes or rows, and the user is told without asking."""


class Fallbacks:
    """Of one input."""

    def __init__(self, size: Callable[[], int], warn: Callable[[str], None] | None) -> None:
        """`size` gives how much of the input has been read. Without `warn`, a note is logged."""
        self._size, self._warn = size, warn
        self._declined: Counter[str] = Counter()
        self._handed_over: Counter[str] = Counter()
        self._told: set[str] = set()

    def watching(
        self, table: str, reason: str, work: Iterable[_T], part: int | None = None
    ) -> Iterator[_T]:
        """`work` is Python's, on a part of a stream that has so many bytes, or on all of the input."""
        log_decline(table, reason)
        self._declined[table] += part or 0

        def size() -> int:
            return min(self._declined[table], self._size()) if part else self._size()

        self._tell(table, reason, size())
        for item in work:
            yield item
            self._tell(table, reason, size())

    def hand_over(self, table: str, rows: int) -> None:
        """Counts rows that the engine gives as tuples. Only a command tells of many, as a program
        may have asked for just those.
        """
        self._handed_over[table] += rows
        if self._warn and self._handed_over[table] >= MANY_ROWS and table not in self._told:
            self._told.add(table)
            reason = "sorting, a limit, a page or added columns take its rows one by one"
            tell(self._warn, f"writes {table}", reason)

    def _tell(self, table: str, reason: str, size: int) -> None:
        if size < LARGE or table in self._told:
            return
        self._told.add(table)
        tell(self._warn, f"computes {table}", reason)


def tell(warn: Callable[[str], None] | None, work: str, reason: str) -> None:
    """Without `warn`, the note is logged."""
    note = Note(f"Python {work}, more slowly than the engine would: {reason}")
    if warn:
        warn(note)
    else:
        import logging

        logging.getLogger(_LOGGER).warning("%s", note)


def log_decline(table: str, reason: object) -> None:
    # Importing it takes time, and nobody listens who has not.
    if logging := sys.modules.get("logging"):
        logging.getLogger(_LOGGER).debug("Python computes %s: %s", table, str(reason))
