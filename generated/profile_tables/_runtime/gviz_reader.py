"""Reads gviz tables that another program wrote."""

from datetime import datetime, timezone
from typing import Any

import orjson

from .frame import Frame
from .gviz import dumps
from .shape import Column, Kind
from .source import unique_name


def decode_tables(json: bytes) -> list[Frame]:
    """The tables in a JSON list of them, or a bare one, named by position. Other JSON has none."""
    try:
        parsed = orjson.loads(json)
    except orjson.JSONDecodeError:
        return []
    return [
        _decode_table(str(position), table)
        for position, table in enumerate(parsed if isinstance(parsed, list) else [parsed], 1)
        if isinstance(table, dict) and isinstance(table.get("cols"), list)
    ]


def _decode_table(name: str, table: dict[str, Any]) -> Frame:
    rows = [row.get("c") or [] for row in table.get("rows") or []]
    taken: dict[str, int] = {}
    columns, values = [], []
    for at, header in enumerate(table["cols"]):
        cells = [row[at].get("v") if at < len(row) and row[at] else None for row in rows]
        kind, cells = _typed(header.get("type"), cells)
        id_ = unique_name(header.get("id") or header.get("label") or str(at), taken)
        role = (header.get("p") or {}).get("role")
        columns.append(Column(id_, header.get("label") or id_, kind, nullable=True, role=role))
        values.append(cells)
    properties = {
        key: value if isinstance(value, (int, float)) else _text(value)
        for key, value in (table.get("p") or {}).items()
        if value is not None
    }
    return Frame(name, columns, list(zip(*values, strict=True)), properties)


def _typed(declared: str | None, cells: list[Any]) -> tuple[Kind, list[Any]]:
    """Cells that are not of their declared type make the column text."""
    types = {type(cell) for cell in cells if cell is not None}
    if declared == "number" and types <= {int, float}:
        return "int" if types == {int} else "float", cells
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
