"""Parses a stream's records in batches, and skips the bad ones if that is asked for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from google.protobuf.message import Message

from .forms import NoKnownField, has_data
from .parts import BadRecord, LostPlace, Truncated
from .request import Request
from .stream import Batch

_T = TypeVar("_T")
_CHECKED_THOROUGHLY = 8
_BATCH_RECORDS = 512
_MOST_WITHOUT_DATA = 10_000


class Wording(NamedTuple):
    advice: str = ""
    """What is added to the cause of a failure."""
    numbers_first: bool = True
    """Whether the first record is called so. It may be the only one."""


class Parser(Generic[_T]):
    def __init__(
        self,
        request: Request,
        one: Callable[[_T], list[Message]],
        size_of: Callable[[_T], int],
        quickly: Callable[[list[_T]], Sequence[Message] | None] | None = None,
        wording: Wording | None = None,
        may_slip: bool = False,
    ) -> None:
        """`quickly` gives None if a record needs `one`, which raises a ValueError for a bad one.

        With `may_slip`, a bad record may mean a wrong length, and that what follows is no record.
        """
        self._request, self._one, self._size_of, self._quickly = request, one, size_of, quickly
        self._wording, self._may_slip = wording or Wording(), may_slip
        self._number = self._skipped = 0
        self._has_data = False
        self._foreign: NoKnownField | None = None
        self._first_fault = self._lost = ""
        self._doubtful: list[Message] | None = None
        """The records without data since a bad one. They count if a good one follows."""

    def batches(self, parts: Iterable[list[_T] | BadRecord]) -> Iterator[Batch]:
        try:
            for part in parts:
                if isinstance(part, BadRecord):
                    self._number += 1
                    self._skip(part)
                    continue
                for at in range(0, len(part), _BATCH_RECORDS):
                    items = part[at : at + _BATCH_RECORDS]
                    yield Batch(self._parsed(items), sum(map(self._size_of, items)))
            self._require_data()
            yield Batch(self._doubtful or [], 0)
        except GeneratorExit:
            self._warn()
            raise
        self._warn()

    def _parsed(self, items: list[_T]) -> Sequence[Message]:
        messages: list[Message] = []
        tried = False
        for at, item in enumerate(items):
            if self._quickly and self._trusted() and not tried:
                if (rest := self._quickly(items[at:])) is not None:
                    self._number += len(items) - at
                    return [*messages, *rest] if messages else rest
                tried = True
            messages += self._parsed_one(item)
        if self._number >= _MOST_WITHOUT_DATA and self._foreign:
            self._require_data()
        return messages

    def _trusted(self) -> bool:
        return self._has_data and self._number >= _CHECKED_THOROUGHLY and self._doubtful is None

    def _parsed_one(self, item: _T) -> Sequence[Message]:
        found = self._quickly([item]) if self._quickly and self._trusted() else None
        self._number += 1
        try:
            found = found or self._one(item)
        except NoKnownField as error:
            # Among others, a record with only unknown fields is of a kind that is newer.
            self._foreign, found = error, [self._request.input.message()]
        except ValueError as error:
            self._skip(error)
            return []
        if (self._has_data and self._doubtful is None) or has_data(found):
            found = [*(self._doubtful or ()), *found]
            self._has_data, self._doubtful = True, None
        elif self._doubtful is not None and len(self._doubtful) < _MOST_WITHOUT_DATA:
            self._doubtful += found
            return []
        return found

    def _skip(self, error: ValueError) -> None:
        numbered = self._number > 1 or self._wording.numbers_first
        fault = f"in record {self._number:,}, {error}" if numbered else str(error)
        if not self._request.feed.skip_bad:
            skipping = "; --skip-bad or skip_bad=True converts the others" * self._has_data
            raise ValueError(f"{fault}{self._wording.advice}{skipping}") from error
        self._first_fault = self._first_fault or fault
        self._skipped += 1 + len(self._doubtful or ())
        self._doubtful = [] if self._may_slip else None
        if isinstance(error, LostPlace) and (self._skipped > 1 or not isinstance(error, Truncated)):
            self._lost = f"; nothing after record {self._number:,} could be read"
            self._lost += f", as {error}" * (self._skipped > 1)

    def _require_data(self) -> None:
        if not self._has_data and self._first_fault:
            raise ValueError(f"no record can be read: {self._first_fault}{self._wording.advice}")
        if not self._has_data and self._foreign:
            raise ValueError(f"{self._foreign}{self._wording.advice}")

    def _warn(self) -> None:
        if self._skipped:
            count = "1 bad record" if self._skipped == 1 else f"{self._skipped:,} bad records"
            first = ": " if self._skipped == 1 else ", the first of them: "
            self._request.warn(f"skipped {count}{first}{self._first_fault}{self._lost}")
