"""Gets at the records in an Arrow column."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ..extras import require

_MOST_ROWS, _SLICE_BYTES = 1024, 2**18


def is_arrow(data: object) -> bool:
    """A pandas Series may hold paths or messages too, so it is taken as any other iterable."""
    library, name = type(data).__module__.partition(".")[0], type(data).__name__
    if name == "Series" and library in ("pandas", "polars"):
        return False
    return (
        hasattr(data, "__arrow_c_stream__")
        or hasattr(data, "__arrow_c_array__")
        or library == "pyarrow"
    )


def values_of(data: Any) -> Iterator[bytes | None]:
    return chain.from_iterable(slices_of(data))


def slices_of(data: Any) -> Iterator[list[bytes | None]]:
    pyarrow = require("pyarrow", "arrow")

    if isinstance(data, (pyarrow.Array, pyarrow.ChunkedArray)):
        columns: Iterable[Any] = [data]
    elif hasattr(data, "__arrow_c_array__") and not hasattr(data, "schema"):
        columns = [pyarrow.array(data)]
    else:
        columns = _only_column(pyarrow, data)
    for column in columns:
        if not _holds_records(pyarrow, column.type):
            raise ValueError(f"expected an Arrow column of binary records, and got {column.type}")
        rows = min(max(_SLICE_BYTES * len(column) // (column.nbytes or 1), 1), _MOST_ROWS)
        for at in range(0, len(column), rows):
            values = column.slice(at, rows).to_pylist()
            is_text = not _is_binary(pyarrow, column.type)
            yield (
                [None if value is None else value.encode() for value in values]
                if is_text
                else values
            )


def _only_column(pyarrow: Any, data: Any) -> Iterator[Any]:
    if isinstance(data, pyarrow.RecordBatch):
        data = pyarrow.Table.from_batches([data])
    if isinstance(data, pyarrow.Table):
        data = data.to_reader()
    try:
        reader = (
            data
            if isinstance(data, pyarrow.RecordBatchReader)
            else pyarrow.RecordBatchReader.from_stream(data)
        )
    except pyarrow.ArrowInvalid:
        return iter([pyarrow.chunked_array(data)])
    names = [field.name for field in reader.schema if _is_binary(pyarrow, field.type)]
    names = names or reader.schema.names
    if len(names) != 1:
        raise ValueError(f"pass the one column that holds the records, of: {', '.join(names)}")
    return (batch.column(names[0]) for batch in reader)


def _is_binary(pyarrow: Any, type_: Any) -> bool:
    return (
        "binary"
        in str(type_.value_type if pyarrow.types.is_dictionary(type_) else type_).partition("<")[0]
    )


def _holds_records(pyarrow: Any, type_: Any) -> bool:
    """Strings may be JSON, text format or base64."""
    return _is_binary(pyarrow, type_) or str(type_) in (
        "null",
        "string",
        "large_string",
        "string_view",
    )
