"""Tables with fewer rows, other columns, or the rows of several files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from google.protobuf.message import Message

from ..runtime.outputs.markup import without_markup
from ..runtime.table import AnyTable, table_of
from ..runtime.tables.cells import as_text
from ..runtime.tables.integers import RANGES, fitting_kind
from ..runtime.tables.rows import Encoding, PropertyValue, Record, Rows, chunks, held, in_batches
from ..runtime.tables.shape import Column, SortKey
from ..runtime.values.ordering import sort_by

_SORTED_AT_ONCE = 1024


def with_columns(table: AnyTable, columns: Sequence[Column]) -> AnyTable:
    """Those that it lacks are null."""
    return table.replace(source=_Rearranged(table, columns), columns=columns)


def first_rows(table: AnyTable, limit: int | None, order: Sequence[SortKey] = ()) -> AnyTable:
    """Reads all rows now, and holds no more than the first `limit` in that order."""
    ids = [column.id for column in table.columns]
    keys = [(_key(table, ids.index(column)), descending) for column, descending in order]
    records, size = table.records(), table.source.size
    if limit is None:
        kept, more = _sorted(records, keys), 0
    elif not keys:
        kept = list(islice(records, limit))
        more = sum(1 for _ in records) if size is None else size - len(kept)
    else:
        kept, seen = [], 0
        for chunk in chunks(records, max(limit, _SORTED_AT_ONCE)):
            kept, seen = _sorted(kept + chunk, keys)[:limit], seen + len(chunk)
        more = seen - len(kept)
    sorted_by = [key.column for key in order] or table.sorted_by
    return table.replace(source=held(kept), left_out=table.left_out + more, sorted_by=sorted_by)


def spooled(table: AnyTable, most: int | None = None, path: str | None = None) -> AnyTable:
    """Reads its rows now, or the first `most`, and keeps them on disk."""
    from ..runtime.spool import Spool

    spool: Spool[list[Record]] = Spool(path)

    def add(rows: list[Record]) -> tuple[int, int]:
        before = spool.size
        return len(spool.add(rows)), spool.size - before

    sizes = in_batches(islice(table.records(), most), add, itemgetter(1), 1024)
    size = sum(count for count, _ in sizes)
    return table.with_records(partial(chain.from_iterable, spool), size)


def in_text(table: AnyTable) -> AnyTable:
    """With bytes and nested cells as text."""
    cells = as_text(table)
    return table.with_records(
        lambda: cells.of(table.records()), table.source.size, columns=cells.columns
    )


def values_of(table: AnyTable, column: Column, formatted: bool = False) -> list[Any]:
    place = _layout(table.columns).index((column.id, formatted))
    return list(map(itemgetter(place), table.records()))


def texts_of(table: AnyTable, column: Column) -> list[str | None] | None:
    """What people are shown in place of the column's values, if anything."""
    if not (column.formatted or column.html):
        return None
    texts = values_of(table, column, column.formatted)
    return [text and without_markup(text) for text in texts] if column.html else texts


def concatenate(parts: Sequence[tuple[str, AnyTable]]) -> list[AnyTable]:
    """One table from that of each file, with a first column that names the file.

    Properties that differ between the files follow in a table of their own.
    """
    shared = shared_properties([table for _, table in parts])
    return [_stack(parts, shared), *differing_properties(parts)]


def shared_properties(tables: Sequence[AnyTable]) -> dict[str, PropertyValue]:
    return {
        name: value
        for name, value in tables[0].properties.items()
        if all(table.properties.get(name) == value for table in tables)
    }


def differing_properties(parts: Sequence[tuple[str, AnyTable]]) -> list[AnyTable]:
    """A table with a row for each file, unless they all agree."""
    shared = shared_properties([table for _, table in parts])
    if all(len(part.properties) == len(shared) for _, part in parts):
        return []
    return [_stack([(file, _property_row(part, shared)) for file, part in parts], {})]


def from_file(file: str, table: AnyTable) -> AnyTable:
    """With a first column that names the file."""
    return _with_origin([(file, table)], table.columns)


def spread_alike(parts: Sequence[AnyTable]) -> list[AnyTable]:
    """Parts of a table whose spread columns still hold pairs, with the same keys and types."""
    columns = all_columns(parts)
    if not any(column.spread for column in columns):
        return list(parts)
    from ..runtime.tables.spread.rows import SpreadRows

    sources = [with_columns(part, columns).source for part in parts]
    every = Rows(lambda: chain.from_iterable(source.records() for source in sources))
    whole = SpreadRows(every, columns, parts[0].hex_fields)
    spread = whole.columns()
    return [
        part.replace(source=whole.alike(source), columns=spread)
        for part, source in zip(parts, sources, strict=True)
    ]


