"""Encodes tables as the JSON of Google Charts' DataTable."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import partial
from itertools import islice
from typing import Any

import orjson

from ..tables.cells import as_text
from ..tables.kinds import KINDS
from ..tables.kinds.times import gviz_date
from ..tables.rows import Cell, Encoding, Record, Writable, next_count
from ..tables.shape import Column
from ..values.times import datetime_text

_ROWS_PER_CHUNK = 256
# A quote inside a JSON string is escaped, so this can only match a whole cell.
_NULL_CELL = b'{"v":null}'


def dumps(value: object, option: int | None = None) -> bytes:
    """JSON with null for NaN and infinities, and with integers of any size."""
    try:
        return orjson.dumps(value, _fine_time_text, option)
    except TypeError:
        return orjson.dumps(_spell_integers(value), _fine_time_text, option)


def _fine_time_text(value: object) -> str:
    if not isinstance(value, datetime):
        raise TypeError
    return datetime_text(value, "T") + "Z"


def encode(table: Writable) -> Iterator[bytes]:
    def of_records(records: Iterable[Record]) -> Iterator[bytes]:
        # One row of cells serves the whole table: fresh dicts would keep the collector busy.
        cells: list[Cell] = [{} for _ in table.columns]
        return of_cells(cells, _fill(table.columns, cells, texts.of(records)))

    texts, of_cells = as_text(table), partial(_encode_rows, table.columns)
    yield b'{"cols":' + dumps([_header(column) for column in table.columns]) + b',"rows":['
    batches = Encoding("gviz", table, of_records, None if texts.converts else of_cells).batches()
    yield next(batches, b"")[1:]
    yield from batches
    properties = {
        name: gviz_date(value) if isinstance(value, date) else value
        for name, value in table.properties.items()
    }
    yield b'],"p":' + dumps(properties) + b"}" if properties else b"]}"


def encode_list(tables: Iterable[Writable | None]) -> Iterator[bytes]:
    """None keeps a missing table's place."""
    yield b"["
    for position, table in enumerate(tables):
        yield b"," if position else b""
        yield from encode(table) if table else [b"{}"]
    yield b"]"


def gviz_rows(table: Writable) -> list[list[Any]]:
    """Rows for `gviz_api.DataTable`, which would write NaN as invalid JSON."""
    formatted = [at for at, column in enumerate(table.columns) if column.formatted]
    rows = []
    for record in as_text(table).of(table.source.records()):
        rows.append(row := list(map(_gviz_value, record[: len(table.columns)])))
        for at, text in zip(formatted, record[len(row) :], strict=True):
            row[at] = row[at], text
    return rows


def _gviz_value(value: object) -> object:
    if isinstance(value, datetime):
        return datetime.combine(value, value.time())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _header(column: Column) -> dict[str, object]:
    header: dict[str, object] = {"id": column.id, "label": column.label, "type": column.type}
    if column.role:
        header["p"] = column.gviz_properties
    return header


def _encode_rows(
    columns: Sequence[Column], cells: list[Cell], filled: Iterator[None]
) -> Iterator[bytes]:
    """Each row comes after a comma."""
    row = {"c": cells}
    nullable = [cell for cell, column in zip(cells, columns, strict=True) if column.nullable]
    quick_dumps = orjson.dumps
    count = 4
    while True:
        encoded = [b""]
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
        if len(encoded) == 1:
            return
        chunk = b",".join(encoded)
        count = next_count(count, len(chunk), _ROWS_PER_CHUNK)
        yield chunk


def _fill(
    columns: Sequence[Column], cells: list[Cell], records: Iterable[Record]
) -> Iterator[None]:
    pairs = list(zip(cells, columns, strict=True))
    places = [(cell, "v") for cell in cells] + [(cell, "f") for cell, c in pairs if c.formatted]
    spelt = [(cell, spell) for cell, column in pairs if (spell := KINDS[column.kind].in_gviz)]
    for record in records:
        for (cell, key), value in zip(places, record, strict=True):
            cell[key] = value
        for cell, spell in spelt:
            cell["v"] = spell(cell["v"])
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
