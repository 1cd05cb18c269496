"""Encodes tables as the JSON of Google Charts' DataTable."""

import math
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice
from typing import Any

import orjson

from ..tables.cells import as_text
from ..tables.shape import Column
from ..tables.source import Cell, Source, next_count

_ROWS_PER_CHUNK = 256
# A quote inside a JSON string is escaped, so this can only match a whole cell.
_NULL_CELL = b'{"v":null}'


def gviz_date(moment: date | None) -> str | None:
    """Months count from 0, as in JavaScript."""
    if moment is None:
        return None
    if not isinstance(moment, datetime):
        return f"Date({moment.year},{moment.month - 1},{moment.day})"
    parts = [moment.year, moment.month - 1, moment.day, moment.hour, moment.minute, moment.second]
    if moment.microsecond:
        parts.append(moment.microsecond // 1000)
    return f"Date({','.join(map(str, parts))})"


def dumps(value: object, option: int | None = None) -> bytes:
    """JSON with null for NaN and infinities, and with integers of any size."""
    try:
        return orjson.dumps(value, option=option)
    except TypeError:
        return orjson.dumps(_spell_integers(value), option=option)


def encode_table(source: Source) -> Iterator[bytes]:
    yield b'{"cols":' + dumps([_header(column) for column in source.columns]) + b',"rows":['
    yield from source.native.gviz(source, _encode_rows) if source.native else _encode_rows(source)
    properties = {
        name: gviz_date(value) if isinstance(value, date) else value
        for name, value in source.properties.items()
    }
    yield b'],"p":' + dumps(properties) + b"}" if properties else b"]}"


def gviz_rows(source: Source) -> list[list[Any]]:
    """Rows for `gviz_api.DataTable`, which would write NaN as invalid JSON."""
    return [[_gviz_value(value) for value in row] for row in as_text(source).formatted_values()]


def _gviz_value(value: object) -> object:
    if isinstance(value, tuple):
        return (_gviz_value(value[0]), value[1])
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _header(column: Column) -> dict[str, object]:
    header: dict[str, object] = {"id": column.id, "label": column.label, "type": column.type}
    if column.role:
        header["p"] = column.gviz_properties
    return header


def _encode_rows(source: Source) -> Iterator[bytes]:
    source = as_text(source)
    # One row of cells serves the whole table: fresh dicts would keep the collector busy.
    if source.fill:
        declared: list[Cell] = [{} for _ in source.shape.columns]
        cells = [declared[position] for position in source.positions]
        filled = source.fill(declared)
    else:
        cells = [{} for _ in source.columns]
        filled = _fill_from_records(source, cells)
    row = {"c": cells}
    nullable = [cell for cell, column in zip(cells, source.columns, strict=True) if column.nullable]
    quick_dumps = orjson.dumps
    encoded: list[bytes] = []
    count = 4
    while True:
        before = len(encoded)
        for _ in islice(filled, count):
            try:
                text = quick_dumps(row)
            except TypeError:
                text = dumps(row)
            if nullable:
                for cell in nullable:
                    if cell["v"] is None:
                        text = text.replace(_NULL_CELL, b"null")
                        break
            encoded.append(text)
        if len(encoded) == before:
            return
        chunk = b",".join(encoded)
        count = next_count(count, len(chunk), _ROWS_PER_CHUNK)
        yield chunk
        encoded = [b""]  # Joins to the comma that follows the last chunk.


def _fill_from_records(source: Source, cells: list[Cell]) -> Iterator[None]:
    columns = list(zip(cells, source.columns, strict=True))
    formatted = [cell for cell, column in columns if column.formatted]
    dates = [cell for cell, column in columns if column.kind in ("datetime", "date")]
    for values in source.formatted_values():
        for cell, value in zip(cells, values, strict=True):
            cell["v"] = value
        for cell in formatted:
            cell["v"], cell["f"] = cell["v"]
        for cell in dates:
            cell["v"] = gviz_date(cell["v"])
        yield


def _spell_integers(value: object) -> object:
    """orjson refuses integers beyond 64 bits, which products of fields can reach."""
    if isinstance(value, dict):
        return {key: _spell_integers(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_spell_integers(item) for item in value]
    if isinstance(value, str):
        value.encode()  # It refuses a lone surrogate too, and this makes that a ValueError.
    return orjson.Fragment(str(value)) if type(value) is int else value
