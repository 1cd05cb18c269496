"""The rows of a generated table, from its loops."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, repeat, starmap
from operator import itemgetter
from typing import Any, TypeVar

from ..values.ordering import sort_by
from .rows import Cell, Encoding, Record, Rows
from .shape import Column, Shape

_Batch = TypeVar("_Batch")


class Loops(Rows):
    """A loop's records have every column of the shape, and a tuple for a series."""

    def __init__(
        self,
        shape: Shape,
        positions: Sequence[int],
        loop: Callable[..., Iterator[Record]],
        fill: Callable[[list[Cell]], Iterator[None]] | None = None,
    ) -> None:
        """`positions` are those of the columns that this input does not drop.

        Where the engine may run on parts of a stream, `loop` also takes the items of one part, and
        the number of those before them.

        `fill` is the same loop, specialised for JSON: it writes each row into the cells that it is
        given, one for each column of the shape, and yields.
        """
        self.shape, self.positions, self.loop = shape, positions, loop
        self.fill = None if shape.order_by or shape.limit is not None else fill
        self.size = None
        self._named: list[Record] = []

    def declared(self) -> Iterator[Record]:
        """The loop's records, sorted and limited."""
        records: Iterable[Record] = self.loop()
        ids = [column.id for column in self.shape.columns]
        for column, descending in reversed(self.shape.order_by):
            records = sort_by(records, itemgetter(ids.index(column)), descending)
        return iter(records) if self.shape.limit is None else islice(records, self.shape.limit)

    def records(self) -> Iterator[Record]:
        return self.shown(self.declared())

    def shown(self, records: Iterator[Record]) -> Iterator[Record]:
        """A loop's records without the columns that are dropped, and with each series spread."""
        columns = self.shape.columns
        formatted = [at for at, column in enumerate(columns) if column.formatted]
        texts = [len(columns) + n for n, at in enumerate(formatted) if at in self.positions]
        places, series = [*self.positions, *texts], {n for n, c in enumerate(columns) if c.series}
        if not series and len(self.positions) == len(columns):
            return records
        if not series and len(places) > 1:
            return map(itemgetter(*places), records)
        return (
            tuple([cell for at in places for cell in (row[at] if at in series else (row[at],))])
            for row in records
        )

    def batches(self, encoding: Encoding[_Batch]) -> Iterator[_Batch]:
        if not (self.fill and encoding.of_cells):
            return encoding.of_records(self.records())
        cells: list[Cell] = [{} for _ in self.shape.columns]
        return encoding.of_cells([cells[at] for at in self.positions], self.fill(cells))

    def with_records(self, records: Callable[[], Iterator[Record]]) -> "Loops":
        """With these in place of the loop's. They are sorted and limited already."""
        return Loops(self.shape._replace(order_by=(), limit=None), self.positions, records)

    def computed(self) -> "Loops":
        if any(column.formatted for column in self.shape.columns):
            records = _gather(self.declared())
            named = self._as_rows(record[: len(self.shape.columns)] for record in records)
        else:
            # Rows serve as records, which saves holding each twice.
            named = records = self._as_rows(self.declared())
        made = self.with_records(records.__iter__)
        made._named, made.size = named, len(named)
        return made

    def named(self, columns: Sequence[Column]) -> list[Record]:
        return self._named

    def _as_rows(self, records: Iterable[Any]) -> list[Record]:
        # This is quicker than `map`, which would build each call's arguments anew.
        return _gather(starmap(tuple.__new__, zip(repeat(self.shape.row_class), records)))


def _gather(records: Iterable[Record]) -> list[Record]:
    """Records hold no cycles, and the collector would walk the growing list again and again."""
    if not gc.isenabled():
        return list(records)  # Perhaps another thread paused it, and will turn it on again.
    gc.disable()
    try:
        return list(records)
    finally:
        gc.enable()
