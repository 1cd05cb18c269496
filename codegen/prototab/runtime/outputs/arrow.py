"""Tables as Arrow, built a column of a chunk at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, cast

from ..extras import require
from ..tables.cells import as_data
from ..tables.integers import check_range
from ..tables.kinds import KINDS, Kind
from ..tables.rows import Encoding, Record, Writable, in_batches, transposed, values
from ..tables.shape import CellType, Column, ListOf, MapOf, StructOf, TupleOf
from .markup import cell_text
from .time_units import common_schema, in_nanoseconds, in_schema, refined, time_positions

_GROUP_BYTES, _GROUP_ROWS = 8 * 2**20, 2**18
_BATCH_BYTES = 3 * 2**19
"""The engine fills larger ones more slowly, as they leave the processor's cache."""


def arrow_schema(table: Writable) -> Any:
    """As the spec has it. Without a `time_unit`, the rows may refine the unit of times."""
    arrow = _arrow()
    fields = [
        arrow.field(column.id, _type(arrow, column.cell_type), metadata={"label": column.label})
        for column in as_data(table).columns
    ]
    properties = {name: cell_text(value) for name, value in table.properties.items()}
    schema = arrow.schema(fields, properties or None)
    fine = time_positions(arrow, schema) if table.time_unit == "ns" else ()
    return refined(arrow, schema, fine)


def arrow_batches(table: Writable) -> Iterator[Any]:
    """Record batches of some megabytes at most. Their times may differ in unit."""
    arrow, schema, cells = _arrow(), arrow_schema(table), as_data(table)
    times, with_fine = time_positions(arrow, schema), partial(refined, arrow, schema)

    def encode(rows: list[Record]) -> Any:
        columns, fine = transposed(rows, len(schema)), []
        for at in times:
            if counts := in_nanoseconds(cells.columns[at], columns[at], table.time_unit):
                columns[at] = counts
                fine.append(at)
        types = (own := with_fine(fine)).types
        try:
            arrays = list(map(arrow.array, columns, types))
        except (OverflowError, arrow.ArrowInvalid):
            arrays = list(map(arrow.array, map(_fitted, cells.columns, columns), types))
        return arrow.RecordBatch.from_arrays(arrays, schema=own)

    def of_records(records: Iterable[Record]) -> Iterator[Any]:
        rows = values(cells.columns, cells.of(records))
        return in_batches(rows if len(schema) else (), encode, _size, 512)

    options = {"arrow": arrow, "schema": schema, "size": _BATCH_BYTES, "refined": with_fine}
    return Encoding("arrow", table, of_records, None, **options).batches()


def to_arrow(table: Writable) -> Any:
    arrow, batches = _arrow(), list(arrow_batches(table))
    schema = common_schema(arrow, arrow_schema(table), _schemas(batches), batches.__iter__)
    if not batches:
        return schema.empty_table()
    return arrow.Table.from_batches(_large_batches(in_groups(schema, batches)), schema)


def arrow_stream(table: Writable) -> tuple[Any, Iterator[Any]]:
    """The schema, and tables of some megabytes each that hold the rows.

    If the rows decide the unit of their times, all are computed first, and wait on disk.
    """
    arrow, schema, batches = _arrow(), arrow_schema(table), arrow_batches(table)
    if table.time_unit is None and time_positions(arrow, schema):
        from ..spool import Spool

        spool: Spool[Any] = Spool()
        found = _schemas(map(spool.add, batches))
        schema, batches = common_schema(arrow, schema, found, spool.__iter__), iter(spool)
    return schema, in_groups(schema, batches)


def in_groups(schema: Any, batches: Iterable[Any]) -> Iterator[Any]:
    """Tables of some megabytes each, with their times in the units of `schema`."""
    return map(partial(_table, schema), _grouped(batches))


def in_own_units(schema: Any, batches: Iterable[Any]) -> Iterator[Any]:
    """The same tables, each with the units that its own times need."""
    for group in _grouped(batches):
        yield _table(common_schema(_arrow(), schema, _schemas(group), group.__iter__), group)


def arrow_reader(schema: Any, groups: Iterable[Any]) -> Any:
    return _arrow().RecordBatchReader.from_batches(schema, _large_batches(groups))


def _large_batches(groups: Iterable[Any]) -> Iterator[Any]:
    """Python's are too small to work with. Joining all would take long, and overflow at 2 GiB."""
    for group in groups:
        batches = group.to_batches()
        are_small = sum(map(_size, batches)) < len(batches) * _BATCH_BYTES // 8
        yield from group.combine_chunks().to_batches() if are_small else batches


def _arrow() -> Any:
    return require("pyarrow", "arrow")


def _size(batch: Any) -> int:
    size: int = batch.get_total_buffer_size()
    return size


def _type(arrow: Any, type_: CellType) -> Any:
    match type_:
        case ListOf(item):
            return arrow.list_(_type(arrow, item))
        case MapOf(key, value):
            return arrow.map_(_type(arrow, key), _type(arrow, value))
        case TupleOf(items):
            return arrow.struct([(f"field_{at}", _type(arrow, t)) for at, t in enumerate(items)])
        case StructOf(fields):
            return arrow.struct([(name, _type(arrow, member)) for name, member in fields])
    return KINDS[cast(Kind, type_)].arrow(arrow)


def _fitted(column: Column, cells: Sequence[Any]) -> Sequence[Any]:
    """Names an integer that is too large for its type. Arrow rounds none to a float by itself."""
    check_range(column, cells)
    return [cell and float(cell) for cell in cells] if column.kind == "float" else cells


def _schemas(batches: Iterable[Any]) -> list[Any]:
    found = []
    for batch in batches:
        if batch.schema not in found:
            found.append(batch.schema)
    return found


def _table(schema: Any, batches: Iterable[Any]) -> Any:
    arrow = _arrow()
    return arrow.Table.from_batches([in_schema(arrow, schema, batch) for batch in batches], schema)


def _grouped(batches: Iterable[Any]) -> Iterator[list[Any]]:
    group, size, rows = [], 0, 0
    for batch in batches:
        group.append(batch)
        size, rows = size + _size(batch), rows + len(batch)
        if size >= _GROUP_BYTES or rows >= _GROUP_ROWS:
            yield group
            group, size, rows = [], 0, 0
    if group:
        yield group
