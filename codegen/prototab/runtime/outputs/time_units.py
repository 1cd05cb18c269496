"""Which unit a column of times or durations gets: microseconds, or nanoseconds where it has such digits.

In 64 bits, nanoseconds only reach from 1677 to 2262. So each batch of rows takes the unit that its
own times need, and `common_schema` then finds the one that holds them all.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from ..errors import ValueWarning, warn_caller
from ..tables.shape import Column, TimeUnit
from ..values.durations import FineDuration, duration_text, nanoseconds_of
from ..values.times import FineTime, datetime_text, epoch_nanoseconds

_NANOSECONDS = range(1 - 2**63, 2**63)
_BEYOND = "beyond the years 1678 to 2261 that nanoseconds reach"


def in_nanoseconds(column: Column, cells: Sequence[Any], unit: TimeUnit | None) -> list[Any] | None:
    """The cells with each time as a count, or None if they are to have microseconds."""
    if unit == "us":
        return None
    times: Any = cells
    if column.kind == "nested":
        _changed(column, cells, (times := []).append)
    if unit is None and {FineTime, FineDuration}.isdisjoint(map(type, times)):
        return None
    counts = [None if time is None else _count(time) for time in times]
    found = [count or 0 for count in counts]
    for end in min(found, default=0), max(found, default=0):
        if end not in _NANOSECONDS:
            if unit is None:
                _warn_of_cut(column.id)
                return None
            time = times[found.index(end)]
            text = datetime_text(time) if isinstance(time, datetime) else duration_text(time)
            raise ValueError(f"the column {column.id!r} holds {text}, {_BEYOND}; use the unit us")
    return _changed(column, cells, _count) if column.kind == "nested" else counts


def _count(time: datetime | timedelta) -> int:
    return epoch_nanoseconds(time) if isinstance(time, datetime) else nanoseconds_of(time)


def _changed(column: Column, cells: Sequence[Any], change: Callable[[Any], Any]) -> list[Any]:
    from ..tables.structs import with_leaves

    convert = with_leaves(column.cell_type, ["datetime", "duration"], change)
    return [cell and convert(cell) for cell in cells] if convert else list(cells)


def with_timestamps(
    arrow: Any, type_: Any, change: Callable[[Any], Any], duration: Any = None
) -> Any:
    """An Arrow type with another in place of each timestamp, at any depth; and perhaps of each duration."""

    def inner(field: Any) -> Any:
        return field.with_type(with_timestamps(arrow, field.type, change, duration))

    if arrow.types.is_timestamp(type_):
        return change(type_)
    if arrow.types.is_duration(type_) and duration is not None:
        return duration
    if arrow.types.is_struct(type_):
        return arrow.struct(list(map(inner, type_)))
    if arrow.types.is_map(type_):
        return arrow.map_(inner(type_.key_field), inner(type_.item_field))
    if arrow.types.is_list(type_) or arrow.types.is_fixed_size_list(type_):
        return arrow.list_(inner(type_.value_field), getattr(type_, "list_size", -1))
    return type_


def time_positions(arrow: Any, schema: Any) -> list[int]:
    """Of the columns that hold times."""
    types, null = enumerate(schema.types), arrow.null()
    return [
        at for at, type_ in types if with_timestamps(arrow, type_, lambda _: null, null) != type_
    ]


def refined(arrow: Any, schema: Any, positions: Iterable[int]) -> Any:
    """With nanoseconds in these columns."""
    for at in positions:
        type_, duration = schema.field(at).type, arrow.duration("ns")
        type_ = with_timestamps(arrow, type_, lambda t: arrow.timestamp("ns", t.tz), duration)
        schema = schema.set(at, schema.field(at).with_type(type_))
    return schema


def common_schema(
    arrow: Any, schema: Any, found: Collection[Any], batches: Callable[[], Iterable[Any]]
) -> Any:
    """For batches with the `found` schemas. They are read only where those differ."""
    for at in time_positions(arrow, schema):
        types = {each.field(at).type for each in found}
        fine = refined(arrow, schema, [at])
        if (wanted := fine.field(at).type) in types:
            try:
                for batch in batches() if len(types) > 1 else ():
                    batch.column(at).cast(wanted)
                schema = fine
            except arrow.ArrowInvalid:
                _warn_of_cut(schema.field(at).name)
    return schema


def in_schema(arrow: Any, schema: Any, batch: Any) -> Any:
    if batch.schema == schema:
        return batch
    pairs = zip(batch.columns, schema.types, strict=True)
    arrays = [array.cast(type_, safe=False) for array, type_ in pairs]
    return arrow.RecordBatch.from_arrays(arrays, schema=schema)


def _warn_of_cut(id_: str) -> None:
    text = f"the column {id_!r} is cut to microseconds, as it has a time {_BEYOND}"
    warn_caller(text, ValueWarning)
