"""A table that has not been computed yet, so that it can be streamed."""

import copy
import gc
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice, repeat, starmap
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Final, TypeVar

from ..values.ordering import sort_by
from .shape import Column, Shape

if TYPE_CHECKING:
    from ..engine.rows import NativeRows

Cell = dict[str, Any]
Record = tuple[Any, ...]
"""A value for each column of the shape, then the text of each formatted one."""
PropertyValue = str | int | float | bool | datetime

_T = TypeVar("_T")
_Piece = TypeVar("_Piece")
_PIECE_BYTES = 2**20


class Source:
    """What a generated table function returns.

    `records` loops over the rows. `fill` is the same loop, specialised for JSON: it writes each
    row into the cells that it is given, one for each column of the shape, and yields.
    """

    hex_fields: Collection[str] = ()
    """The bytes fields that text shows in hex, by name or full name."""
    native: "NativeRows | None" = None
    """The native engine's ways to the rows, if it has a plan for them."""

    def __init__(
        self,
        shape: Shape,
        records: Callable[[], Iterator[Record]],
        fill: Callable[[list[Cell]], Iterator[None]] | None = None,
        *,
        shown: Mapping[str, bool] | None = None,
        series: Mapping[str, Sequence[tuple[str, str]]] | None = None,
        properties: Mapping[str, PropertyValue | None] | None = None,
    ) -> None:
        self.shape = shape
        self.name = shape.name
        self.fill = None if shape.order_by or shape.limit is not None else fill
        self._records = records
        self.rows: list[Record] = []
        """Instances of the row class, in a source that has been computed."""
        self.properties: dict[str, PropertyValue] = {}
        self.add_properties(properties or {})
        self.positions = [
            position
            for position, column in enumerate(shape.columns)
            if (shown or {}).get(column.id, True)
        ]
        """Where the columns that were not dropped stand in a record."""
        self.columns = _expand([shape.columns[at] for at in self.positions], series or {})
        """The columns of the output: none that was dropped, and one for each item of a series."""

    def add_properties(self, properties: Mapping[str, PropertyValue | None]) -> None:
        self.properties |= {name: value for name, value in properties.items() if value is not None}

    def records(self) -> Iterator[Record]:
        """The records, sorted and limited."""
        if self.native:
            return self.native.records(self)
        records: Iterable[Record] = self._records()
        ids = [column.id for column in self.shape.columns]
        for column, descending in reversed(self.shape.order_by):
            records = sort_by(records, itemgetter(ids.index(column)), descending)
        return iter(records) if self.shape.limit is None else islice(records, self.shape.limit)

    def values(self) -> Iterator[Record]:
        """For each row, the values of `columns`."""
        declared = self.shape.columns
        if any(column.series for column in declared):
            return map(self._flatten, self.records())
        if len(self.positions) == len(declared) and not any(c.formatted for c in declared):
            return self.records()
        if len(self.positions) > 1:
            return map(itemgetter(*self.positions), self.records())
        return map(self._flatten, self.records())

    def formatted_values(self) -> Iterator[Record]:
        """As `values`, but a formatted cell is a pair of its value and its text."""
        declared = self.shape.columns
        formatted = [position for position, column in enumerate(declared) if column.formatted]
        if not formatted:
            yield from self.values()
            return
        for record in self.records():
            cells = list(record)
            for position, text in zip(formatted, record[len(declared) :], strict=True):
                cells[position] = (cells[position], text)
            yield self._flatten(cells)

    def flat_records(self) -> Iterator[Record]:
        """For each row, the values of `columns`, then the text of each formatted one."""
        formatted = [at for at, column in enumerate(self.columns) if column.formatted]
        if not formatted:
            return self.values()

        def texts_last(row: Record) -> Record:
            cells = list(row)
            for at in formatted:
                cells[at], text = row[at]
                cells.append(text)
            return tuple(cells)

        return map(texts_last, self.formatted_values())

    def derived(
        self, columns: Sequence[Column], records: Callable[[], Iterator[Record]]
    ) -> "Source":
        """The same table with other columns or rows. `records` is like `flat_records`."""
        shape = self.shape._replace(name=self.name, columns=columns, order_by=(), limit=None)
        made = Source(shape, records, properties=self.properties)
        made.hex_fields = self.hex_fields
        return made

    def computed(self) -> "Source":
        """The same table, no longer tied to its message."""
        made = copy.copy(self)
        made.shape = self.shape._replace(order_by=(), limit=None)
        if any(column.formatted for column in self.shape.columns):
            records = _gather(self.records())
            made.rows = self._as_rows(record[: len(self.shape.columns)] for record in records)
        else:
            # Rows serve as records, which saves holding each twice.
            made.rows = records = self._as_rows(self.records())
        made._records, made.fill, made.native = records.__iter__, None, None
        return made

    def kept_by(self, computed: Callable[[], "Source"]) -> "Source":
        """The same table, whose records come from the result of `computed` when they are needed."""
        return self.with_records(lambda: computed().records())

    def with_records(self, records: Callable[[], Iterator[Record]]) -> "Source":
        """The same table with these records, which are sorted and limited already."""
        made = copy.copy(self)
        made.shape = self.shape._replace(order_by=(), limit=None)
        made._records, made.fill, made.native = records, None, None
        return made

    def with_loops_of(self, other: Callable[[], "Source"]) -> "Source":
        """The same table with the rows of its like, which is set up when they are needed."""

        def fill(cells: list[Cell]) -> Iterator[None]:
            own = other().fill
            assert own
            return own(cells)

        made = copy.copy(self)
        made._records, made.fill = lambda: other()._records(), self.fill and fill
        return made

    def _as_rows(self, records: Iterable[Record]) -> list[Record]:
        # This is quicker than `map`, which would build each call's arguments anew.
        return _gather(starmap(tuple.__new__, zip(repeat(self.shape.row_class), records)))

    def _flatten(self, record: Sequence[Any]) -> Record:
        cells: list[Any] = []
        for position in self.positions:
            if self.shape.columns[position].series:
                cells.extend(record[position])
            else:
                cells.append(record[position])
        return tuple(cells)


