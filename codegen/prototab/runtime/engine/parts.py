"""Hands an input to the engine, as bytes that it has checked: whole, or a part at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from google.protobuf.message import Message

from ..inputs import Input
from ..inputs.batches import records_behind
from ..inputs.stream import Batch
from ..inputs.unparsed import Unparsed, UnparsedMessage, encoded
from ..tables.kinds.base import Convert
from ..values.times import FINE_EPOCH
from . import Plan
from .checker import Checker
from .literals import with_params

Part = Sequence[Batch] | None
"""Some records of a stream; None for all of the input."""
_MOST_HELD = 2**30


class Parts:
    def __init__(
        self,
        engine: Any,
        checker: Checker,
        input_: Input,
        message: Any,
        params: Mapping[str, object],
    ) -> None:
        self._params, self._shelf = params, engine.new_shelf()
        self.engine, self.stream = engine, records_behind(message)
        self._checker, self._input, self._message = checker, input_, message
        self._raw: object = message.raw if isinstance(message, UnparsedMessage) else None

    def of_stream(self, size: int) -> Iterator[Part]:
        """Each has at least `size` bytes, but for the last."""
        assert self.stream is not None
        held, held_size = [], 0
        for batch in self.stream.batches():
            held.append(batch)
            if (held_size := held_size + batch.size) >= size:
                yield held
                held, held_size = [], 0
        if held:
            yield held

    def start(
        self,
        plan: Plan,
        part: Part,
        cells: Sequence[int],
        before: int = 0,
        order: Sequence[tuple[int, bool]] = (),
        limit: int = -1,
        conversions: Mapping[int, Convert] = {},
    ) -> Any:
        """A run of the plan. `before` counts the items of its outermost loop in earlier parts."""
        converted = [(at, i) for i, at in enumerate(conversions)]
        data = self._whole() if part is None else self._encoded(part)
        parsed = _parsed_plan(self.engine, with_params(plan.text, self._params))
        functions = tuple(conversions.values())
        run = self.engine.start(
            parsed,
            self._checker.schema,
            data,
            before,
            functions,
            cells,
            order,
            limit,
            converted,
            FINE_EPOCH,
        )
        # The rows that tables take from one another are computed once for an input.
        return self.engine.with_shelf(run, self._shelf)

    def _whole(self) -> object:
        if self.stream is not None:
            return self._encoded(self.stream.batches())
        if self._raw is None:
            if not (self._input.many or isinstance(self._message, Message)):
                raise self.engine.Declined("the input did not pass the check")
            messages: Any = self._message if self._input.many else [self._message]
            self._raw = self._encoded([Batch(messages, 0)])
        return self._raw

    def _encoded(self, batches: Iterable[Batch]) -> bytes | tuple[bytes, ...]:
        records: list[bytes] = []
        held = 0
        for messages, size in batches:
            if (held := held + size) > _MOST_HELD:
                raise self.engine.Declined("too many records would have to be held")
            raws = encoded(messages)
            if not isinstance(messages, Unparsed):
                self._checker.check(raws)
            records += raws
        return tuple(records) if self._input.many else b"".join(records)


def items_of(part: Sequence[Batch], field: str | None) -> list[Message]:
    """The records, or the items in this field of them."""
    records = [record for batch in part for record in batch.messages]
    return [item for record in records for item in getattr(record, field)] if field else records


@lru_cache(1024)
def _parsed_plan(engine: Any, text: str) -> Any:
    return engine.plan(text)
