"""Encodes tables as CSV, a column of a chunk at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from ..tables.cells import Cells, as_text
from ..tables.kinds import KINDS
from ..tables.rows import Encoding, Record, Writable, in_batches
from .gviz import dumps

_FORMULA_STARTS = frozenset("=+-@\t\r")


def encode(table: Writable, raw: bool = False, separator: str = ",") -> Iterator[bytes]:
    """Unless `raw`, text that a spreadsheet would run as a formula gets a leading `'`."""
    guarded = frozenset() if raw else _FORMULA_STARTS
    labels = _quote([column.label for column in table.columns], guarded, separator)
    yield _lines([[label] for label in labels], separator)
    rows = partial(_encode_rows, as_text(table), guarded, separator)
    yield from Encoding("csv", table, rows, separator=separator, guards=not raw).batches()


def _encode_rows(
    cells: Cells, guarded: frozenset[str], separator: str, records: Iterable[Record]
) -> Iterator[bytes]:
    runs = [
        (is_plain, [position for position, _ in run])
        for is_plain, run in groupby(
            enumerate(cells.columns), key=lambda pair: pair[1].type in ("number", "boolean")
        )
    ]

    def encode_chunk(chunk: list[Record]) -> bytes:
        columns = list(zip(*chunk, strict=True))
        fields: list[Sequence[str]] = []
        for is_plain, positions in runs:
            if is_plain:
                fields.append(_numbers(columns[positions[0] : positions[-1] + 1], separator))
                continue
            for position in positions:
                column, values = cells.columns[position], columns[position]
                if spell := KINDS[column.kind].as_text:
                    fields.append(["" if v is None else spell(v) for v in values])
                else:
                    texts = [v or "" for v in values] if column.nullable else values
                    fields.append(_quote(texts, guarded, separator))
        return _lines(fields, separator)

    return in_batches(cells.of(records) if runs else (), encode_chunk, len, 256)


def _lines(fields: list[Sequence[str]], separator: str) -> bytes:
    if not fields:
        return b""
    if len(fields) == 1:
        # Readers skip a blank line.
        fields = [[field or '""' for field in fields[0]]]
    return "\r\n".join([*map(separator.join, zip(*fields, strict=True)), ""]).encode()


def _numbers(columns: list[tuple[Any, ...]], separator: str) -> list[str]:
    """For each row, its cells in these neighbouring columns, already joined."""
    text = dumps(list(zip(*columns, strict=True))).decode()
    if "n" in text:
        text = text.replace("null", "")
    rows = text[2:-2].split("],[")
    return rows if separator == "," else [row.replace(",", separator) for row in rows]


def _quote(texts: Sequence[str], guarded: frozenset[str], separator: str) -> Sequence[str]:
    whole = "".join(texts)
    if any(start in whole for start in guarded):
        texts = ["'" + text if text[:1] in guarded else text for text in texts]
    if not (separator in whole or '"' in whole or "\n" in whole or "\r" in whole):
        return texts
    return [
        '"' + text.replace('"', '""') + '"'
        if separator in text or '"' in text or "\n" in text or "\r" in text
        else text
        for text in texts
    ]
