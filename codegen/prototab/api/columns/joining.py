"""Puts a container's other columns in front of the table that has a row for each of its records."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from prototab.api.columns.rows import Outcome
from prototab.runtime.spool import Spool
from prototab.runtime.table import AnyTable
from prototab.runtime.tables.rows import Encoding, Record, Rows, Unnamed, held
from prototab.runtime.tables.shape import Column


def beside(
    table: AnyTable,
    siblings: Sequence[Column],
    outcomes: Spool[list[Outcome]],
    message: str,
    has_nulls: bool,
) -> AnyTable:
    """`table` has a row for each record of that message."""

    def own_outcomes() -> Iterator[Outcome]:
        at = 0
        while at < len(outcomes):  # It grows as the table's rows are computed.
            yield from (o for o in outcomes[at] if o[1] == message or (has_nulls and not o[1]))
            at += 1

    table = table.paired()
    own = [column._replace(nullable=True) for column in table.columns]
    siblings = list(apart(siblings, own))
    rows = _Joined(table, siblings, own_outcomes)
    return table.replace(source=rows, columns=[*siblings, *own]).spread()


def apart(siblings: Sequence[Column], own: Sequence[Column]) -> Iterator[Column]:
    """A field keeps its id, as other tables may refer to it."""
    taken = {column.id.lower() for column in own}
    wanted = {column.id.lower() for column in siblings}
    for column in siblings:
        id_ = column.id
        while id_.lower() in taken or (id_ != column.id and id_.lower() in wanted):
            id_ += "_column"
        taken.add(id_.lower())
        yield column._replace(id=id_, label=id_)


class _Joined(Rows):
    def __init__(
        self, table: AnyTable, siblings: list[Column], outcomes: Callable[[], Iterator[Outcome]]
    ) -> None:
        self._table, self._siblings, self._outcomes, self.size = table, siblings, outcomes, None
        self._blank = (None,) * sum(1 + column.formatted for column in table.columns)

    def records(self) -> Iterator[Record]:
        pending = self._outcomes()
        for record in self._table.records():
            for others, kind in pending:
                yield others + (record if kind else self._blank)
                if kind:
                    break
        yield from (others + self._blank for others, _ in pending)

    def batches(self, encoding: Encoding[Any]) -> Iterator[Any]:
        if encoding.name != "arrow" or encoding.is_reshaped or encoding.widened:
            return super().batches(encoding)
        return self._in_arrow(encoding)

    def _in_arrow(self, encoding: Encoding[Any]) -> Iterator[Any]:
        """The table's own columns come as batches, which the engine may have made."""
        from prototab.runtime.outputs.arrow import arrow_batches, to_arrow

        arrow, unit, pending = encoding.options["arrow"], encoding.table.time_unit, self._outcomes()
        for batch in arrow_batches(self._table.replace(time_unit=unit)):
            others, places = _next_rows(pending, len(batch))
            if len(places) > len(batch):
                batch = batch.take(arrow.array(places, arrow.int64()))
            (front := Unnamed(held(others), self._siblings)).time_unit = unit
            siblings = to_arrow(front)
            arrays = [*(column.combine_chunks() for column in siblings.columns), *batch.columns]
            schema = arrow.schema([*siblings.schema, *batch.schema], batch.schema.metadata)
            yield arrow.RecordBatch.from_arrays(arrays, schema=schema)
        yield from encoding.of_records(others + self._blank for others, _ in pending)


def _next_rows(pending: Iterator[Outcome], count: int) -> tuple[list[Record], list[int | None]]:
    """Up to the last of so many records: each row's other cells, and its record's place if any."""
    others: list[Record] = []
    places: list[int | None] = []
    taken = 0
    while taken < count:
        cells, kind = next(pending)
        others.append(cells)
        places.append(taken if kind else None)
        taken += bool(kind)
    return others, places
