"""Computed tables as plain data, to select from, join together and pass between processes."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from .markup import without_markup
from .ordering import sort_by
from .shape import Chart, Column, PropertyStyle, Shape, SortKey
from .source import PropertyValue, Record, Source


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
    styles: Mapping[str, PropertyStyle] = {}
    of_properties: bool = False
    """Whether its columns are the properties in which several files differ."""

    def described_by(self, shape: Shape) -> "Frame":
        """With what a spec says of how to show it."""
        return self._replace(
            doc=shape.doc, charts=shape.charts, first=shape.first, styles=shape.styles
        )

    def source(self) -> Source:
        shape = Shape(self.name, tuple, self.columns)
        return Source(shape, self.records.__iter__, properties=self.properties)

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
        present = {key: position for position, key in enumerate(_layout(self.columns))}
        positions = [present.get(key) for key in _layout(columns)]
        if positions == list(range(len(present))):
            return self._replace(columns=columns)
        records = [
            tuple([None if at is None else record[at] for at in positions])
            for record in self.records
        ]
        return self._replace(columns=columns, records=records)

    def sorted(self, keys: Sequence[SortKey]) -> "Frame":
        ids, records = [column.id for column in self.columns], self.records
        for column, descending in reversed(keys):
            records = sort_by(records, itemgetter(ids.index(column)), descending)
        return self._replace(records=records, sorted_by=[key.column for key in keys])


def frame_of(source: Source) -> Frame:
    records = list(source.flat_records())
    return Frame(source.name, source.columns, records, source.properties).described_by(source.shape)


def concatenate(parts: Sequence[tuple[str, Frame]]) -> list[Frame]:
    """One table from that of each file, with a first column that names the file.

    Properties that differ between the files follow in a table of their own.
    """
    frames = [frame for _, frame in parts]
    shared = {
        name: value
        for name, value in frames[0].properties.items()
        if all(frame.properties.get(name) == value for frame in frames)
    }
    tables = [_stack(parts)._replace(properties=shared)]
    if any(len(frame.properties) > len(shared) for frame in frames):
        tables.append(_stack([(file, _property_row(frame, shared)) for file, frame in parts]))
    return tables


def _column_for(name: str, value: PropertyValue) -> Column:
    if isinstance(value, bool):
        return Column(name, name, "bool")
    if isinstance(value, (int, float)):
        return Column(name, name, "int" if isinstance(value, int) else "float")
    return Column(name, name, "str" if isinstance(value, str) else "datetime")


def _layout(columns: Sequence[Column]) -> list[tuple[str, bool]]:
    """What each place of a record holds: a column's value, or its formatted text."""
    values = [(column.id, False) for column in columns]
    return values + [(column.id, True) for column in columns if column.formatted]


def _stack(parts: Sequence[tuple[str, Frame]]) -> Frame:
    columns = _all_columns([frame for _, frame in parts])
    origin = "source"
    while any(column.id == origin for column in columns):
        origin += "_file"
    records = [
        (file, *record) for file, frame in parts for record in frame.with_columns(columns).records
    ]
    return parts[0][1]._replace(
        columns=[Column(origin, origin, "str"), *columns], records=records, origin=origin
    )


def _all_columns(frames: Sequence[Frame]) -> list[Column]:
    """A column that only some files have keeps its place after its neighbour."""
    order: list[str] = []
    columns: dict[str, Column] = {}
    for frame in frames:
        place = 0
        for column in frame.columns:
            if column.id not in columns:
                order.insert(place, column.id)
            if column.id not in columns or column.kind == "float":
                columns[column.id] = column._replace(nullable=True)
            place = order.index(column.id) + 1
    return [columns[id_] for id_ in order]


def _property_row(frame: Frame, shared: Mapping[str, PropertyValue]) -> Frame:
    own = {name: value for name, value in frame.properties.items() if name not in shared}
    columns = [_column_for(name, value) for name, value in own.items()]
    row = Frame(f"{frame.name}.properties", columns, [tuple(own.values())], {})
    return row._replace(first=frame.first, styles=frame.styles, of_properties=True)
