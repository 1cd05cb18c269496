"""Encodes tables as JSON Lines: an object for each row, by column id."""

from collections.abc import Iterable, Iterator

import orjson

from ..tables.cells import as_json, float_positions, spelt_floats
from ..tables.rows import Encoding, Record, Writable, in_batches
from .gviz import dumps

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z


def encode(table: Writable) -> Iterator[bytes]:
    ids, cells = [column.id for column in table.columns], as_json(table)
    floats = float_positions(table.columns)

    def encode_chunk(rows: list[Record]) -> bytes:
        for at in floats:
            numbers = [row[at] for row in rows]
            if (spelt := spelt_floats(numbers)) is not numbers:
                pairs = zip(rows, spelt, strict=True)
                rows = [(*row[:at], number, *row[at + 1 :]) for row, number in pairs]
        # orjson leaves each result in a buffer of some kilobytes, so none is kept for long.
        lines = bytearray()
        for row in rows:
            lines += dumps(dict(zip(ids, row, strict=False)), _OPTIONS)
        return bytes(lines)

    def of_records(records: Iterable[Record]) -> Iterator[bytes]:
        return in_batches(cells.of(records) if ids else (), encode_chunk, len, 256)

    return Encoding("jsonl", table, of_records).batches()
