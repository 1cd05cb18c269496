"""Reads gviz tables that another program wrote."""

import re
from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any

import orjson

from ..runtime.outputs.gviz import dumps
from ..runtime.table import AnyTable, table_of
from ..runtime.tables.integers import fitting_kind
from ..runtime.tables.rows import unique_name
from ..runtime.tables.shape import Column, Kind, Shape


def decode_tables(json: bytes, shapes: Sequence[Shape] = ()) -> dict[str, AnyTable]:
    """The tables in a JSON list of them, or a bare one, by position from 1. Other JSON has none.

    Each is named and shown like the shape that it resembles, or else named by its position.
    """
    try:
        parsed = orjson.loads(json)
    except orjson.JSONDecodeError:
        return {}
    tables = {}
    taken: dict[str, int] = {}
    for position, given in enumerate(parsed if isinstance(parsed, list) else [parsed], 1):
        if isinstance(given, dict) and isinstance(given.get("cols"), list):
            table = _decode_table(str(position), given)
            if shape := _closest(table, shapes, taken):
                table = _shown_like(table, shape).replace(name=unique_name(shape.name, taken))
            if table.columns or table.properties:
                tables[str(position)] = table
    return tables


def first_table(tables: Sequence[AnyTable], shapes: Sequence[Shape]) -> AnyTable | None:
    """Of those with columns, the one that the spec lists first."""
    places = {shape.name: place for place, shape in enumerate(shapes)}
    with_columns = (table for table in tables if table.columns)
    return min(with_columns, key=lambda table: places.get(table.name, len(places)), default=None)


def _closest(table: AnyTable, shapes: Sequence[Shape], taken: dict[str, int]) -> Shape | None:
    """Of the shapes with over half of their columns in the table. Of equals, one not yet taken."""
    present = {column.id for column in table.columns}

    def likeness(shape: Shape) -> tuple[float, int, bool]:
        ids = {column.id for column in shape.columns if not column.series}
        return len(ids & present) / (len(ids) or 1), len(ids & present), shape.name not in taken

    return max((shape for shape in shapes if likeness(shape)[0] > 0.5), key=likeness, default=None)


def _shown_like(table: AnyTable, shape: Shape) -> AnyTable:
    declared = {(column.id, column.type): column for column in shape.columns}
    columns = []
    for column in table.columns:
        like = declared.get((column.id, column.type), column)
        unit = like.unit if _may_be_in(like.unit, column.label) else None
        columns.append(column._replace(unit=unit, html=like.html and not like.formatted))
    return table.replace(shape=shape, columns=columns)


def _may_be_in(unit: str | None, label: str) -> bool:
    """Not if the label names another. A share may run to 1 or to 100 under the same label."""
    named = re.search(r"\((?:in )?(\w+)\)\Z", re.sub("[\u00b5\u03bc]", "u", label))
    return unit not in ("fraction", "percent") and (not named or named[1] == unit)


def _decode_table(name: str, given: dict[str, Any]) -> AnyTable:
    rows = [row.get("c") or [] for row in given.get("rows") or []]
    taken: dict[str, int] = {}
    columns, values = [], []
    for at, header in enumerate(given["cols"]):
        cells = [row[at].get("v") if at < len(row) and row[at] else None for row in rows]
        kind, cells = _typed(header.get("type"), cells)
        id_ = unique_name(header.get("id") or header.get("label") or str(at), taken)
        role = (header.get("p") or {}).get("role")
        columns.append(Column(id_, header.get("label") or id_, kind, nullable=True, role=role))
        values.append(cells)
    properties = {
        key: value if isinstance(value, (int, float)) else _text(value)
        for key, value in (given.get("p") or {}).items()
        if value is not None
    }
    return table_of(name, columns, list(zip(*values, strict=True)), properties=properties)


def _typed(declared: str | None, cells: list[Any]) -> tuple[Kind, list[Any]]:
    """Cells that are not of their declared type make the column text."""
    types = {type(cell) for cell in cells if cell is not None}
    if declared == "number" and types <= {int, float}:
        return fitting_kind(cells) if types == {int} else "float", cells
    if declared == "boolean" and types <= {bool}:
        return "bool", cells
    if declared in ("date", "datetime") and types <= {str}:
        try:
            return "datetime", [_moment(cell) if cell else None for cell in cells]
        except ValueError:
            pass
    return "str", [None if cell is None else _text(cell) for cell in cells]


def _text(value: object) -> str:
    return value if isinstance(value, str) else dumps(value).decode()


def _moment(text: str) -> datetime:
    parts = [int(part) for part in text.removeprefix("Date(").removesuffix(")").split(",")]
    year, month, day, hour, minute, second, milli = [*parts, 0, 0, 0, 0][:7]
    return datetime(year, month + 1, day, hour, minute, second, milli * 1000, timezone.utc)