class _Rearranged(Rows):
    def __init__(self, table: AnyTable, wanted: Sequence[Column]) -> None:
        self._table, self._wanted, self.size = table, wanted, table.source.size
        self._places = {key: position for position, key in enumerate(_layout(table.columns))}

    def records(self) -> Iterator[Record]:
        return self._changed(self._table.records())

    def batches(self, encoding: Encoding[Any]) -> Iterator[Any]:
        own, wanted = _nullable(self._table.columns), _nullable(self._wanted)
        inner, positions = self._table.source, self._positions()
        if encoding.name == "survey" and not encoding.options["ids"]:
            return inner.batches(encoding.of_inner_rows(self._changed))
        if wanted and all(column in own for column in wanted):
            if not (encoding.is_reshaped or encoding.name == "survey"):
                return inner.batches(encoding.of_inner_rows(self._changed, chosen=positions))
        elif all(column in wanted for column in own):
            ids = [column.id for column in wanted]
            return inner.batches(encoding.of_inner_rows(self._changed, widened=ids))
        return super().batches(encoding)

    def _positions(self) -> list[int | None]:
        return [self._places.get(key) for key in _layout(self._wanted)]

    def _changed(self, records: Iterable[Record]) -> Iterator[Record]:
        positions = self._positions()
        if positions == list(range(len(self._places))):
            return iter(records)
        if len(positions) > 1 and None not in positions:
            return map(itemgetter(*positions), records)
        return (tuple([None if at is None else row[at] for at in positions]) for row in records)


def _nullable(columns: Sequence[Column]) -> list[Column]:
    return [column._replace(nullable=True) for column in columns]


def _layout(columns: Sequence[Column]) -> list[tuple[str, bool]]:
    """What each place of a record holds: a column's value, or its formatted text."""
    values = [(column.id, False) for column in columns]
    return values + [(column.id, True) for column in columns if column.formatted]


def _key(table: AnyTable, at: int) -> Callable[[Record], Any]:
    if table.columns[at].kind != "nested":
        return itemgetter(at)
    return lambda record: None if record[at] is None else _rank(record[at])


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
        from ..runtime.values.nested import json_text

        return 0, json_text(value)
    if isinstance(value, (list, tuple, dict)):
        return 0, list(map(_rank, value.items() if isinstance(value, dict) else value))
    return (1,) if value is None or value != value else (0, value)


def _stack(
    parts: Sequence[tuple[str, AnyTable]], properties: Mapping[str, PropertyValue]
) -> AnyTable:
    parts = [(file, table.paired()) for file, table in parts]
    columns = all_columns([table for _, table in parts])
    stacked = _with_origin([(file, with_all(table, columns)) for file, table in parts], columns)
    return stacked.replace(properties=dict(properties)).spread()


def _with_origin(parts: Sequence[tuple[str, AnyTable]], columns: Sequence[Column]) -> AnyTable:
    origin = "source"
    while any(column.id.lower() == origin for column in columns):
        origin += "_file"
    return parts[0][1].replace(
        source=_Stacked(parts),
        columns=[Column(origin, origin, "str"), *columns],
        origin=origin,
        files=[file for file, _ in parts],
        left_out=sum(table.left_out for _, table in parts),
    )


def with_all(table: AnyTable, columns: Sequence[Column]) -> AnyTable:
    """The table's own rows may have quicker ways to their batches."""
    is_alike = columns in (_nullable(table.columns), table.columns)
    return table if is_alike else with_columns(table, columns)


class _Stacked(Rows):
    def __init__(self, parts: Sequence[tuple[str, AnyTable]]) -> None:
        self._parts = parts
        sizes = [table.source.size for _, table in parts]
        self.size = None if None in sizes else sum(filter(None, sizes))

    def records(self) -> Iterator[Record]:
        for file, table in self._parts:
            yield from _after(file, table.records())

    def batches(self, encoding: Encoding[Any]) -> Iterator[Any]:
        for file, table in self._parts:
            with_file, first_cells = partial(_after, file), [*encoding.first_cells, file]
            yield from table.source.batches(
                encoding.of_inner_rows(with_file, first_cells=first_cells)
            )


def _after(file: str, records: Iterable[Record]) -> Iterator[Record]:
    return map((file,).__add__, records)


def all_columns(tables: Sequence[AnyTable]) -> list[Column]:
    """A column that only some files have keeps its place after its neighbour."""
    order: list[str] = []
    columns: dict[str, Column] = {}
    for table in tables:
        place = 0
        for column in table.columns:
            if column.id not in columns:
                order.insert(place, column.id)
            if column.id not in columns or column.kind == "float":
                columns[column.id] = column._replace(nullable=True)
            elif len({column.kind, columns[column.id].kind} & RANGES.keys()) > 1:
                columns[column.id] = column._replace(kind="int128", nullable=True)
            place = order.index(column.id) + 1
    return [columns[id_] for id_ in order]


def _property_row(table: AnyTable, shared: Mapping[str, PropertyValue]) -> AnyTable:
    own = {name: value for name, value in table.properties.items() if name not in shared}
    columns = [_column_for(name, value) for name, value in own.items()]
    row = table_of(f"{table.name}.properties", columns, [tuple(own.values())], of_properties=True)
    return row.replace(shape=row.shape._replace(first=table.shape.first, styles=table.shape.styles))


def _column_for(name: str, value: PropertyValue) -> Column:
    if isinstance(value, bool):
        return Column(name, name, "bool")
    if isinstance(value, (int, float)):
        return Column(name, name, fitting_kind([value]) if isinstance(value, int) else "float")
    if isinstance(value, str):
        return Column(name, name, "str")
    return Column(name, name, "datetime" if isinstance(value, datetime) else "date")
