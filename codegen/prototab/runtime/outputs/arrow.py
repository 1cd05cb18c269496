"""Tables as Arrow and Parquet, built a column of a chunk at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from ..extras import require
from ..tables.cells import as_data
from ..tables.integers import FLEXIBLE, check_range, fitting_type, usual_type
from ..tables.shape import INTEGERS, CellType, Column, ListOf, MapOf, StructOf, TupleOf
from ..tables.source import Record, Source, pieces, transposed
from .markup import cell_text

_GROUP_BYTES, _GROUP_ROWS = 8 * 2**20, 2**18
_LARGEST_BATCH = 2**28


def arrow_schema(source: Source) -> Any:
    """As the spec has it. A flexible integer column takes another type if its values need it."""
    arrow = _arrow()
    fields = [
        arrow.field(column.id, _type(arrow, column.cell_type), metadata={"label": column.label})
        for column in as_data(source).columns
    ]
    properties = {name: cell_text(value) for name, value in source.properties.items()}
    return arrow.schema(fields, properties or None)


def arrow_batches(source: Source, size: int = _GROUP_BYTES // 4) -> Iterator[Any]:
    """Record batches of up to about `size` bytes. Their flexible integers may differ in type."""
    if source.native:
        return source.native.arrow(source, _arrow(), arrow_schema(source), size, _batches)
    return _batches(source)


def _batches(source: Source) -> Iterator[Any]:
    arrow, schema, source = _arrow(), arrow_schema(source), as_data(source)
    types = schema.types

    def encode(rows: list[Record]) -> Any:
        columns = transposed(rows, len(types))
        try:
            return arrow.RecordBatch.from_arrays(
                list(map(arrow.array, columns, types)), schema=schema
            )
        except (OverflowError, arrow.ArrowInvalid):
            return _batch(schema, list(map(_awkward_array, source.columns, columns)))

    return pieces(source.values() if types else (), encode, _size, 512)


def to_arrow(source: Source) -> Any:
    batches = list(arrow_batches(source, _LARGEST_BATCH))
    schema = _common_schema(source, _note_schemas([], batches), lambda: batches)
    return _table(schema, batches).combine_chunks()


def arrow_stream(source: Source) -> tuple[Any, Iterator[Any]]:
    """The schema, and tables of some megabytes each that hold the rows.

    If the types depend on the values, all rows are computed first, and wait in a temporary file.
    """
    schema, batches = arrow_schema(source), arrow_batches(source)
    if any(column.kind in FLEXIBLE for column in source.columns):
        schema, batches = _spooled(source, batches)
    return schema, map(partial(_table, schema), _grouped(batches))


def arrow_reader(schema: Any, tables: Iterable[Any]) -> Any:
    batches = (batch for table in tables for batch in table.combine_chunks().to_batches())
    return _arrow().RecordBatchReader.from_batches(schema, batches)


def encode_parquet(source: Source) -> Iterator[bytes]:
    schema, tables = arrow_stream(source)
    sink = _Sink()
    with require("pyarrow.parquet", "arrow").ParquetWriter(sink, schema) as writer:
        for table in tables:
            writer.write_table(table)
            del table
            yield sink.taken()
    yield sink.taken()


class _Sink:
    """Stands in for the file that Parquet is written to."""

    closed = False

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: bytes) -> None:
        self._chunks.append(bytes(data))

    def taken(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)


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
        case "datetime":
            return arrow.timestamp("us", "UTC")
        case "decimal128":
            return arrow.decimal128(38)
        case "decimal256":
            return arrow.decimal256(76)
    name = usual_type(str(type_)) if type_ in INTEGERS else str(type_)
    aliases = {"float": "float64", "bytes": "binary", "date": "date32"}
    return arrow.type_for_alias(aliases.get(name, name))


def _awkward_array(column: Column, values: Sequence[Any]) -> Any:
    """For values that may not suit the column's usual type."""
    if column.kind in FLEXIBLE:
        return _array(fitting_type(column, values), values)
    check_range(column, values)
    return _array(column.cell_type, values)


def _array(type_: CellType | str, values: Sequence[Any]) -> Any:
    arrow = _arrow()
    return arrow.array([_rounded(type_, value) for value in values], _type(arrow, type_))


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


def _common_schema(source: Source, found: list[Any], batches: Callable[[], Iterable[Any]]) -> Any:
    """One that holds the values of batches with the `found` schemas."""
    if len(found) < 2:
        return found[0] if found else arrow_schema(source)
    types = {}
    for at, column in enumerate(source.columns):
        if len({schema.types[at] for schema in found}) > 1:
            numbers = (batch.column(at).drop_null().to_pylist() for batch in batches())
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


def _note_schemas(found: list[Any], batches: Iterable[Any]) -> list[Any]:
    for batch in batches:
        if batch.schema not in found:
            found.append(batch.schema)
    return found


def _spooled(source: Source, batches: Iterable[Any]) -> tuple[Any, Iterator[Any]]:
    import tempfile
    import weakref

    from ..spool import pickled, unpickled

    file = tempfile.SpooledTemporaryFile(_GROUP_BYTES)

    def again() -> Iterator[Any]:
        file.seek(0)
        yield from unpickled(file)

    stored = again()
    weakref.finalize(stored, file.close)
    found: list[Any] = []
    for batch in batches:
        _note_schemas(found, [batch])
        file.write(pickled(batch))
    return _common_schema(source, found, again), stored
