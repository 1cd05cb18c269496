"""JSON Lines, with an object for each row."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson

from prototab.api.containers.sheet import BATCH_ROWS, Sheet, of_dicts
from prototab.api.containers.stored import Stored


def sheets(stored: Stored) -> list[Sheet]:
    names = dict.fromkeys(name for row in islice(_rows(stored), BATCH_ROWS) for name in row)
    return [Sheet([*names], lambda: of_dicts(_rows(stored)))]


def _rows(stored: Stored) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(stored.lines(), 1):
        if line := line.removeprefix("\ufeff").strip():
            try:
                row = orjson.loads(line)
            except orjson.JSONDecodeError as error:
                raise ValueError(f"line {number:,} is not valid JSON: {error.msg}") from None
            if not isinstance(row, dict):
                raise ValueError(f"line {number:,} is no JSON object")
            yield row
