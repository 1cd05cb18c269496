"""Parses a stream's records in batches, and skips the bad ones if that is asked for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from google.protobuf.message import Message

from .decoder import Decoder
from .forms import has_data
from .parts import BadRecord, LostPlace, NoValue, Truncated
from .request import Request
from .spans import Loose, Spans
from .stream import Batch

_T = TypeVar("_T")
_BATCH_RECORDS = 512
_MOST_WITHOUT_DATA = 10_000


class Manner(NamedTuple):
    advice: str = ""
    """What is added to the cause of a failure."""
    numbers_first: bool = True
    """Whether the first record is called so. It may be the only one."""
    one_by_one: bool = False
    """Whether parsing several records at once gains nothing."""
    may_slip: bool = False
    """Whether a bad record may mean a wrong length, and that what follows is no record."""


class Parser(Generic[_T]):
    def __init__(
        self,
        request: Request,
        decoder: Decoder,
        parse: Callable[[list[_T]], Sequence[Message]],
        size_of: Callable[[_T], int],
        manner: Manner,
    ) -> None:
        """`parse` raises a ValueError if one of the records is bad."""
        self._request, self._decoder, self._manner = request, decoder, manner
        self._parse, self._size_of = parse, size_of
        self._number = self._skipped = self._taken = 0
        self._first_fault = self._lost = ""
        self._doubtful: list[Message] | None = None
        """The records without data since a bad one. They count if a good one follows."""

    def batches(self, parts: Iterable[Sequence[_T] | BadRecord]) -> Iterator[Batch]:
        try:
            for part in parts:
                if isinstance(part, BadRecord):
                    self._number += 1
                    self._skip(part)
                    continue
                if batch := self._checked(part):
                    yield batch
                    continue
                for at in range(0, len(part), _BATCH_RECORDS):
                    items = list(part[at : at + _BATCH_RECORDS])
                    messages = self._parsed(items)
                    self._decoder.check()
                    yield Batch(messages, sum(map(self._size_of, items)))
            self._require_records()
            if self._doubtful:
                yield Batch(self._doubtful, 0)
        except GeneratorExit:
            self._warn(is_complete=False)
            raise
        self._warn(is_complete=True)

    def _checked(self, part: object) -> Batch | None:
        """All of a part at once, if the engine has found it sound."""
        if not isinstance(part, Spans | Loose) or self._doubtful is not None:
            return None
        if not (sound := self._decoder.sound(part)):
            return None
        self._number += len(sound)
        self._taken += len(sound)
        return Batch(sound, part.size)

    def _parsed(self, items: list[_T]) -> Sequence[Message]:
        if len(items) > 1 and self._doubtful is None and not self._manner.one_by_one:
            with suppress(ValueError):
                messages = self._parse(items)
                self._number += len(items)
                self._taken += len(messages)
                return messages
        if len(items) == 1:
            return self._parsed_one(items[0])
        return [message for item in items for message in self._parsed_one(item)]

    def _parsed_one(self, item: _T) -> Sequence[Message]:
        self._number += 1
        try:
            found = self._parse([item])
        except ValueError as error:
            self._skip(error)
            return []
        if self._doubtful is not None:
            if not has_data(found) and len(self._doubtful) < _MOST_WITHOUT_DATA:
                self._doubtful += found
                return []
            found, self._doubtful = [*self._doubtful, *found], None
        self._taken += len(found)
        return found

    def _skip(self, error: ValueError) -> None:
        if isinstance(error, NoValue):
            self._decoder.omissions.nulls += 1
            return
        if isinstance(error, Truncated) and self._request.input.growing:
            self._request.warn(
                f"left out record {self._number:,}, the last, which is cut short or still being written"
            )
            return
        numbered = self._number > 1 or self._manner.numbers_first
        fault = f"in record {self._number:,}, {error}" if numbered else str(error)
        if not self._request.feed.skip_bad:
            skipping = "; --skip-bad or skip_bad=True converts the others" * bool(self._taken)
            raise ValueError(f"{fault}{self._manner.advice}{skipping}") from error
        self._first_fault = self._first_fault or fault
        self._skipped += 1 + len(self._doubtful or ())
        self._doubtful = [] if self._manner.may_slip else None
        if isinstance(error, LostPlace) and (self._skipped > 1 or not isinstance(error, Truncated)):
            self._lost = f"; nothing after record {self._number:,} could be read"
            self._lost += f", as {error}" * (self._skipped > 1)

    def _require_records(self) -> None:
        if self._taken:
            return
        if self._first_fault:
            raise ValueError(f"no record can be read: {self._first_fault}{self._manner.advice}")
        if others := self._decoder.omissions.others():
            name = self._request.input.message.DESCRIPTOR.full_name
            raise ValueError(
                f"no record is a {name}: the input has {others}; if a schema id stands for"
                f" {name}, say so with --schema-id ID={name}"
            )

    def _warn(self, is_complete: bool) -> None:
        self._decoder.omissions.report(is_complete)
        if self._skipped:
            count = "1 bad record" if self._skipped == 1 else f"{self._skipped:,} bad records"
            first = ": " if self._skipped == 1 else ", the first of them: "
            self._request.warn(f"skipped {count}{first}{self._first_fault}{self._lost}")
