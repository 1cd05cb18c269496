"""Tables as Arrow and pandas, built a column at a time."""

import importlib
from collections.abc import Iterable, Sequence
from typing import Any

from .markup import cell_text
from .shape import Column
from .source import Record, Source, chunks

_INTEGERS = ("int", "uint")
_INTEGER_RANGES = {"int64": range(-(2**63), 2**63), "uint64": range(2**64)}


def require(module: str, extra: str) -> Any:
    """An optional library. It is typed as Any, as it and its stubs may be missing."""
    library = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name not in (library, module):
            raise
        hint = f"run `pip install {library}`, or install this package with its `{extra}` extra"
        raise ModuleNotFoundError(f"{library} is not installed: {hint}", name=library) from None


def to_arrow(source: Source) -> Any:
    arrow = require("pyarrow", "arrow")
    arrays = _arrow_arrays(arrow, source)
    fields = [
        arrow.field(column.id, array.type, metadata={"label": column.label})
        for column, array in zip(source.columns, arrays, strict=True)
    ]
    properties = {name: cell_text(value) for name, value in source.properties.items()}
    return arrow.Table.from_arrays(arrays, schema=arrow.schema(fields, properties or None))


def to_parquet(source: Source) -> bytes:
    sink = require("pyarrow", "arrow").BufferOutputStream()
    require("pyarrow.parquet", "arrow").write_table(to_arrow(source), sink)
    return bytes(sink.getvalue())


def to_pandas(source: Source) -> Any:
    pandas, numpy = require("pandas", "pandas"), require("numpy", "pandas")
    return pandas.DataFrame(
        {
            column.id: _pandas_array(pandas, numpy, column, values)
            for column, values in _columns(source, source.values())
        }
    )


def _columns(source: Source, rows: Iterable[Record]) -> list[tuple[Column, Sequence[Any]]]:
    # Slicing one flat list is quicker than transposing the rows.
    cells: list[Any] = []
    for row in rows:
        cells += row
    width = len(source.columns)
    return [(column, cells[at::width]) for at, column in enumerate(source.columns)]


def _arrow_arrays(arrow: Any, source: Source) -> list[Any]:
    """A chunk at a time, but for integers, whose type depends on all their values."""
    pieces: list[list[Any]] = [[] for _ in source.columns]
    for rows in chunks(source.values(), 512):
        for piece, (column, values) in zip(pieces, _columns(source, rows), strict=True):
            piece += values if column.kind in _INTEGERS else [_arrow_array(arrow, column, values)]
    return [
        _arrow_array(arrow, column, piece)
        if column.kind in _INTEGERS or not piece
        else arrow.concat_arrays(piece)
        for column, piece in zip(source.columns, pieces, strict=True)
    ]


def _arrow_array(arrow: Any, column: Column, values: Sequence[Any]) -> Any:
    if column.kind == "datetime":
        return arrow.array(values, arrow.timestamp("us", "UTC"))
    if column.kind in ("str", "bool"):
        return arrow.array(values, arrow.string() if column.kind == "str" else arrow.bool_())
    if column.kind != "float":
        wider = [arrow.decimal128(38), arrow.decimal256(76)]
        for type_ in [*_integer_types(column), *wider]:
            try:
                return arrow.array(values, type_)
            except (OverflowError, arrow.ArrowInvalid):
                continue
    try:
        return arrow.array(values, arrow.float64())
    except (OverflowError, arrow.ArrowInvalid):
        # Arrow will not round a large integer by itself.
        return arrow.array([None if v is None else float(v) for v in values], arrow.float64())


def _pandas_array(pandas: Any, numpy: Any, column: Column, values: Sequence[Any]) -> Any:
    if column.kind == "datetime":
        naive = [value and value.replace(tzinfo=None) for value in values]
        return pandas.Series(numpy.array(naive, "datetime64[us]")).dt.tz_localize("UTC")
    if column.kind == "float":
        return numpy.array(values, "float64")
    if column.kind == "str":
        return pandas.array(values, "string")
    if column.kind == "bool":
        return pandas.array(values, "boolean") if column.nullable else numpy.array(values, "bool")
    # pandas itself would take integers with nulls through floats.
    numbers = [value or 0 for value in values]
    ends = min(numbers, default=0), max(numbers, default=0)
    for type_ in _integer_types(column):
        if all(int(end) in _INTEGER_RANGES[type_] for end in ends):
            array = numpy.array(numbers, type_)
            if not column.nullable:
                return array
            return pandas.arrays.IntegerArray(array, numpy.array([v is None for v in values], bool))
    return pandas.Series(values, dtype="object")


def _integer_types(column: Column) -> list[str]:
    """The spec's type, then the one to try if the values do not fit."""
    return ["uint64", "int64"] if column.kind == "uint" else ["int64", "uint64"]
