"""Arrow's arrays as the columns and cells of a table."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..runtime.extras import require
from ..runtime.outputs.time_units import with_timestamps
from ..runtime.tables.kinds import KINDS
from ..runtime.tables.kinds.base import Convert
from ..runtime.tables.shape import CellType, Column, ListOf, MapOf, StructOf
from ..runtime.values.times import from_units

_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def column_of(id_: str, type_: Any) -> Column:
    made, convert = _cells(type_)
    if isinstance(made, str):
        return Column(id_, id_, "int128" if convert is int else made, nullable=True)
    return Column(id_, id_, "nested", nullable=True, nested=made)


def cells_of_arrow(array: Any) -> list[Any]:
    return _each(_cells(array.type)[1], _with_counts(array))


def _with_counts(array: Any) -> list[Any]:
    """Times come as counts: pyarrow needs pandas for their nanoseconds."""
    values: list[Any] = viewed(array, lambda _: _arrow().int64()).to_pylist()
    return values


def viewed(array: Any, change: Callable[[Any], Any]) -> Any:
    """The same bytes, with another type for each timestamp."""
    type_ = with_timestamps(_arrow(), array.type, change)
    return array if type_ == array.type else array.view(type_)


def _arrow() -> Any:
    return require("pyarrow", "arrow")


def _cells(type_: Any) -> tuple[CellType, Convert | None]:
    """What cells the values of an Arrow type become, and how."""
    arrow = _arrow()
    types = arrow.types
    if types.is_map(type_):
        (key, to_key), (value, to_value) = _cells(type_.key_type), _cells(type_.item_type)
        return MapOf(key, value), lambda pairs: {
            _one(to_key, key): _one(to_value, value) for key, value in pairs
        }
    if types.is_list(type_) or types.is_large_list(type_) or types.is_fixed_size_list(type_):
        item, to_item = _cells(type_.value_type)
        return ListOf(item), to_item and partial(_each, to_item)
    if types.is_struct(type_):
        members = {field.name: _cells(field.type) for field in type_}
        return StructOf(tuple((name, made) for name, (made, _) in members.items())), lambda cell: {
            name: _one(convert, cell[name]) for name, (_, convert) in members.items()
        }
    if types.is_decimal(type_):
        # DuckDB's sums of integers have 128 bits.
        return ("float", float) if type_.scale else ("int64", int)
    if types.is_timestamp(type_):
        return "datetime", partial(from_units, nanoseconds_each=_NANOSECONDS[type_.unit])
    if types.is_interval(type_):
        return "float", _seconds
    for kind, column_type in KINDS.items():
        if column_type.is_arrow(arrow, type_):
            return kind, column_type.of_arrow()
    return "str", str


def _seconds(interval: Any) -> float:
    """As DuckDB's own `epoch` counts them."""
    years, months = divmod(abs(interval.months), 12)
    days = (365.25 * years + 30 * months) * (-1 if interval.months < 0 else 1) + interval.days
    return float(days * 86400 + interval.nanoseconds / 1e9)


def _one(convert: Convert | None, value: Any) -> Any:
    return value if convert is None or value is None else convert(value)


def _each(convert: Convert | None, values: list[Any]) -> list[Any]:
    return [value if value is None else convert(value) for value in values] if convert else values
