"""What is known of a table before any data is read."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from google.protobuf.message import Message

Kind = Literal[
    "int",
    "uint",
    "int64",
    "uint64",
    "float",
    "float32",
    "bool",
    "str",
    "bytes",
    "datetime",
    "date",
    "nested",
]
"""In Arrow, `int` and `uint` take a type that holds their values; `int64` and `uint64` are fixed.

A `float32` has already been shortened to the digits that tell it from its neighbours.
"""
Description = list[tuple[str, str, str] | tuple[str, str, str, dict[str, str]]]

_GVIZ_TYPES = {
    "bool": "boolean",
    "datetime": "datetime",
    "date": "date",
    **dict.fromkeys(("str", "bytes", "nested"), "string"),
}


class ListOf(NamedTuple):
    item: "CellType"


class MapOf(NamedTuple):
    key: "CellType"
    value: "CellType"


class TupleOf(NamedTuple):
    items: "tuple[CellType, ...]"


CellType = Kind | ListOf | MapOf | TupleOf | type[Message]
"""What a nested cell holds. Any value inside one may be null, but for the keys of a map."""


class Column(NamedTuple):
    id: str
    label: str
    kind: Kind
    nullable: bool = False
    role: str | None = None
    formatted: bool = False
    series: bool = False
    """Whether it stands for one column per item; its value is then a tuple."""
    html: bool = False
    """Whether what it shows, its formatted text or else its value, is markup from the spec."""
    nested: CellType | None = None
    """For the kind `nested`."""
    field: str = ""
    """The full name of the bytes field that it shows, as bytes or as base64 text."""
    unit: str | None = None

    @property
    def type(self) -> str:
        return _GVIZ_TYPES.get(self.kind, "number")


class Chart(NamedTuple):
    kind: Literal["bar", "stacked_bar", "line", "scatter"]
    x: str
    y: tuple[str, ...]
    title: str = ""
    by: str | None = None
    """The column whose values split the points into series."""
    log_x: bool = False
    log_y: bool = False
    limit: int | None = None
    """How many of the first rows to draw."""


class SortKey(NamedTuple):
    column: str
    descending: bool = False


class Shape(NamedTuple):
    name: str
    row_class: type[tuple[Any, ...]]
    columns: Sequence[Column]
    doc: str = ""
    order_by: Sequence[SortKey] = ()
    limit: int | None = None
    charts: Sequence[Chart] = ()
    unpacks: bool = False
    """Whether its rows open an `Any`. They are then computed at once, to report a corrupt one."""
    streams: bool = False
    """Whether its rows come from one pass over the input, and nothing is kept between them."""


def describe(columns: Sequence[Column]) -> Description:
    """The table description that `gviz_api.DataTable` takes."""
    return [
        (column.id, column.type, column.label, {"role": column.role})
        if column.role
        else (column.id, column.type, column.label)
        for column in columns
    ]