class Placeholder:
    """Keeps a missing table's place in the JSON list, as `{}`."""


PLACEHOLDER: Final = Placeholder()
Slot = Source | Placeholder | None


def keyed(slot: Slot, key: str) -> Slot:
    """Names one of the tables that repeat for each item."""
    if isinstance(slot, Source):
        slot.name = f"{slot.name}:{key}"
    return slot


def unique_name(name: str, taken: dict[str, int]) -> str:
    """`name`, numbered if data has repeated it. Adds the result to `taken`."""
    unique = name
    while unique in taken:
        taken[name] += 1
        unique = f"{name} ({taken[name]})"
    taken[unique] = 1
    return unique


def chunks(items: Iterable[_T], size: int = 256) -> Iterator[list[_T]]:
    """Lists small enough to stay in the processor's cache."""
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def transposed(rows: Iterable[Record], width: int) -> list[list[Any]]:
    # Slicing one flat list is quicker than `zip`.
    cells: list[Any] = []
    for row in rows:
        cells += row
    return [cells[at::width] for at in range(width)]


def pieces(
    rows: Iterable[_T], encode: Callable[[list[_T]], _Piece], size: Callable[[Any], int], most: int
) -> Iterator[_Piece]:
    """Encodes `most` rows at a time, or fewer while they are large, so that memory is bounded."""
    iterator, count = iter(rows), 4
    while chunk := list(islice(iterator, count)):
        piece = encode(chunk)
        count = next_count(count, size(piece), most)
        yield piece


def next_count(count: int, size: int, most: int) -> int:
    """How many rows to take next, after `count` of them gave `size` bytes."""
    return max(1, min(most, 4 * count, count * _PIECE_BYTES // (size or 1)))


def _gather(records: Iterable[Record]) -> list[Record]:
    """Records hold no cycles, and the collector would walk the growing list again and again."""
    if not gc.isenabled():
        return list(records)  # Perhaps another thread paused it, and will turn it on again.
    gc.disable()
    try:
        return list(records)
    finally:
        gc.enable()


def _expand(columns: list[Column], series: Mapping[str, Sequence[tuple[str, str]]]) -> list[Column]:
    taken = {column.id: 1 for column in columns if not column.series}
    expanded: list[Column] = []
    for column in columns:
        if column.series:
            expanded.extend(
                column._replace(id=unique_name(id_, taken), label=label, series=False)
                for id_, label in series[column.id]
            )
        else:
            expanded.append(column)
    return expanded
