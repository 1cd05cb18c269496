"""Turns the cells that a format cannot hold into those that it can."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from ..values.durations import duration_text
from ..values.text import base64, spelt_if_not_finite
from .kinds.base import Convert
from .kinds.text import shows_hex
from .rows import Record, Writable
from .shape import Column

Change = tuple[Column, Convert | None]
"""A column as a format has it, and what its cells go through."""


class Cells(NamedTuple):
    """A table's columns as a format has them."""

    columns: Sequence[Column]
    converts: Sequence[tuple[int, Convert]]

    def of(self, records: Iterable[Record]) -> Iterator[Record]:
        return map(self._converted, records) if self.converts else iter(records)

    def _converted(self, record: Record) -> Record:
        cells = list(record)
        for at, convert in self.converts:
            if (cell := cells[at]) is not None:
                cells[at] = convert(cell)
        return tuple(cells)


def as_text(table: Writable) -> Cells:
    """For gviz, CSV and people: bytes are base64 or hex, and nested cells are JSON text."""
    return _changed(table, partial(for_text, table.hex_fields))


def as_json(table: Writable) -> Cells:
    """For JSON Lines: bytes are base64 or hex, and messages are dicts."""
    return _changed(table, partial(for_json, table.hex_fields))


def as_data(table: Writable) -> Cells:
    """For Arrow and pandas: messages are dicts."""
    return _changed(table, for_data)


def for_text(hex_fields: Collection[str], column: Column) -> Change:
    as_hex = shows_hex(hex_fields, column.field)
    text = column._replace(kind="str", nested=None, field="")
    if column.kind == "nested":
        from ..values.nested import json_text
        from .structs import with_leaves

        names = frozenset(hex_fields)
        if as_hex and (to_hex := with_leaves(column.cell_type, ["bytes"], bytes.hex)):
            return text, lambda cell: json_text(to_hex(cell), names)
        return text, lambda cell: json_text(cell, names)
    if column.kind == "bytes":
        return text, bytes.hex if as_hex else base64
    return (text, duration_text) if column.kind == "duration" else (column, None)


def for_json(hex_fields: Collection[str], column: Column) -> Change:
    if column.kind != "nested":
        return for_text(hex_fields, column)
    from .structs import Style, plain_cells

    style = Style(frozenset(hex_fields), column.lossless)
    type_, convert = plain_cells(column.cell_type, style, column.field)
    return column._replace(nested=type_, field=""), convert


def for_data(column: Column) -> Change:
    if column.kind != "nested":
        return column, None
    from .structs import Style, plain_cells

    type_, convert = plain_cells(column.cell_type, Style(lossless=column.lossless))
    if isinstance(type_, str):
        return column._replace(kind=type_, nested=None, nullable=True), convert
    return column._replace(nested=type_), convert


def float_positions(columns: Sequence[Column]) -> list[int]:
    return [at for at, column in enumerate(columns) if column.kind in ("float", "float32")]


def spelt_floats(cells: Sequence[Any]) -> Sequence[Any]:
    """With NaN and infinities as text; the very same cells if a quick look finds none."""
    try:
        total = sum(cells, 0.0)
    except TypeError:
        total = sum(filter(None, cells), 0.0)
    return cells if math.isfinite(total) else [cell and spelt_if_not_finite(cell) for cell in cells]


def _changed(table: Writable, change: Callable[[Column], Change]) -> Cells:
    changes = list(map(change, table.columns))
    converts = [(at, convert) for at, (_, convert) in enumerate(changes) if convert]
    return Cells([column for column, _ in changes], converts)
