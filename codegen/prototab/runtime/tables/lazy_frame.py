"""Tables to select from and join together, whose rows are computed only as they are read."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from google.protobuf.message import Message

from ..values.ordering import sort_by
from .cells import as_text
from .frame import Frame, rearranged
from .shape import Column, Shape, SortKey
from .source import PropertyValue, Record, Source, chunks

_SORTED_AT_ONCE = 1024


class LazyFrame(NamedTuple):
    head: Frame
    """All but its records."""
    records: Callable[[], Iterator[Record]]
    hex_fields: Collection[str] = ()
    size: int | None = None
    """The number of records, if it is known without reading them."""
    original: Source | None = None
    """The converter's own, which has quicker ways to its rows, as long as none is changed."""

    @classmethod
    def of_source(cls, source: Source) -> "LazyFrame":
        head = Frame(source.name, source.columns, (), source.properties).described_by(source.shape)
        return cls(head, source.flat_records, source.hex_fields, original=source)

    @classmethod
    def of_frame(cls, frame: Frame) -> "LazyFrame":
        return cls(frame._replace(records=()), frame.records.__iter__, size=len(frame.records))

    @property
    def name(self) -> str:
        return self.head.name

    @property
    def columns(self) -> Sequence[Column]:
        return self.head.columns

    def source(self) -> Source:
        if self.original:
            return self.original
        shape = Shape(self.name, tuple, self.columns)
        source = Source(shape, self.records, properties=self.head.properties)
        source.hex_fields = self.hex_fields
        return source

    def row_count(self) -> int:
        return _count(self.records()) if self.size is None else self.size

    def with_records(
        self, records: Callable[[], Iterator[Record]], size: int | None = None, **head: Any
    ) -> "LazyFrame":
        return LazyFrame(self.head._replace(**head), records, self.hex_fields, size)

    def named(self, name: str) -> "LazyFrame":
        return self._replace(head=self.head._replace(name=name))

    def with_columns(self, columns: Sequence[Column]) -> "LazyFrame":
        """Those that it lacks are null."""
        return self.with_records(
            lambda: rearranged(self.records(), self.columns, columns), self.size, columns=columns
        )

    def first(self, limit: int) -> "LazyFrame":
        """It reads no further, and so does not know how many rows it leaves out."""
        return self.with_records(lambda: islice(self.records(), limit))

    def held(self, limit: int | None = None, order: Sequence[SortKey] = ()) -> "LazyFrame":
        """Reads all rows now, and holds no more than the first `limit` in that order."""
        ids = [column.id for column in self.columns]
        keys = [(self._key(ids.index(column)), descending) for column, descending in order]
        records = self.records()
        if limit is None:
            kept, more = _sorted(records, keys), 0
        elif not keys:
            kept = list(islice(records, limit))
            more = _count(records) if self.size is None else self.size - len(kept)
        else:
            kept, seen = [], 0
            for chunk in chunks(records, max(limit, _SORTED_AT_ONCE)):
                kept, seen = _sorted(kept + chunk, keys)[:limit], seen + len(chunk)
            more = seen - len(kept)
        sorted_by = [key.column for key in order] or self.head.sorted_by
        left_out = self.head.left_out + more
        return self.with_records(kept.__iter__, len(kept), left_out=left_out, sorted_by=sorted_by)

    def for_display(self) -> Frame:
        """With every row, and with bytes and nested cells as text."""
        source = as_text(self.source())
        return self.head._replace(columns=source.columns, records=list(source.flat_records()))

    def _key(self, at: int) -> Callable[[Record], Any]:
        if self.columns[at].kind != "nested":
            return itemgetter(at)
        return lambda record: None if record[at] is None else _rank(record[at])


def concatenate(parts: Sequence[tuple[str, LazyFrame]]) -> list[LazyFrame]:
    """One table from that of each file, with a first column that names the file.

    Properties that differ between the files follow in a table of their own.
    """
    heads = [frame.head for _, frame in parts]
    shared = {
        name: value
        for name, value in heads[0].properties.items()
        if all(head.properties.get(name) == value for head in heads)
    }
    tables = [_stack(parts, shared)]
    if any(len(head.properties) > len(shared) for head in heads):
        tables.append(
            _stack([(file, _property_row(part.head, shared)) for file, part in parts], {})
        )
    return tables


def _count(records: Iterable[Record]) -> int:
    return sum(1 for _ in records)


def _sorted(
    records: Iterable[Record], keys: Sequence[tuple[Callable[[Record], Any], bool]]
) -> list[Record]:
    ordered = list(records)
    for key, descending in reversed(keys):
        ordered = sort_by(ordered, key, descending)
    return ordered


def _rank(value: Any) -> tuple[Any, ...]:
    """Lists and maps compare item by item, and messages by their JSON text."""
    if isinstance(value, Message):
        from ..values.nested import json_text

        return 0, json_text(value)
    if isinstance(value, (list, tuple, dict)):
        return 0, list(map(_rank, value.items() if isinstance(value, dict) else value))
    return (1,) if value is None or value != value else (0, value)


def _stack(
    parts: Sequence[tuple[str, LazyFrame]], properties: Mapping[str, PropertyValue]
) -> LazyFrame:
    columns = _all_columns([frame for _, frame in parts])
    origin = "source"
    while any(column.id == origin for column in columns):
        origin += "_file"
    sizes = [frame.size for _, frame in parts]
    return parts[0][1].with_records(
        partial(_stacked_records, parts, columns),
        None if None in sizes else sum(filter(None, sizes)),
        columns=[Column(origin, origin, "str"), *columns],
        properties=properties,
        origin=origin,
        left_out=sum(frame.head.left_out for _, frame in parts),
    )


def _stacked_records(
    parts: Sequence[tuple[str, LazyFrame]], columns: Sequence[Column]
) -> Iterator[Record]:
    for file, frame in parts:
        yield from map((file,).__add__, rearranged(frame.records(), frame.columns, columns))


def _all_columns(frames: Sequence[LazyFrame]) -> list[Column]:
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


def _property_row(head: Frame, shared: Mapping[str, PropertyValue]) -> LazyFrame:
    own = {name: value for name, value in head.properties.items() if name not in shared}
    columns = [_column_for(name, value) for name, value in own.items()]
    row = Frame(f"{head.name}.properties", columns, [tuple(own.values())], {})
    return LazyFrame.of_frame(
        row._replace(first=head.first, styles=head.styles, of_properties=True)
    )


def _column_for(name: str, value: PropertyValue) -> Column:
    if isinstance(value, bool):
        return Column(name, name, "bool")
    if isinstance(value, (int, float)):
        return Column(name, name, "int" if isinstance(value, int) else "float")
    if isinstance(value, str):
        return Column(name, name, "str")
    return Column(name, name, "datetime" if isinstance(value, datetime) else "date")
