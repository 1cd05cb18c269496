"""What a framing gives: groups of records, and the reason for each that cannot be had."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from .content import CHUNK, MAX_BYTES, Content, CutShort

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


class NoValue(BadRecord):
    """A null in the place of a record, such as Kafka's tombstone. It is counted, and no fault."""


Parts = Iterator[Sequence[bytes] | BadRecord]


class Style(NamedTuple):
    line_feeds: bool = False
    """Whether a line feed follows each record."""
    bare: bool = False
    """Whether the records are known to be binary messages, with nothing around them."""
    cut: Callable[[Content, bool], Sequence[bytes]] | None = None
    """A quicker way to the next plain records that have lengths, given `line_feeds`."""


class Splitter(NamedTuple):
    """A framing."""

    split: Callable[[Content, Style], Parts]
    overhead: int
    """About how many bytes it adds to a record."""
    digits: float = 0
    """If it is text, how many characters it takes for a byte."""
    takes_line_feeds: bool = False
    frame: Callable[[bytes], bytes] | None = None
    """Gives a record as it is written, or a ValueError that says why it cannot be."""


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
