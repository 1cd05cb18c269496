"""Which fixed-width type holds a column of Python's unbounded integers."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .kinds import Kind
from .shape import CellType, Column, ListOf, MapOf, StructOf, TupleOf

RANGES: dict[Kind, range] = {
    "int64": range(-(2**63), 2**63),
    "uint64": range(2**64),
    "int128": range(1 - 10**38, 10**38),
}


def fitting_kind(numbers: Iterable[int | None]) -> Kind:
    """For a column that no spec declares."""
    found = [number for number in numbers if number is not None]
    low, high = min(found, default=0), max(found, default=0)
    for kind, held in RANGES.items():
        if low in held and high in held:
            return kind
    return "float"


def check_range(column: Column, cells: Iterable[Any]) -> None:
    """Raises ValueError for an integer, at any depth, that its declared type cannot hold."""
    for cell in cells:
        for kind, number in _integers(column.cell_type, cell):
            if number not in RANGES[kind]:
                raise ValueError(
                    f"the column {column.id!r} holds {number}, which does not fit in"
                    f" {kind}; make it a float or text, or write JSON or CSV"
                )


def _integers(type_: CellType, cell: Any) -> Iterator[tuple[Kind, int]]:
    parts: Iterable[tuple[CellType, Any]] = ()
    match type_, cell:
        case "int64" | "uint64" | "int128" as kind, int():
            yield kind, cell
        case ListOf(item), list() | tuple():
            parts = ((item, value) for value in cell)
        case MapOf(key, value), Mapping():
            parts = (part for k, v in cell.items() for part in ((key, k), (value, v)))
        case TupleOf(items), tuple():
            parts = zip(items, cell, strict=True)
        case StructOf(fields), Mapping():
            parts = ((member, cell[name]) for name, member in fields)
    for part in parts:
        yield from _integers(*part)
