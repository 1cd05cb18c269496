"""What a framing gives: groups of records, and the reason for each that cannot be had."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from .content import CHUNK, MAX_BYTES, CutShort

_T = TypeVar("_T")


class BadRecord(ValueError):
    """One record cannot be read; those after it can."""


class LostPlace(BadRecord):
    """Where the next record starts is not known."""


class Truncated(LostPlace):
    def __init__(self, cause: str, start: bytes = b"", length: int = MAX_BYTES) -> None:
        super().__init__(f"the input is truncated: {cause}")
        self.start, self.length = start, length
        """What there is of the record, and how long it should be."""


Parts = Iterator[list[bytes] | BadRecord]


def grouped(
    items: Iterable[_T | BadRecord], size_of: Callable[[_T], int]
) -> Iterator[list[_T] | BadRecord]:
    group: list[_T] = []
    size = 0
    try:
        for item in items:
            if not isinstance(item, BadRecord):
                group.append(item)
                size += size_of(item) + 64
                if size < 2 * CHUNK:
                    continue
            if group:
                yield group
            group, size = [], 0
            if isinstance(item, BadRecord):
                yield item
    except (LostPlace, CutShort) as error:
        yield from [group] if group else []
        yield error if isinstance(error, LostPlace) else LostPlace(str(error))
    else:
        yield from [group] if group else []
