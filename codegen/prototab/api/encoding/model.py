"""Columns that fit their fields, and what is raised for a value that does not."""

import reprlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from prototab.runtime.extras import require

arrow, compute = require("pyarrow", "arrow"), require("pyarrow.compute", "arrow")

Values = Any
"""An Arrow array, or a list of Python's values."""


class Field(NamedTuple):
    descriptor: Any
    offsets: Any
    """Message `n` has the items from `offsets[n]` to `offsets[n + 1]`. None if each has one."""
    items: "Messages | Any"
    """Or an Arrow array of the field's own type, with no null. An enum's is int32, and a
    message's holds its bytes."""


class Messages(NamedTuple):
    descriptor: Any
    length: int
    fields: Sequence[Field]
    """In the order of their numbers."""


class Misfit(Exception):
    def __init__(self, at: int | None, cause: str) -> None:
        """`at` is the value's position in its column, or None if the whole column is at fault."""
        self.at, self.cause, self.path = at, cause, ""

    def text(self, rows_before: int) -> str:
        column = f"column `{self.path.removeprefix('.')}`"
        if self.at is None:
            return f"the {column} {self.cause}"
        index = rows_before + self.at
        return f"in row {index + 1:,} (index {index}), the {column} {self.cause}"


def each(convert: Callable[[Any], Any], values: Values) -> list[Any]:
    """`convert` raises a ValueError that says why a value does not fit."""
    made: list[Any] = []
    for value in values if isinstance(values, list) else values.to_pylist():
        try:
            made.append(convert(value))
        except ValueError as error:
            raise Misfit(len(made), f"holds {reprlib.repr(value)}, which {error}") from None
    return made


def is_text(type_: Any) -> bool:
    return str(type_) in ("string", "large_string", "string_view")


def is_binary(type_: Any) -> bool:
    return "binary" in str(type_).partition("<")[0]
