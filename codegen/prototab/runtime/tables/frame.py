"""A table whose rows are held as plain data, as the terminal and the report take it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from ..outputs.markup import without_markup
from .shape import Chart, Column, PropertyStyle, Shape
from .source import PropertyValue, Record


class Frame(NamedTuple):
    name: str
    columns: Sequence[Column]
    records: Sequence[Record]
    properties: Mapping[str, PropertyValue]
    doc: str = ""
    charts: Sequence[Chart] = ()
    origin: str | None = None
    """The column that names each row's file, if there are many."""
    left_out: int = 0
    """How many more rows there were before a limit."""
    sorted_by: Sequence[str] = ()
    first: bool = False
    styles: Sequence[PropertyStyle] = ()
    of_properties: bool = False
    """Whether its columns are the properties in which several files differ."""
    blank: Sequence[str] = ()
    """The ids of columns that were left out for holding nothing."""

    def described_by(self, shape: Shape) -> "Frame":
        """With what a spec says of how to show it."""
        return self._replace(
            doc=shape.doc, charts=shape.charts, first=shape.first, styles=shape.styles
        )

    def values(self, column: Column) -> list[Any]:
        return self._place((column.id, False))

    def texts(self, column: Column) -> list[str | None] | None:
        """What people are shown in place of the column's values, if anything."""
        if not (column.formatted or column.html):
            return None
        texts = self._place((column.id, column.formatted))
        return [text and without_markup(text) for text in texts] if column.html else texts

    def _place(self, key: tuple[str, bool]) -> list[Any]:
        return list(map(itemgetter(_layout(self.columns).index(key)), self.records))

    def with_columns(self, columns: Sequence[Column]) -> "Frame":
        """Those that it lacks are null."""
        records = list(rearranged(self.records, self.columns, columns))
        return self._replace(columns=columns, records=records)


def rearranged(
    records: Iterable[Record], present: Sequence[Column], wanted: Sequence[Column]
) -> Iterator[Record]:
    """The records with other columns. Those that are not present are null."""
    places = {key: position for position, key in enumerate(_layout(present))}
    positions = [places.get(key) for key in _layout(wanted)]
    if positions == list(range(len(places))):
        return iter(records)
    if len(positions) > 1 and None not in positions:
        return map(itemgetter(*positions), records)
    return (tuple([None if at is None else record[at] for at in positions]) for record in records)


def _layout(columns: Sequence[Column]) -> list[tuple[str, bool]]:
    """What each place of a record holds: a column's value, or its formatted text."""
    values = [(column.id, False) for column in columns]
    return values + [(column.id, True) for column in columns if column.formatted]
