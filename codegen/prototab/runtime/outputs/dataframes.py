"""Tables as pandas DataFrames, built a column at a time."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..extras import require
from ..tables.cells import as_data
from ..tables.integers import RANGES, check_range
from ..tables.kinds import KINDS
from ..tables.rows import Writable, transposed, values
from ..tables.shape import Column
from .objects import can_be_made, objects
from .time_units import in_nanoseconds


def to_pandas(table: Writable) -> Any:
    pandas, numpy = require("pandas", "pandas"), require("numpy", "pandas")
    data = as_data(table)
    if (arrays := _by_way_of_arrow(table, data.columns)) is not None:
        pairs = zip(data.columns, arrays, strict=True)
        return pandas.DataFrame({c.id: _of_arrow(pandas, numpy, c, array) for c, array in pairs})
    rows = values(data.columns, data.of(table.source.records()))
    pairs = zip(data.columns, transposed(rows, len(data.columns)), strict=True)
    return pandas.DataFrame({c.id: _series(pandas, numpy, table, c, cells) for c, cells in pairs})


def _by_way_of_arrow(table: Writable, columns: Sequence[Column]) -> Any:
    """The columns in Arrow, which is quicker, if that gives the same DataFrame."""
    # pandas has imported pyarrow if it is installed.
    if sys.modules.get("pyarrow") and all(can_be_made(c.nested) for c in columns if c.nested):
        from .arrow import to_arrow

        with suppress(ValueError):
            return to_arrow(table).columns
    return None


def _of_arrow(pandas: Any, numpy: Any, column: Column, array: Any) -> Any:
    kind = KINDS[column.kind]
    if not column.nested:
        return kind.series_of_arrow(pandas, array, column.nullable)
    cells = [cell for chunk in array.chunks for cell in objects(column.nested, chunk)]
    return kind.series(pandas, numpy, cells, column.nullable)


def _series(pandas: Any, numpy: Any, table: Writable, column: Column, cells: Sequence[Any]) -> Any:
    if column.kind in RANGES:
        numbers = [cell or 0 for cell in cells]
        check_range(column, (min(numbers, default=0), max(numbers, default=0)))
    if column.kind in ("datetime", "duration"):
        if (counts := in_nanoseconds(column, cells, table.time_unit)) is not None:
            if column.kind == "duration":
                return pandas.Series(numpy.array(counts, "timedelta64[ns]"))
            return pandas.Series(numpy.array(counts, "datetime64[ns]")).dt.tz_localize("UTC")
    return KINDS[column.kind].series(pandas, numpy, cells, column.nullable)
