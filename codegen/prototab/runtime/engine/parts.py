"""Hands an input to the engine, as bytes that it has checked: whole, or a part at a time."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from google.protobuf.message import Message

from ..inputs import Input
from ..inputs.batches import records_behind
from ..inputs.spans import Spans
from ..inputs.stream import Batch
from ..inputs.unparsed import Unparsed, UnparsedMessage, encoded
from ..values.times import FINE_EPOCH
from . import Plan
from .checker import Checker, windows_of
from .fallbacks import Fallbacks
from .literals import with_params

_MOST_HELD = 2**30
_BYTES_FOR_A_RECORD = 16
"""What each takes beyond its own, which may be none."""
_PATIENCE_SECONDS = 0.05


class Part(NamedTuple):
    """Some records of a stream."""

    batches: Sequence[Batch]
    size: int
    field: str | None
    """That of the records which a plan's outermost loop is over, unless it is over the records."""
    before: int
    """How many items that loop has had in earlier parts."""

    def items(self) -> list[Message]:
        records = [record for batch in self.batches for record in batch.messages]
        field = self.field
        return [item for record in records for item in getattr(record, field)] if field else records


class Use(NamedTuple):
    """What a run is for, which may spare it some work."""

    is_partial: bool = False
    """Whether it need not compute what only other cells need."""
    is_for_arrow: bool = False
    """Whether each cell goes to a column of Arrow, which can take fields straight from messages."""


ANY_USE = Use()


class Parts:
    def __init__(
        self,
        engine: Any,
        checker: Checker,
        input_: Input,
        message: Any,
        params: Mapping[str, object],
        fallbacks: Fallbacks,
    ) -> None:
        self.engine, self.schema, self.fallbacks = engine, checker.schema, fallbacks
        self.stream = records_behind(message)
        self._shelf = engine.new_shelf()
        self._checker, self._input, self._message, self._params = checker, input_, message, params
        self._raw: object = message.raw if isinstance(message, UnparsedMessage) else None

    def of_stream(self, plan: Plan, size: int, is_timely: bool = False) -> Iterator[Part]:
        """Each has at least `size` bytes, but for the last. If it `is_timely`, one ends sooner when
        its records are slow to come.
        """
        assert self.stream is not None
        before = 0
        for held, held_size in _grouped(self.stream.batches(), size, is_timely):
            yield Part(held, held_size, plan.piecewise, before)
            before += sum(self._count(each.messages, plan.piecewise) for each in held)

    def start(
        self,
        plan: Plan,
        part: Part | None,
        cells: Sequence[int],
        order: Sequence[tuple[int, bool]] = (),
        limit: int = -1,
        use: Use = ANY_USE,
    ) -> Any:
        """A run of the plan on a part, or on all of the input."""
        data, before = (self._encoded(part.batches), part.before) if part else (self.whole(), 0)
        text = with_params(plan.text, self._params)
        wanted = tuple(cells) if use.is_partial else None
        parsed = _parsed_plan(self.engine, text, wanted, use.is_for_arrow)
        run = self.engine.start(parsed, self.schema, data, before, cells, order, limit, FINE_EPOCH)
        # The rows that tables take from one another are computed once for an input.
        return self.engine.with_shelf(run, self._shelf)

    def _count(self, records: Sequence[Message], field: str | None) -> int:
        if not field:
            return len(records)
        if not isinstance(records, Unparsed):
            return sum(len(getattr(record, field)) for record in records)
        number = self._input.message.DESCRIPTOR.fields_by_name[field].number
        return int(self.engine.count_items(windows_of(records.records), number))

    def whole(self) -> object:
        if self.stream is not None:
            return self._encoded(self.stream.batches())
        if self._raw is None:
            if not (self._input.many or isinstance(self._message, Message)):
                raise self.engine.Declined("the input did not pass the check")
            messages: Any = self._message if self._input.many else [self._message]
            self._raw = self._encoded([Batch(messages, 0)])
        return self._raw

    def _encoded(self, batches: Iterable[Batch]) -> object:
        pieces: list[Any] = []
        held = 0
        for messages, size in batches:
            if (held := held + size) > _MOST_HELD:
                raise self.engine.Declined("too many records would have to be held")
            records = encoded(messages)
            if not isinstance(messages, Unparsed):
                self._checker.check(records)
            pieces += windows_of(records) if self._input.many else records
        return tuple(pieces) if self._input.many else b"".join(pieces)


def _grouped(
    batches: Iterable[Batch], size: int, is_timely: bool
) -> Iterator[tuple[list[Batch], int]]:
    held: list[Batch] = []
    held_size, since, is_head = 0, time.monotonic(), True
    for batch in batches:
        # The records that Python has cut from the start are in no census, and would spoil a part's.
        if is_head and isinstance(getattr(batch.messages, "records", None), Spans):
            yield from [(held, held_size)] if held else ()
            held, held_size, is_head = [], 0, False
        held.append(batch)
        held_size += batch.size + _BYTES_FOR_A_RECORD * len(batch.messages)
        if held_size >= size or (is_timely and time.monotonic() - since > _PATIENCE_SECONDS):
            yield held, held_size
            held, held_size, since = [], 0, time.monotonic()
    if held:
        yield held, held_size


@lru_cache(1024)
def _parsed_plan(engine: Any, text: str, wanted: Sequence[int] | None, is_for_arrow: bool) -> Any:
    return engine.plan(text, wanted, is_for_arrow)
