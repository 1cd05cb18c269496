"""Which rows a page keeps. They wait on disk until all are counted, so only those kept are held."""

import heapq
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from ...runtime.spool import Spool
from ...runtime.table import AnyTable
from ...runtime.tables.rows import Record, in_batches
from ...runtime.tables.shape import Chart
from ..first_look import watching_for_empty_columns
from ..reshaping import in_text
from .charts import charted_rows, drawable_charts, file_of, heights_of

ROW_BUDGET = 200_000
_LETTERS_OF_A_ROW = 300
_TEXTS_REMEMBERED = 50_000

_Key = TypeVar("_Key", bound=Hashable)


class Stored(NamedTuple):
    table: AnyTable
    """With its cells in text. It has the rows that a page might keep, or a chart might need."""
    sizes: Mapping[str, int]
    """How many rows each file gave."""
    weight: int
    """How many rows of the budget each one counts as."""
    blank: Sequence[str]
    """The ids of the columns that hold nothing in any row."""

    @property
    def size(self) -> int:
        return sum(self.sizes.values())


def store(table: AnyTable, spool: Spool[list[Record]]) -> Stored:
    """Reads the table, once."""
    sizes: Counter[str] = Counter()
    watched, blank = watching_for_empty_columns(table)
    file = file_of(table)
    most = math.inf if any(chart.top for chart in drawable_charts(table)) else ROW_BUDGET

    def wanted() -> Iterator[Record]:
        for record in watched.records():
            sizes[own := file(record)] += 1
            if sizes[own] <= most:
                yield record

    text = in_text(table.with_records(wanted))
    places = [at for at, column in enumerate(text.columns) if column.kind == "str"]
    seen: set[int] = set()

    def spooled(batch: list[Record]) -> tuple[int, int, int]:
        """Its rows, letters and bytes. The page writes a text that repeats only once."""
        lengths = {hash(cell): len(cell) for row in batch for at in places if (cell := row[at])}
        letters = sum(length for key, length in lengths.items() if key not in seen)
        if len(seen) < _TEXTS_REMEMBERED:
            seen.update(lengths)
        before = spool.size
        return len(spool.add(batch)), letters, spool.size - before

    start, rows, letters = len(spool), 0, 0
    for more_rows, more_letters, _ in in_batches(text.records(), spooled, lambda n: n[2], 1024):
        rows, letters = rows + more_rows, letters + more_letters
    batches = range(start, len(spool))
    return Stored(
        text.with_records(lambda: chain.from_iterable(map(spool.__getitem__, batches)), rows),
        sizes,
        weight=1 + letters // (_LETTERS_OF_A_ROW * rows or 1),
        blank=[table.columns[at].id for at in blank if rows and not table.columns[at].formatted],
    )


def rooms(tables: Sequence[Stored]) -> list[int]:
    """How many rows each may keep."""
    wanted = {at: table.size * table.weight for at, table in enumerate(tables)}
    shares = _fair_shares(wanted, ROW_BUDGET)
    return [shares[at] // table.weight for at, table in enumerate(tables)]


def kept_rows(stored: Stored, room: int) -> list[Record]:
    table = stored.table
    return list(table.records() if room == stored.size else _cut(table, stored.sizes, room))


def _fair_shares(wanted: Mapping[_Key, int], budget: int) -> dict[_Key, int]:
    """Those that want little get it all, and the others equal parts of the rest."""
    shares: dict[_Key, int] = {}
    for key in sorted(wanted, key=wanted.__getitem__):
        shares[key] = min(wanted[key], budget // (len(wanted) - len(shares)))
        budget -= shares[key]
    return shares


def _cut(table: AnyTable, sizes: Mapping[str, int], room: int) -> Iterator[Record]:
    """Of each file, the rows that a chart's `top` draws, and then the first."""
    shares, file = _fair_shares(sizes, room), file_of(table)
    wanted: set[int] = set()
    for chart in drawable_charts(table):
        for own, row in _highest(table, chart):
            if shares[own] and row not in wanted:
                shares[own] -= 1
                wanted.add(row)
    for row, record in enumerate(table.records()):
        if row in wanted:
            yield record
        elif shares[own := file(record)]:
            shares[own] -= 1
            yield record


def _highest(table: AnyTable, chart: Chart) -> list[tuple[str, int]]:
    """The files and positions of each file's `top` rows, the highest first."""
    if not chart.top:
        return []
    heaps: dict[str, list[tuple[float, int]]] = {}
    file, heights = file_of(table), heights_of(table, chart)
    for row, record in charted_rows(table, chart):
        if drawn := [height for height in heights(record) if height is not None]:
            heap = heaps.setdefault(file(record), [])
            keep = heapq.heappush if len(heap) < chart.top else heapq.heappushpop
            keep(heap, (sum(drawn), -row))
    return [(own, -row) for own, heap in heaps.items() for _, row in sorted(heap, reverse=True)]
