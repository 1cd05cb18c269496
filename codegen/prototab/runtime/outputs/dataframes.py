"""Tables as pandas DataFrames, built a column at a time."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, cast

from ..extras import require
from ..tables.cells import as_data
from ..tables.integers import fitting_type
from ..tables.kinds import KINDS, Kind
from ..tables.rows import Writable, transposed, values
from ..tables.shape import INTEGERS, Column


def to_pandas(table: Writable) -> Any:
    pandas, numpy = require("pandas", "pandas"), require("numpy", "pandas")
    if (arrays := _by_way_of_arrow(table)) is not None:
        pairs = zip(table.columns, arrays, strict=True)
        return pandas.DataFrame(
            {c.id: KINDS[c.kind].series_of_arrow(pandas, array, c.nullable) for c, array in pairs}
        )
    data = as_data(table)
    rows = values(data.columns, data.of(table.source.records()))
    pairs = zip(data.columns, transposed(rows, len(data.columns)), strict=True)
    return pandas.DataFrame({c.id: _series(pandas, numpy, c, cells) for c, cells in pairs})


def _by_way_of_arrow(table: Writable) -> Any:
    """The columns in Arrow, which is quicker, if that gives the same DataFrame."""
    # pandas has imported pyarrow if it is installed.
    if sys.modules.get("pyarrow") and all(column.kind != "nested" for column in table.columns):
        from .arrow import arrow_schema, to_arrow

        with suppress(ValueError):
            if (made := to_arrow(table)).schema == arrow_schema(table):
                return made.columns
    return None


def _series(pandas: Any, numpy: Any, column: Column, cells: Sequence[Any]) -> Any:
    kind: str = column.kind
    if kind in INTEGERS:
        numbers = [cell or 0 for cell in cells]
        kind = fitting_type(column, (min(numbers, default=0), max(numbers, default=0)))
        kind = kind if kind in INTEGERS else "nested"  # Larger ones stay Python's objects.
    return KINDS[cast(Kind, kind)].series(pandas, numpy, cells, column.nullable)
