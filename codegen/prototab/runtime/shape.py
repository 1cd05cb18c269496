"""What is known of a table before any data is read."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

Kind = Literal["int", "uint", "float", "bool", "str", "datetime"]
Description = list[tuple[str, str, str] | tuple[str, str, str, dict[str, str]]]

_GVIZ_TYPES = {"bool": "boolean", "str": "string", "datetime": "datetime"}


class Column(NamedTuple):
    id: str
    label: str
    kind: Kind
    """`uint` may pass the signed 64-bit range; a computed `int` or `uint` may pass either."""
    nullable: bool = False
    role: str | None = None
    formatted: bool = False
    series: bool = False
    """Whether it stands for one column per item; its value is then a tuple."""
    html: bool = False
    """Whether what it shows, its formatted text or else its value, is markup from the spec."""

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


def describe(columns: Sequence[Column]) -> Description:
    """The table description that `gviz_api.DataTable` takes."""
    return [
        (column.id, column.type, column.label, {"role": column.role})
        if column.role
        else (column.id, column.type, column.label)
        for column in columns
    ]
