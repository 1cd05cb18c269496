"""Encodes tables as JSON Lines: an object for each row, by column id."""

from collections.abc import Iterator

import orjson

from ..tables.cells import as_json
from ..tables.source import Record, Source, pieces
from .gviz import dumps

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z


def encode_jsonl(source: Source) -> Iterator[bytes]:
    return source.native.json_lines(source, _lines) if source.native else _lines(source)


def _lines(source: Source) -> Iterator[bytes]:
    ids = [column.id for column in source.columns]

    def encode(rows: list[Record]) -> bytes:
        # orjson leaves each result in a buffer of some kilobytes, so none is kept for long.
        lines = bytearray()
        for row in rows:
            lines += dumps(dict(zip(ids, row, strict=False)), _OPTIONS)
        return bytes(lines)

    return pieces(as_json(source).values() if ids else (), encode, len, 256)
