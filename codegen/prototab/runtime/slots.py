"""What a generated function gives for a table: the table, or a sign that this input drops it."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Final, Generic, ParamSpec, TypeVar, cast

from .table import AnyTable, Table
from .tables.loops import Loops
from .tables.rows import Cell, PropertyValue, Record, unique_name
from .tables.shape import Column, Shape
from .values.lazy import once

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Placeholder:
    """Keeps a missing table's place in the JSON list, as `{}`."""


PLACEHOLDER: Final = Placeholder()
Slot = AnyTable | Placeholder | None
Entry = Callable[[], Slot | Iterator[Slot]]
"""Sets up one of a tool's tables, or all those of an `each`, and no others."""


def slots_of(entry: Entry) -> Iterator[Slot]:
    found = entry()
    return found if isinstance(found, Iterator) else iter([found])


def new_table(
    shape: Shape,
    records: Callable[[], Iterator[Record]],
    fill: Callable[[list[Cell]], Iterator[None]] | None = None,
    *,
    shown: Mapping[str, bool] = {},
    series: Mapping[str, Sequence[tuple[str, str]]] = {},
    properties: Mapping[str, PropertyValue | None] = {},
) -> AnyTable:
    """`shown` has the columns that `when` may drop, and `series` the ids and labels of each."""
    positions = [at for at, column in enumerate(shape.columns) if shown.get(column.id, True)]
    kept = [shape.columns[at] for at in positions]
    taken = {column.id: 1 for column in kept if not column.series}
    columns: list[Column] = []
    for column in kept:
        if column.series:
            columns.extend(
                column._replace(id=unique_name(id_, taken), label=label, series=False)
                for id_, label in series[column.id]
            )
        else:
            columns.append(column)
    table: AnyTable = Table(shape, Loops(shape, positions, records, fill), columns)
    add_properties(table, properties)
    return table


def limited(shape: Shape, limit: int | None) -> Shape:
    """For a limit that is known only now. Null is no limit."""
    if limit is not None and limit < 0:
        raise ValueError(f"the table {shape.name} cannot be limited to {limit} rows")
    return shape._replace(limit=limit and min(limit, sys.maxsize))


def add_properties(table: AnyTable, properties: Mapping[str, PropertyValue | None]) -> None:
    table.properties |= {name: value for name, value in properties.items() if value is not None}


def keyed(slot: Slot, key: str) -> Slot:
    """Names one of the tables that repeat for each item."""
    return slot.replace(name=f"{slot.name}:{key}") if isinstance(slot, Table) else slot


class SharedTable(Generic[_T]):
    """A table that other tables use. Calling it gives its rows, which its own output shares."""

    def __init__(
        self, row: type[_T], table: Callable[_P, Slot], *arguments: _P.args, **keywords: _P.kwargs
    ) -> None:
        self._slot = once(table, *arguments, **keywords)
        self._computed = once(lambda: self._loops().computed())

    def __call__(self) -> Sequence[_T]:
        is_there = isinstance(self._slot(), Table)
        return cast("list[_T]", self._computed().named(()) if is_there else [])

    def slot(self) -> Slot:
        if not isinstance(slot := self._slot(), Table):
            return slot
        return slot.replace(source=self._loops().with_records(lambda: self._computed().declared()))

    def _loops(self) -> Loops:
        return cast(Loops, cast(AnyTable, self._slot()).source)
