"""Tables as Arrow, built a column of a chunk at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, cast

from ..extras import require
from ..tables.cells import as_data
from ..tables.integers import FLEXIBLE, check_range, fitting_type
from ..tables.kinds import KINDS, Kind
from ..tables.rows import Encoding, Record, Writable, in_batches, transposed, values
from ..tables.shape import CellType, Column, ListOf, MapOf, StructOf, TupleOf
from .markup import cell_text

_GROUP_BYTES, _GROUP_ROWS = 8 * 2**20, 2**18
_LARGEST_BATCH = 2**28


def arrow_schema(table: Writable) -> Any:
    """As the spec has it. A flexible integer column takes another type if its values need it."""
    arrow = _arrow()
    fields = [
        arrow.field(column.id, _type(arrow, column.cell_type), metadata={"label": column.label})
        for column in as_data(table).columns
    ]
    properties = {name: cell_text(value) for name, value in table.properties.items()}
    return arrow.schema(fields, properties or None)


def arrow_batches(table: Writable, size: int = _GROUP_BYTES // 4) -> Iterator[Any]:
    """Record batches of up to about `size` bytes. Their flexible integers may differ in type."""
    arrow, schema, cells = _arrow(), arrow_schema(table), as_data(table)
    types = schema.types

    def encode(rows: list[Record]) -> Any:
        columns = transposed(rows, len(types))
        try:
            return arrow.RecordBatch.from_arrays(
                list(map(arrow.array, columns, types)), schema=schema
            )
        except (OverflowError, arrow.ArrowInvalid):
            return _batch(schema, list(map(_awkward_array, cells.columns, columns)))

    def of_records(records: Iterable[Record]) -> Iterator[Any]:
        rows = values(cells.columns, cells.of(records))
        return in_batches(rows if types else (), encode, _size, 512)

    return Encoding("arrow", table, of_records, arrow=arrow, schema=schema, size=size).batches()


def to_arrow(table: Writable) -> Any:
    batches = list(arrow_batches(table, _LARGEST_BATCH))
    schema = _common_schema(table, _schemas(batches), batches)
    return _table(schema, batches).combine_chunks()


def arrow_stream(table: Writable) -> tuple[Any, Iterator[Any]]:
    """The schema, and tables of some megabytes each that hold the rows.

    If the types depend on the values, all rows are computed first, and wait in a temporary file.
    """
    schema, batches = arrow_schema(table), arrow_batches(table)
    if any(column.kind in FLEXIBLE for column in table.columns):
        from ..spool import Spool

        spool: Spool[Any] = Spool()
        found = _schemas(map(spool.add, batches))
        schema, batches = _common_schema(table, found, spool), iter(spool)
    return schema, map(partial(_table, schema), _grouped(batches))


def arrow_reader(schema: Any, groups: Iterable[Any]) -> Any:
    batches = (batch for group in groups for batch in group.combine_chunks().to_batches())
    return _arrow().RecordBatchReader.from_batches(schema, batches)


def _arrow() -> Any:
    return require("pyarrow", "arrow")


def _size(batch: Any) -> int:
    size: int = batch.get_total_buffer_size()
    return size


def _type(arrow: Any, type_: CellType | str) -> Any:
    match type_:
        case ListOf(item):
            return arrow.list_(_type(arrow, item))
        case MapOf(key, value):
            return arrow.map_(_type(arrow, key), _type(arrow, value))
        case TupleOf(items):
            return arrow.struct([(f"field_{at}", _type(arrow, t)) for at, t in enumerate(items)])
        case StructOf(fields):
            return arrow.struct([(name, _type(arrow, member)) for name, member in fields])
        case "decimal128":
            return arrow.decimal128(38)
        case "decimal256":
            return arrow.decimal256(76)
    return KINDS[cast(Kind, type_)].arrow(arrow)


def _awkward_array(column: Column, cells: Sequence[Any]) -> Any:
    """For values that may not suit the column's usual type."""
    if column.kind in FLEXIBLE:
        return _array(fitting_type(column, cells), cells)
    check_range(column, cells)
    return _array(column.cell_type, cells)


def _array(type_: CellType | str, cells: Sequence[Any]) -> Any:
    arrow = _arrow()
    return arrow.array([_rounded(type_, value) for value in cells], _type(arrow, type_))


def _rounded(type_: CellType | str, cell: Any) -> Any:
    """Arrow will not round a large integer to a float by itself."""
    if cell is None:
        return None
    match type_:
        case "float" | "float32":
            return float(cell)
        case ListOf(item):
            return [_rounded(item, value) for value in cell]
        case MapOf(_, item):
            return {key: _rounded(item, value) for key, value in cell.items()}
        case TupleOf(items):
            return tuple(map(_rounded, items, cell))
    return cell


def _batch(schema: Any, arrays: list[Any]) -> Any:
    typed = _retyped(schema, {at: array.type for at, array in enumerate(arrays)})
    return _arrow().RecordBatch.from_arrays(arrays, schema=typed)


def _retyped(schema: Any, types: dict[int, Any]) -> Any:
    for at, type_ in types.items():
        schema = schema.set(at, schema.field(at).with_type(type_))
    return schema


def _common_schema(table: Writable, found: list[Any], batches: Iterable[Any]) -> Any:
    """One that holds the values of batches with the `found` schemas."""
    if len(found) < 2:
        return found[0] if found else arrow_schema(table)
    types = {}
    for at, column in enumerate(table.columns):
        if len({schema.types[at] for schema in found}) > 1:
            numbers = (batch.column(at).drop_null().to_pylist() for batch in batches)
            ends = [end for some in numbers if some for end in (min(some), max(some))]
            types[at] = _type(_arrow(), fitting_type(column, ends))
    return _retyped(found[0], types)


def _table(schema: Any, batches: Iterable[Any]) -> Any:
    return _arrow().Table.from_batches([_widened(schema, batch) for batch in batches], schema)


def _widened(schema: Any, batch: Any) -> Any:
    if batch.schema == schema:
        return batch
    arrow = _arrow()
    arrays = []
    for array, type_ in zip(batch.columns, schema.types, strict=True):
        if array.type != type_:
            number = float if type_ == arrow.float64() else int
            array = arrow.array([v if v is None else number(v) for v in array.to_pylist()], type_)
        arrays.append(array)
    return arrow.RecordBatch.from_arrays(arrays, schema=schema)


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


def _schemas(batches: Iterable[Any]) -> list[Any]:
    found = []
    for batch in batches:
        if batch.schema not in found:
            found.append(batch.schema)
    return found
