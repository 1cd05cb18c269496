"""CSV with a header, set apart by commas, semicolons, tabs or bars. An empty cell is null."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from prototab.api.containers.sheet import Sheet, distinct, of_rows
from prototab.api.containers.stored import Stored
from prototab.runtime.inputs.content import MAX_BYTES
from prototab.runtime.inputs.decoding import not_utf8

_NOT_DECODED = re.compile("[\udc80-\udcff]")


def sheets(stored: Stored) -> list[Sheet]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    names = distinct((name or "").strip() for name in next(_rows(stored), ()))
    return [Sheet(names, lambda: of_rows(names, islice(_rows(stored), 1, None)), is_text=True)]


def _rows(stored: Stored) -> Iterator[Sequence[str | None]]:
    lines = stored.lines()
    header = next(filter(str.strip, lines), "")
    if declared := re.fullmatch(r"sep=(.)\s*", header):  # As Excel reads it.
        header = next(lines, "")
    unquoted = re.sub('"[^"]*"', "", header)
    delimiter = declared[1] if declared else max(",;\t|", key=unquoted.count)
    reader = csv.reader(chain([header], lines), delimiter=delimiter, strict=True)
    width = blanks = 0
    try:
        for row in reader:
            width = width or len(row)
            if not row:
                blanks += 1
                continue
            if len(row) != width:
                raise csv.Error(f"it has {len(row)} cells, and the header has {width}")
            if not all(map(str.isascii, row)) and any(map(_NOT_DECODED.search, row)):
                raise ValueError(not_utf8(reader.line_num))
            # With one column, a null is a blank line.
            yield from ([None] for _ in range(blanks if width == 1 else 0))
            blanks = 0
            yield [cell or None for cell in row]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num:,} is not valid CSV: {error}") from None
