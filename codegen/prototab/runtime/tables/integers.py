"""Which fixed-width type holds a column of Python's unbounded integers."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .shape import CellType, Column, ListOf, MapOf, StructOf, TupleOf

_RANGES = {
    "int64": range(-(2**63), 2**63),
    "uint64": range(2**64),
    "decimal128": range(1 - 10**38, 10**38),
    "decimal256": range(1 - 10**76, 10**76),
}
FLEXIBLE = ("int", "uint")
"""The kinds that take another type if their values need it."""


def usual_type(kind: str) -> str:
    return "uint64" if kind.startswith("u") else "int64"


def fitting_type(column: Column, values: Iterable[Any]) -> str:
    """A key of the ranges, or "float"."""
    numbers = [int(value) for value in values if value is not None]
    ends = min(numbers, default=0), max(numbers, default=0)
    if column.kind not in FLEXIBLE:
        check_range(column, ends)
    types = usual_type(column.kind), *_RANGES
    return next((type_ for type_ in types if all(end in _RANGES[type_] for end in ends)), "float")


def check_range(column: Column, cells: Iterable[Any]) -> None:
    """Raises ValueError for an integer, at any depth, that its declared type cannot hold."""
    for cell in cells:
        for kind, number in _integers(column.cell_type, cell):
            if number not in _RANGES[usual_type(kind)]:
                raise ValueError(
                    f"the column {column.id!r} holds {number}, which does not fit in"
                    f" {usual_type(kind)}; make it a float or text, or write JSON or CSV"
                )


def _integers(type_: CellType, cell: Any) -> Iterator[tuple[str, int]]:
    parts: Iterable[tuple[CellType, Any]] = ()
    match type_, cell:
        case "int" | "uint" | "int64" | "uint64" as kind, int():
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
