"""Columns of text and of bytes."""

from collections.abc import Collection, Sequence
from typing import Any

from .base import ColumnType


class Text(ColumnType):
    def series(self, pandas: Any, numpy: Any, cells: Sequence[Any], nullable: bool) -> Any:
        return pandas.array(cells, "string")

    def series_of_arrow(self, pandas: Any, cells: Any, nullable: bool) -> Any:
        return pandas.StringDtype().__from_arrow__(cells)


def shows_hex(hex_fields: Collection[str], field: str) -> bool:
    """Whether text shows a bytes field, given by its full name, in hex and not in base64."""
    return bool(field) and (field in hex_fields or field.rpartition(".")[2] in hex_fields)
