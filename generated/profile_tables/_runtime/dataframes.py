"""Tables as pandas DataFrames, built a column at a time."""

from collections.abc import Sequence
from typing import Any

from .cells import as_data
from .extras import require
from .integers import fitting_type
from .shape import INTEGERS, Column
from .source import Source, transposed


def to_pandas(source: Source) -> Any:
    pandas, numpy = require("pandas", "pandas"), require("numpy", "pandas")
    source = as_data(source)
    columns = zip(source.columns, transposed(source.values(), len(source.columns)), strict=True)
    return pandas.DataFrame(
        {column.id: _array(pandas, numpy, column, values) for column, values in columns}
    )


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
