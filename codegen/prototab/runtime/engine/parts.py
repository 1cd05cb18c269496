"""Hands an input to the engine, as bytes that it has checked: whole, or a part at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from typing import Any

from google.protobuf.message import Message

from ..inputs import Input, Records
from ..inputs.batches import records_behind
from ..inputs.stream import Batch
from ..inputs.unparsed import Unparsed, encoded
from .checker import Checker

Part = bytes | tuple[bytes, ...]
"""A message, or the records of a stream."""
_MOST_HELD = 2**30


class Parts:
    def __init__(
        self, engine: Any, checker: Checker, input_: Input, message: Any, raw: bytes | None
    ) -> None:
        """`raw` is the checked encoding of the message, if that is at hand."""
        self.input, self._message = input_, message
        self._engine, self._checker = engine, checker
        self._whole: Part | None = raw

    def start(self) -> "Pass":
        records = records_behind(self._message)
        return _StreamPass(self, records) if records is not None else Pass(self)

    def whole(self) -> Part:
        if self._whole is None:
            if not (self.input.many or isinstance(self._message, Message)):
                raise self.declined("the input did not pass the check, and is parsed in batches")
            messages: Any = self._message if self.input.many else [self._message]
            self._whole = self.of([Batch(messages, 0)])
        return self._whole

    def of(self, batches: Iterable[Batch]) -> Part:
        records: list[bytes] = []
        for messages, _ in batches:
            raws = encoded(messages)
            if not isinstance(messages, Unparsed):
                self._checker.check(raws)
            records += raws
        return tuple(records) if self.input.many else b"".join(records)

    def declined(self, reason: str) -> Exception:
        error: Exception = self._engine.Declined(reason)
        return error


class Pass:
    """One pass over an input that is held whole."""

    is_over_a_stream = False

    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def parts(self, size: int | None) -> Iterator[Part]:
        """Each has at least `size` bytes, but for the last. With None, there is only one."""
        yield self._parts.whole()

    def replay(self, on_arrival: Callable[[], None]) -> Iterator[Message] | None:
        """For an input that cannot be read again: its records, from the last part on.

        Empty ones stand in for those before, to keep the positions. None for any other input.
        """
        return None


class _StreamPass(Pass):
    is_over_a_stream = True

    def __init__(self, parts: Parts, records: Records) -> None:
        super().__init__(parts)
        self._is_only_one = records.has_one_pass_left()
        self._unread = records.batches()
        self._held: list[Batch] = []
        self._passed = 0

    def parts(self, size: int | None) -> Iterator[Part]:
        held_size = 0
        for batch in self._unread:
            self._held.append(batch)
            held_size += batch.size
            if held_size > _MOST_HELD:
                raise self._parts.declined("too many records would have to be held")
            if size is not None and held_size >= size:
                yield self._parts.of(self._held)
                self._passed += sum(len(held.messages) for held in self._held)
                self._held, held_size = [], 0
        yield self._parts.of(self._held)

    def replay(self, on_arrival: Callable[[], None]) -> Iterator[Message] | None:
        def records() -> Iterator[Message]:
            yield from repeat(self._parts.input.message(), self._passed)
            on_arrival()
            for batch in chain(self._held, self._unread):
                yield from batch.messages

        return records() if self._is_only_one else None
