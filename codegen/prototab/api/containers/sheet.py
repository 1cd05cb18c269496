"""What every container gives: tables of columns, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from prototab.runtime.tables.rows import in_batches, transposed, unique_name

BATCH_ROWS = 2**13


class Batch(NamedTuple):
    length: int
    columns: Mapping[str, Any]
    """Each is an Arrow array or a list. One that is missing is null."""
    null_rows: Sequence[int] = ()
    """The rows that are null as a whole, as those of a struct array can be."""


class Sheet(NamedTuple):
    """One table of a container."""

    columns: Sequence[str]
    """Where each row names its own, those of the first batch."""
    batches: Callable[[], Iterator[Batch]]
    """Starts a pass."""
    arrow_types: Mapping[str, Any] = {}
    """Of the columns that come as Arrow arrays."""
    name: str = ""
    """Empty if the container can hold no other."""
    is_text: bool = False
    """Whether numbers come as text too."""


def distinct(names: Iterable[object]) -> list[str]:
    taken: dict[str, int] = {}
    return [unique_name(str(name), taken) for name in names]


def of_rows(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[Batch]:
    def batch(chunk: list[Any]) -> Batch:
        return Batch(len(chunk), dict(zip(names, transposed(chunk, len(names)), strict=True)))

    return in_batches(rows, batch, _size, BATCH_ROWS)


def of_dicts(rows: Iterable[Mapping[str, Any] | None]) -> Iterator[Batch]:
    def batch(chunk: list[Any]) -> Batch:
        names = dict.fromkeys(name for row in chunk for name in row or ())
        columns = {name: [row.get(name) if row else None for row in chunk] for name in names}
        return Batch(len(chunk), columns, [at for at, row in enumerate(chunk) if row is None])

    return in_batches(rows, batch, _size, BATCH_ROWS)


def of_arrow(schema: Any, batches: Callable[[], Iterable[Any]]) -> Sheet:
    """`batches` gives record batches, or struct arrays."""
    names = distinct(field.name for field in schema)

    def start() -> Iterator[Batch]:
        for whole in batches():
            for at in range(0, len(whole), 4 * BATCH_ROWS):
                part = whole.slice(at, 4 * BATCH_ROWS)
                arrays = part.columns if hasattr(part, "columns") else part.flatten()
                nulls = part.is_null().to_pylist() if getattr(part, "null_count", 0) else ()
                null_rows = [row for row, is_null in enumerate(nulls) if is_null]
                yield Batch(len(part), dict(zip(names, arrays, strict=True)), null_rows)

    return Sheet(names, start, {name: f.type for name, f in zip(names, schema, strict=True)})


def cells_of(batch: Batch, column: str) -> list[Any]:
    values = batch.columns.get(column, [None] * batch.length)
    cells: list[Any] = values if isinstance(values, list) else values.to_pylist()
    return cells


@contextmanager
def damage_named(what: str, *errors: type[Exception]) -> Iterator[None]:
    """Turns the errors of a container's library into those of bad input."""
    try:
        yield
    except errors as error:
        raise ValueError(f"the {what} cannot be read: {error}") from error


def _size(batch: Batch) -> int:
    cells = (cell for values in batch.columns.values() for cell in values)
    return sum(len(cell) if isinstance(cell, str | bytes) else 8 for cell in cells)
