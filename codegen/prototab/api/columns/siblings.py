"""The other columns of a container, as the columns and cells of a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from prototab.api.containers.arrow_types import as_plain, plain_type
from prototab.api.containers.sheet import Batch, Sheet, cells_of
from prototab.app.arrow_cells import cells_of_arrow, column_of
from prototab.runtime.extras import require
from prototab.runtime.tables.integers import RANGES
from prototab.runtime.tables.kinds import Kind
from prototab.runtime.tables.kinds.base import Convert
from prototab.runtime.tables.rows import Record
from prototab.runtime.tables.shape import Column
from prototab.runtime.values.nested import json_text
from prototab.runtime.values.text import base64
from prototab.runtime.values.times import from_helper, in_utc

_NUMBER = re.compile(
    r"(0|-?[1-9][0-9]{0,19})|-?(?:0|[1-9][0-9]{0,14})\.[0-9]{1,20}(?:[eE][-+]?[0-9]{1,2})?"
)
"""`007` and `+1` stay text, as a number would lose how they were written."""
_PYTHON: dict[type, Kind] = {
    bool: "bool",
    float: "float",
    str: "str",
    bytes: "bytes",
    datetime: "datetime",
    date: "date",
}
_CONVERTS: dict[Kind, Convert] = {
    "int64": int,
    "uint64": int,
    "float": float,
    "datetime": lambda moment: in_utc(from_helper(moment)),
    "bytes": lambda cell: cell if isinstance(cell, bytes) else _text(cell).encode(),
}


class Siblings:
    """Where the container declares no types, a pass over all of its rows finds them."""

    def __init__(self, sheet: Sheet, records: str) -> None:
        names = dict.fromkeys(sheet.columns)
        seen: defaultdict[str, set[str]] = defaultdict(set)
        if not sheet.arrow_types or names.keys() - sheet.arrow_types.keys() - {records}:
            for batch in sheet.batches():
                for name in batch.columns:
                    names[name] = None
                    if name != records and name not in sheet.arrow_types:
                        present = (cell for cell in batch.columns[name] if cell is not None)
                        seen[name].update(map(_sort_of_text if sheet.is_text else _sort, present))
        self._sheet, self._names = sheet, [name for name in names if name != records]
        self._kinds = {name: _kind(seen[name]) for name in self._names}
        self.columns = [
            column_of(name, plain_type(sheet.arrow_types[name], _of_cells))
            if name in sheet.arrow_types
            else Column(name, name, self._kinds[name], nullable=True)
            for name in self._names
        ]

    def rows(self, batch: Batch) -> Iterator[Record]:
        columns = [self._cells(batch, name) for name in self._names]
        return zip(*columns, strict=True) if columns else iter([()] * batch.length)

    def _cells(self, batch: Batch, name: str) -> list[Any]:
        if name in self._sheet.arrow_types:
            return cells_of_arrow(as_plain(batch.columns[name], _of_cells))
        cells, kind = cells_of(batch, name), self._kinds[name]
        convert = _text if kind == "str" else _CONVERTS.get(kind)
        return [None if cell is None else convert(cell) for cell in cells] if convert else cells


def _of_cells(type_: Any) -> Any:
    """The type that holds the same values as a table's cells do. A fraction stays exact as text."""
    arrow = require("pyarrow", "arrow")
    types, name = arrow.types, str(type_)
    if "string" in name or (types.is_decimal(type_) and type_.scale):
        return arrow.string()
    if "binary" in name:
        return arrow.binary()
    return {"halffloat": arrow.float32(), "date64[ms]": arrow.date32()}.get(name, type_)


def _sort(cell: Any) -> str:
    """A kind, or for an integer, what can hold it."""
    if type(cell) is not int:
        return next((kind for type_, kind in _PYTHON.items() if isinstance(cell, type_)), "other")
    if abs(cell) <= 2**53:
        return "negative" if cell < 0 else "small"
    if cell in RANGES["int64"]:
        return "int64" if cell < 0 else "large"
    return "uint64" if cell in RANGES["uint64"] else "other"


def _sort_of_text(cell: str) -> str:
    if (number := _NUMBER.fullmatch(cell)) is None:
        return "str"
    if number[1]:
        return _sort(int(cell))
    return "float" if Decimal(repr(float(cell))) == Decimal(cell) else "str"


def _kind(sorts: set[str]) -> Kind:
    holders: dict[Kind, set[str]] = {
        "str": {"str"},
        "int64": {"small", "negative", "large", "int64"},
        "uint64": {"small", "large", "uint64"},
        "float": {"small", "negative", "float"},
        **{kind: {kind} for kind in _PYTHON.values() if kind not in ("str", "float")},
    }
    mixed: Kind = "bytes" if "bytes" in sorts else "str"
    return next((kind for kind, held in holders.items() if sorts <= held), mixed)


def _text(cell: Any) -> str:
    if isinstance(cell, list | tuple | dict | bool | int | float):
        return json_text(cell)
    return base64(cell) if isinstance(cell, bytes) else str(cell)
