"""Encodes tables as CSV, a column of a chunk at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from ..errors import ValueWarning, warn_caller
from ..tables.cells import as_text, float_positions, spelt_floats
from ..tables.kinds import KINDS
from ..tables.rows import Encoding, Record, Writable, in_batches
from .gviz import dumps

_FORMULA_STARTS = frozenset("=+-@\t\r")
_PLAIN_NUMBER = re.compile(r"[+-](?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)


class Guard:
    """Puts `'` before text that a spreadsheet would run as a formula."""

    def __init__(self) -> None:
        self.changed = 0

    def __call__(self, text: str) -> str:
        if _PLAIN_NUMBER.fullmatch(text):
            return text
        self.changed += 1
        return "'" + text


def encode(table: Writable, raw: bool = False, separator: str = ",") -> Iterator[bytes]:
    guard = None if raw else Guard()
    labels = _quote([column.label for column in table.columns], guard, separator)
    yield _lines([[label] for label in labels], separator)
    rows = partial(_encode_rows, table, guard, separator)
    yield from Encoding("csv", table, rows, separator=separator, guard=guard).batches()
    if guard and guard.changed:
        count = f"{guard.changed:,} cell{'s' * (guard.changed > 1)}"
        warn_caller(
            f"put ' before {count} of the table {table.name}, which a spreadsheet would run as"
            " a formula; `convert --raw` and raw=True leave text as it is",
            ValueWarning,
        )


def _encode_rows(
    table: Writable, guard: Guard | None, separator: str, records: Iterable[Record]
) -> Iterator[bytes]:
    cells, floats = as_text(table), float_positions(table.columns)
    # Base64 may start with a plus and a duration with a minus, and neither can call anything.
    guards = [None if column.kind in ("bytes", "duration") else guard for column in table.columns]
    runs = [
        (is_plain, [position for position, _ in run])
        for is_plain, run in groupby(
            enumerate(cells.columns), key=lambda pair: pair[1].type in ("number", "boolean")
        )
    ]

    def encode_chunk(chunk: list[Record]) -> bytes:
        columns: list[Sequence[Any]] = list(zip(*chunk, strict=True))
        for position in floats:
            columns[position] = spelt_floats(columns[position])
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
                    fields.append(_quote(texts, guards[position], separator))
        return _lines(fields, separator)

    return in_batches(cells.of(records) if runs else (), encode_chunk, len, 256)


def _lines(fields: list[Sequence[str]], separator: str) -> bytes:
    if not fields:
        return b""
    if len(fields) == 1:
        # Readers skip a blank line.
        fields = [[field or '""' for field in fields[0]]]
    return "\r\n".join([*map(separator.join, zip(*fields, strict=True)), ""]).encode()


def _numbers(columns: list[Sequence[Any]], separator: str) -> list[str]:
    """For each row, its cells in these neighbouring columns, already joined."""
    text = dumps(list(zip(*columns, strict=True))).decode()
    if "n" in text:
        text = text.replace("null", "")
    text = text.replace('"', "")  # Around NaN and infinities.
    rows = text[2:-2].split("],[")
    return rows if separator == "," else [row.replace(",", separator) for row in rows]


def _quote(texts: Sequence[str], guard: Guard | None, separator: str) -> Sequence[str]:
    whole = "".join(texts)
    if guard and any(start in whole for start in _FORMULA_STARTS):
        texts = [guard(text) if text[:1] in _FORMULA_STARTS else text for text in texts]
    if not (separator in whole or '"' in whole or "\n" in whole or "\r" in whole):
        return texts
    return [
        '"' + text.replace('"', '""') + '"'
        if separator in text or '"' in text or "\n" in text or "\r" in text
        else text
        for text in texts
    ]
