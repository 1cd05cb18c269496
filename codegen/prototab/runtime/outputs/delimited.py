"""Encodes tables as CSV, a column of a chunk at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from ..tables.cells import as_text
from ..tables.source import Record, Source, pieces
from ..values.text import datetime_text
from .gviz import dumps

_FORMULA_STARTS = frozenset("=+-@\t\r")


def encode_csv(source: Source, raw: bool = False, separator: str = ",") -> Iterator[str]:
    """Unless `raw`, text that a spreadsheet would run as a formula gets a leading `'`."""
    guarded = frozenset() if raw else _FORMULA_STARTS
    labels = _quote([column.label for column in source.columns], guarded, separator)
    yield _lines([[label] for label in labels], separator)
    rows = partial(_encode_rows, guarded, separator)
    yield from source.native.csv(source, separator, raw, rows) if source.native else rows(source)


def _encode_rows(guarded: frozenset[str], separator: str, source: Source) -> Iterator[str]:
    source = as_text(source)
    runs = [
        (is_text, [position for position, _ in run])
        for is_text, run in groupby(
            enumerate(source.columns), key=lambda pair: pair[1].kind in ("str", "datetime", "date")
        )
    ]

    def encode(chunk: list[Record]) -> str:
        columns = list(zip(*chunk, strict=True))
        fields: list[Sequence[str]] = []
        for is_text, positions in runs:
            if not is_text:
                fields.append(_numbers(columns[positions[0] : positions[-1] + 1], separator))
                continue
            for position in positions:
                column, values = source.columns[position], columns[position]
                if column.kind == "str":
                    texts = [v or "" for v in values] if column.nullable else values
                    fields.append(_quote(texts, guarded, separator))
                else:
                    spell = datetime_text if column.kind == "datetime" else str
                    fields.append([spell(v) if v else "" for v in values])
        return _lines(fields, separator)

    return pieces(source.values(), encode, len, 256)


def _lines(fields: list[Sequence[str]], separator: str) -> str:
    if not fields:
        return ""
    if len(fields) == 1:
        # Readers skip a blank line.
        fields = [[field or '""' for field in fields[0]]]
    return "\r\n".join(map(separator.join, zip(*fields, strict=True))) + "\r\n"


def _numbers(columns: list[tuple[Any, ...]], separator: str) -> list[str]:
    """For each row, its cells in these neighbouring columns, already joined."""
    text = dumps(list(zip(*columns, strict=True))).decode()
    if "n" in text:
        text = text.replace("null", "")
    rows = text[2:-2].split("],[")
    return rows if separator == "," else [row.replace(",", separator) for row in rows]


def _quote(texts: Sequence[str], guarded: frozenset[str], separator: str) -> Sequence[str]:
    whole = "".join(texts)
    if not whole.isascii():
        whole.encode()  # A lone surrogate is a fault now, and not when the text is saved.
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
