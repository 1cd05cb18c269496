"""A table in memory: a DataFrame, whatever has Arrow's stream interface, or plain rows or columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from prototab.api.containers.sheet import BATCH_ROWS, Batch, Sheet, distinct, of_arrow, of_dicts
from prototab.runtime.extras import require

_PLAIN = frozenset({type(None), bool, int, float, str, bytes, list, dict, tuple})


def is_frame(data: object) -> bool:
    return hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")


def sheet_of(data: Any, keeps_nan: Callable[[str], bool] = lambda _: False) -> Sheet:
    """pandas has only NaN for a missing float. It is null, but in the columns that keep it."""
    if type(data).__module__.partition(".")[0] == "pandas" or hasattr(data, "iloc"):
        if data.ndim == 2:
            return _of_pandas(data, keeps_nan)
        data = data.tolist()
    if is_frame(data):
        return _of_stream(data)
    if isinstance(data, Mapping):
        columns = [plain_value(values) for values in data.values()]
        if not all(isinstance(values, list | tuple) for values in columns):
            raise ValueError("a dict must have a list for each column; put one row in a list")
        if len(set(map(len, columns))) > 1:
            raise ValueError("the columns differ in length")
        data = [dict(zip(data, row, strict=True)) for row in zip(*columns, strict=True)]
    if isinstance(data, Iterable):
        rows = list(map(_row, data))
        return Sheet([*{name: 0 for row in rows for name in row or ()}], lambda: of_dicts(rows))
    raise ValueError(f"expected a table, and got {type(data).__name__}")


def plain_value(value: Any) -> Any:
    """Python's own list, number or None for that of NumPy or pandas."""
    if type(value) in _PLAIN:
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if getattr(getattr(value, "dtype", None), "kind", "") in ("m", "M"):
        # `tolist` would give bare counts of nanoseconds.
        times = require("pyarrow", "arrow").array(value if value.ndim else value[None]).to_pylist()
        return times if value.ndim else times[0]
    return value.tolist() if hasattr(value, "tolist") else value


def _row(row: Any) -> Mapping[str, Any] | None:
    row = row._asdict() if hasattr(row, "_asdict") else plain_value(row)
    if row is not None and not isinstance(row, Mapping):
        raise ValueError(f"expected a dict for each row, and got {type(row).__name__}")
    return row and {name: plain_value(value) for name, value in row.items()}


def _of_stream(data: Any) -> Sheet:
    arrow = require("pyarrow", "arrow")
    if isinstance(data, arrow.RecordBatchReader):  # It gives its batches only once.
        from prototab.runtime.spool import Spool

        spool: Spool[Any] = Spool()
        for batch in data:
            spool.add(batch)
        return of_arrow(data.schema, spool.__iter__)
    is_array = not hasattr(data, "__arrow_c_stream__")
    structs = arrow.chunked_array([arrow.array(data)] if is_array else data)
    if not arrow.types.is_struct(structs.type):
        raise ValueError(f"expected a table or a column of structs, and got one of {structs.type}")
    return of_arrow(structs.type, lambda: structs.chunks)


def _of_pandas(frame: Any, keeps_nan: Callable[[str], bool]) -> Sheet:
    """A column of objects stays one: Arrow would take a map for a struct with every row's keys."""
    arrow = require("pyarrow", "arrow")
    names, arrays = distinct(frame.columns), {}
    series = dict(zip(names, (column for _, column in frame.items()), strict=True))
    for name, column in series.items():
        if column.dtype != object:
            try:
                array = arrow.array(column, from_pandas=not keeps_nan(name))
            except (arrow.ArrowException, TypeError):
                continue
            arrays[name] = array if hasattr(array, "chunks") else arrow.chunked_array([array])

    def part(name: str, at: int) -> Any:
        if name in arrays:
            return arrays[name].slice(at, BATCH_ROWS).combine_chunks()
        cells = map(plain_value, series[name].iloc[at : at + BATCH_ROWS].tolist())
        return [None if type(c) is float and c != c and not keeps_nan(name) else c for c in cells]

    def batches() -> Iterator[Batch]:
        for at in range(0, len(frame), BATCH_ROWS):
            yield Batch(min(BATCH_ROWS, len(frame) - at), {name: part(name, at) for name in names})

    return Sheet(names, batches, {name: array.type for name, array in arrays.items()})
