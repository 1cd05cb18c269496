"""Tables as pandas DataFrames, built a column at a time."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

from ..extras import require
from ..tables.cells import as_data
from ..tables.integers import fitting_type
from ..tables.shape import INTEGERS, Column
from ..tables.source import Source, transposed


def to_pandas(source: Source) -> Any:
    pandas, numpy = require("pandas", "pandas"), require("numpy", "pandas")
    if (table := _native_arrow(source)) is not None:
        arrays = map(partial(_from_arrow, pandas), source.columns, table.columns)
        return pandas.DataFrame(dict(zip(table.column_names, arrays, strict=True)))
    source = as_data(source)
    columns = zip(source.columns, transposed(source.values(), len(source.columns)), strict=True)
    return pandas.DataFrame(
        {column.id: _array(pandas, numpy, column, values) for column, values in columns}
    )


def _native_arrow(source: Source) -> Any:
    """The table by way of the native engine and Arrow, if that gives the same DataFrame."""
    # pandas has imported pyarrow if it is installed.
    if not (source.native and sys.modules.get("pyarrow")):
        return None
    if any(column.kind in ("nested", "date") for column in source.columns):
        return None
    from .arrow import arrow_schema, to_arrow

    try:
        table = to_arrow(source)
    except ValueError:
        return None
    return table if table.schema == arrow_schema(source) else None


def _from_arrow(pandas: Any, column: Column, cells: Any) -> Any:
    if column.kind == "str":
        return pandas.StringDtype().__from_arrow__(cells)
    if column.nullable and (column.kind == "bool" or column.kind in INTEGERS):
        name = {"bool": "boolean", "int64": "Int64", "uint64": "UInt64"}[str(cells.type)]
        return pandas.api.types.pandas_dtype(name).__from_arrow__(cells)
    values = cells.to_numpy()
    if column.kind == "datetime":
        return pandas.Series(values).dt.tz_localize("UTC")
    return pandas.Series(values, dtype=object) if column.kind == "bytes" else values


def _array(pandas: Any, numpy: Any, column: Column, values: Sequence[Any]) -> Any:
    if column.kind == "datetime":
        naive = [value and value.replace(tzinfo=None) for value in values]
        return pandas.Series(numpy.array(naive, "datetime64[us]")).dt.tz_localize("UTC")
    if column.kind in ("float", "float32"):
        return numpy.array(values, "float64" if column.kind == "float" else "float32")
    if column.kind == "str":
        return pandas.array(values, "string")
    if column.kind == "bool":
        return pandas.array(values, "boolean") if column.nullable else numpy.array(values, "bool")
    if column.kind in INTEGERS:
        # pandas itself would take integers with nulls through floats.
        numbers = [value or 0 for value in values]
        type_ = fitting_type(column, (min(numbers, default=0), max(numbers, default=0)))
        if type_ in ("int64", "uint64"):
            array = numpy.array(numbers, type_)
            if not column.nullable:
                return array
            return pandas.arrays.IntegerArray(array, numpy.array([v is None for v in values], bool))
    return pandas.Series(numpy.fromiter(values, object, len(values)), dtype=object)
