"""The sequence that a tool gets for a long stream. It holds its records only when it must."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from google.protobuf.message import Message

from .content import MAX_BYTES
from .sharing import alone, shared_pass
from .unparsed import Unparsed, encoded

MAX_RECORDS = 10_000_000
SHORT_BYTES, SHORT_RECORDS = 2**20, 2**14
"""A stream that is no longer than this is a list."""
_TRUSTED_BYTES, _TRUSTED_RECORDS = 2**28, 1_000_000
"""Before it keeps more than this, it measures the whole."""
_MOST_INNER_PASSES = 4
_PASSES_BEFORE_KEEPING, _KEPT_BYTES = 3, 2**26
"""Records that are still bytes, and take no more than this, are not read again and again."""


class Batch(NamedTuple):
    messages: Sequence[Message]
    size: int
    """About how many bytes of the input they took."""


Packed = tuple[Sequence[bytes], int, bool]
"""A batch for a spool: its records, its size, and whether the engine has checked them."""


def packed(batch: Batch) -> Packed:
    return encoded(batch.messages), batch.size, isinstance(batch.messages, Unparsed)


def unpacked(message: type[Message], batch: Packed) -> Batch:
    records, size, is_checked = batch
    messages = Unparsed(message, records)
    return Batch(messages if is_checked else list(messages), size)


class Stream(NamedTuple):
    batches: Iterator[Batch]
    again: Callable[[], Iterator[Batch]] | None = None
    """Starts another pass, if the input allows one and that is quicker than a spool."""


def sequence_of(stream: Stream, message: type[Message]) -> "list[Message] | Records":
    head, size, count = [], 0, 0
    for batch in stream.batches:
        head.append(batch)
        size, count = size + batch.size, count + len(batch.messages)
        if (size > SHORT_BYTES or count > SHORT_RECORDS) and count > len(batch.messages):
            return Records(stream._replace(batches=chain(_emptying(head), stream.batches)), message)
    return [message for batch in head for message in batch.messages]


def _emptying(batches: list[Batch]) -> Iterator[Batch]:
    batches.reverse()
    while batches:
        yield batches.pop()


class Records(Sequence[Any]):
    """Each loop over it parses the input anew, or a spool of it. An index makes it keep them."""

    def __init__(self, stream: Stream, message: type[Message]) -> None:
        self._unread: Iterator[Batch] | None = stream.batches
        self._again = stream.again
        self._repeatable = stream.again is not None
        self._message = message
        self._kept: list[Message] | None = None
        self._held: list[Batch] | None = None
        self._count: int | None = None
        self._last_pass = False
        self._open_passes: Counter[int] = Counter()
        """By thread."""
        self._inner_passes = self._passes = 0
        self._is_unparsed = True
        self.size = 0
        """How many bytes its longest pass has had."""
        self._lock = threading.RLock()

    def __iter__(self) -> Iterator[Any]:
        # A loop inside a loop would parse the input once for each of its records.
        self._inner_passes += bool(self._open_passes[threading.get_ident()])
        if self._kept is not None or self._inner_passes > _MOST_INNER_PASSES:
            return iter(self.kept())
        return chain.from_iterable(batch.messages for batch in self.batches())

    def __bool__(self) -> bool:
        return (
            any(batch.messages for batch in self.batches())
            if self._count is None
            else self._count > 0
        )

    def __len__(self) -> int:
        self.check()
        return self._count or 0

    def __getitem__(self, index: Any) -> Any:
        return self.kept()[index]

    def __reversed__(self) -> Iterator[Any]:
        return reversed(self.kept())

    @property
    def is_checked(self) -> bool:
        return self._count is not None

    def check(self) -> None:
        """Reads to the end, so that damage comes to light now."""
        if self._count is None:
            for _ in self.batches():
                pass

    def expect_one_pass(self) -> None:
        """Spares spooling an input that cannot be read again."""
        self._last_pass = True

    def hold(self) -> list[Batch]:
        """Reads all of it into memory."""
        with self._lock, alone():
            if self._held is None:
                held, count, size = [], 0, 0
                self.expect_one_pass()
                counted = not self._repeatable
                for batch in within_limits(self.batches()):
                    held.append(batch)
                    count, size = count + len(batch.messages), size + batch.size
                    # A record may take one byte in the input and hundreds in memory.
                    if not counted and (count > _TRUSTED_RECORDS or size > _TRUSTED_BYTES):
                        counted = all(True for _ in within_limits(self.batches()))
                self._held, self._count = held, count
            return self._held

    def kept(self) -> list[Message]:
        with self._lock:
            if self._kept is None:
                self._kept = [message for batch in self.hold() for message in batch.messages]
            return self._kept

    def batches(self) -> Iterator[Batch]:
        if self._held is not None:
            yield from self._held
            return
        count, size, thread = 0, 0, threading.get_ident()
        self._open_passes[thread] += 1
        try:
            for batch in shared_pass(self, self._start_pass):
                count, size = count + len(batch.messages), size + batch.size
                self.size = max(self.size, size)
                self._is_unparsed &= isinstance(batch.messages, Unparsed) or not batch.messages
                yield batch
        finally:
            self._open_passes[thread] -= 1
        self._count = count

    def _start_pass(self) -> Iterator[Batch]:
        with self._lock:
            unread, self._unread = self._unread, None
            self._passes += 1
            if unread and (self._again or self._last_pass):
                return unread
            if unread:
                self._again = _Repeatable(unread, self._message).batches
            if self._again is None:
                raise ValueError("the input can be read only once; save it to a file first")
            is_small = self._count is not None and self.size <= _KEPT_BYTES
            if self._passes > _PASSES_BEFORE_KEEPING and is_small and self._is_unparsed:
                self._again = list(self._again()).__iter__
            return self._again()


def within_limits(batches: Iterable[Batch]) -> Iterator[Batch]:
    size = count = 0
    for batch in batches:
        size, count = size + batch.size, count + len(batch.messages)
        if size > MAX_BYTES or count > MAX_RECORDS:
            limit = "2 GiB" if size > MAX_BYTES else f"{MAX_RECORDS:,} records"
            raise ValueError(
                f"the table must hold all of the input, which has more than the limit of {limit}"
            )
        yield batch


class _Repeatable:
    """Spools batches as they are first read, for later passes."""

    def __init__(self, unread: Iterator[Batch], message: type[Message]) -> None:
        from ..spool import Spool

        self._unread, self._message = unread, message
        self._spool: Spool[Packed] = Spool()
        self._failure: Exception | None = None
        self._lock = threading.Lock()

    def batches(self) -> Iterator[Batch]:
        at = 0
        while True:
            with self._lock:
                is_stored = at < len(self._spool)
                batch = unpacked(self._message, self._spool[at]) if is_stored else self._next()
            if batch is None:
                return
            at += 1
            yield batch

    def _next(self) -> Batch | None:
        if self._failure:
            raise self._failure
        try:
            if batch := next(self._unread, None):
                self._spool.add(packed(batch))
        except Exception as error:  # A later pass must not take this for the end.
            self._failure = error
            raise
        return batch
