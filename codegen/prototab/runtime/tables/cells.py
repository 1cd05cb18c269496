"""Turns the cells that a format cannot hold into those that it can."""

import binascii
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from ..values.text import base64
from .shape import Column
from .source import Record, Source

Convert = Callable[[Any], Any]
"""Takes a value that is not null."""
Change = tuple[Column, Convert | None]
"""A column as a format has it, and what its cells go through."""


def as_text(source: Source) -> Source:
    """For gviz, CSV and people: bytes are base64 or hex, and nested cells are JSON text."""
    return _changed(source, partial(for_text, source.hex_fields))


def as_json(source: Source) -> Source:
    """For JSON Lines: bytes are base64 or hex, and messages are dicts."""
    return _changed(source, partial(for_json, source.hex_fields))


def as_data(source: Source) -> Source:
    """For Arrow and pandas: messages are dicts."""
    return _changed(source, for_data)


def shows_hex(hex_fields: Collection[str], field: str) -> bool:
    """`field` is a full name."""
    return bool(field) and (field in hex_fields or field.rpartition(".")[2] in hex_fields)


def hex_text(data: bytes | str) -> str:
    """Text is the base64 that stands for bytes in format 1."""
    return (binascii.a2b_base64(data) if isinstance(data, str) else data).hex()


def for_text(hex_fields: Collection[str], column: Column) -> Change:
    as_hex = shows_hex(hex_fields, column.field)
    text = column._replace(kind="str", nested=None, field="")
    if column.kind == "nested":
        from ..values.nested import json_text
        from .structs import with_hex

        names = frozenset(hex_fields)
        if as_hex and (to_hex := with_hex(column.cell_type)):
            return text, lambda cell: json_text(to_hex(cell), names)
        return text, lambda cell: json_text(cell, names)
    if as_hex:
        return text, hex_text
    return (text, base64) if column.kind == "bytes" else (column, None)


def for_json(hex_fields: Collection[str], column: Column) -> Change:
    if column.kind != "nested":
        return for_text(hex_fields, column)
    from .structs import plain_cells

    type_, convert = plain_cells(column.cell_type, frozenset(hex_fields), column.field)
    return column._replace(nested=type_, field=""), convert


def for_data(column: Column) -> Change:
    if column.kind != "nested":
        return column, None
    from .structs import plain_cells

    type_, convert = plain_cells(column.cell_type)
    if isinstance(type_, str):
        return column._replace(kind=type_, nested=None, nullable=True), convert
    return column._replace(nested=type_), convert


def _changed(source: Source, change: Callable[[Column], Change]) -> Source:
    """The source itself if no column changes, since it may have quicker ways to its rows."""
    changes = [
        change(column) if column.field or column.kind in ("bytes", "nested") else (column, None)
        for column in source.columns
    ]
    converts = [(at, convert) for at, (_, convert) in enumerate(changes) if convert]
    if not converts:
        return source

    def records() -> Iterator[Record]:
        for record in source.flat_records():
            cells = list(record)
            for at, convert in converts:
                if (cell := cells[at]) is not None:
                    cells[at] = convert(cell)
            yield tuple(cells)

    return source.derived([column for column, _ in changes], records)
