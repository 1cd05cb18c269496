"""Keeps an input on disk as the engine takes it, so that any process can have its rows quickly.

What is kept has been unpacked, decoded and checked, and no longer depends on its file or pipe.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, cast

from ..converter import Converter
from ..inputs import Feed, Records, Source
from ..inputs.stream import Batch, Packed, Stream, packed, unpacked
from ..inputs.unparsed import UnparsedMessage
from ..spool import Spool
from ..table import AnyTable
from ..tables.loops import Loops
from ..tables.rows import Encoding, Record, Rows, held, surveying
from ..values.lazy import once
from . import engine
from .checker import Checker
from .fallbacks import Fallbacks
from .parts import Parts
from .rows import NativeRows

_ROWS_AT_ONCE = 2**16


class StoredInput(Source):
    """It is written when the first table needs it. The names of its files start with `path`."""

    def __init__(self, converter: Converter[Any], path: str) -> None:
        self._converter, self._path = converter, path
        self._spool: Spool[Packed] | None = None
        self._is_long = False

    def rows_of(self, table: AnyTable, path: str) -> Rows | None:
        """Of a table that is not yet spread, unless Python is to compute them.

        They are all computed once now, for their faults and warnings to show.
        """
        rows = table.source
        if not isinstance(rows, NativeRows) or isinstance(rows.plan, str) or not rows.positions:
            return None
        # A table with a limit need not read all of the input.
        if rows.shape.limit is not None or not self._store(rows.parts):
            return None
        stored = _StoredRows(self, rows, table, path)
        return stored if stored.size else held([])

    def stream(self, request: object = None) -> Stream:
        def batches() -> Iterator[Batch]:
            return map(partial(unpacked, self._converter.input.message), self._spool or ())

        return Stream(batches(), batches)

    def parts(self, fallbacks: Fallbacks) -> Parts:
        input_, stream = self._converter.input, self.stream()
        message: Any = (
            Records(stream, input_.message) if self._is_long else next(stream.batches).messages
        )
        if not (self._is_long or input_.many):
            (raw,) = message.records
            message = UnparsedMessage(raw, partial(input_.message.FromString, raw))
        checker = Checker(engine(), input_.message.DESCRIPTOR)
        return Parts(engine(), checker, input_, message, self._converter.values(), fallbacks)

    def loops(self, name: str) -> Loops:
        """The generated ones, for what the engine declines."""
        (table,) = self._converter.stream(Feed(self), name)
        return cast(NativeRows, table.paired().source).plain()

    def _store(self, parts: Parts) -> bool:
        if self._spool is None:
            batches: Iterable[Packed]
            if parts.stream is not None:
                self._is_long, batches = True, map(packed, parts.stream.batches())
            else:
                try:
                    whole: Any = parts.whole()
                except parts.engine.Declined:
                    return False
                batches = [(whole if self._converter.input.many else [whole], 0, True)]
            self._spool = Spool(self._path)
            for batch in batches:
                self._spool.add(batch)
        return True


class _StoredRows(Rows):
    """It holds nothing of the input between passes, as there may be thousands."""

    def __init__(self, input_: StoredInput, rows: NativeRows, table: AnyTable, path: str) -> None:
        self._input, self._name = input_, table.name
        self._shape, self._positions, self._plan = rows.shape, rows.positions, rows.plan
        self._spread = [column.id for column in table.columns if column.spread]
        tallies: Spool[Any] = Spool(path)
        self._tallies = tallies if self._spread else None
        """What the engine has found in the spread columns, if it took all the rows."""

        def in_python(records: Iterable[Record]) -> Iterator[int]:
            self._tallies = None
            yield sum(1 for _ in records)

        def add(found: Sequence[Any]) -> None:
            if self._tallies is not None:
                tallies.add(found)

        survey = surveying(table, in_python, self._spread, add, _ROWS_AT_ONCE, is_thorough=True)
        self.size = sum(self._opened(rows.parts.fallbacks).batches(survey))

    def records(self) -> Iterator[Record]:
        return self._opened().records()

    def batches(self, encoding: Encoding[Any]) -> Iterator[Any]:
        if self._tallies is None or encoding.options.get("ids") != self._spread:
            yield from self._opened().batches(encoding)
            return
        for found in self._tallies:
            encoding.options["add"](found)
        yield self.size

    def _opened(self, fallbacks: Fallbacks | None = None) -> NativeRows:
        plain = once(self._input.loops, self._name)
        parts = self._input.parts(fallbacks or Fallbacks(lambda: 0, None))
        like = Loops(self._shape, self._positions, lambda *part: plain().loop(*part))
        return NativeRows(like, plain, parts, self._plan)
