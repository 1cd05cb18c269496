"""What is known of a table before any data is read."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from google.protobuf.message import Message

from .kinds import KINDS
from .kinds import Kind as Kind

TimeUnit = Literal["us", "ns"]
Description = list[tuple[str, str, str] | tuple[str, str, str, dict[str, Any]]]


class ListOf(NamedTuple):
    item: "CellType"


class MapOf(NamedTuple):
    key: "CellType"
    value: "CellType"


class TupleOf(NamedTuple):
    items: "tuple[CellType, ...]"


class StructOf(NamedTuple):
    """A dict with these keys."""

    fields: "tuple[tuple[str, CellType], ...]"


CellType = Kind | ListOf | MapOf | TupleOf | StructOf | type[Message]
"""What a nested cell holds. Any value inside one may be null, but for the keys of a map."""


def messages_in(type_: CellType) -> Iterator[Any]:
    """The descriptors of those that a cell holds itself."""
    match type_:
        case ListOf(inner) | MapOf(_, inner):
            yield from messages_in(inner)
        case TupleOf(types):
            for inner in types:
                yield from messages_in(inner)
        case type():
            yield type_.DESCRIPTOR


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
    total: Literal["sum", "mean", "min", "max"] | None = None
    """How its values may be brought to one. Without it, they never are."""
    lossless: bool = False
    """Whether the messages in its cells become structs as the `nested` shape has them."""
    spread: tuple[str, str] | None = None
    """If its cells are lists of (key, value) that become a column for each key: what stands
    before and after the key in their ids."""
    signed: bool = False
    """Whether it is a change between two runs, whose rises and falls the report colours apart."""

    @property
    def type(self) -> str:
        return KINDS[self.kind].gviz

    @property
    def cell_type(self) -> CellType:
        return self.nested or self.kind

    @property
    def gviz_properties(self) -> dict[str, Any]:
        """Google Charts shows a tooltip's tags as text, unless its column says that it is HTML."""
        if self.role == "tooltip" and self.html:
            return {"role": self.role, "html": True}
        return {"role": self.role} if self.role else {}


class Match(NamedTuple):
    """A condition on a row: that a column has a value or, unless `equal`, that it has another."""

    column: str
    value: str | int | float | bool
    equal: bool = True


class Roof(NamedTuple):
    """A limit that grows in proportion to x up to a corner, and is level from there."""

    label: str
    x: str
    y: str
    """The names of the properties that hold the corner."""


class Zeros(NamedTuple):
    """What a chart says of the rows whose `y` is zero, which a log axis cannot show."""

    note: str = ""
    share_of: str | None = None
    """The column of which it gives their share."""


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
    top: int | None = None
    """How many of the rows with the largest `y` to draw."""
    where: Sequence[Match] = ()
    roofs: Sequence[Roof] = ()
    zeros: Zeros | None = None
    per: str | None = None
    """The column whose values each get a panel."""


class PropertyStyle(NamedTuple):
    """How the terminal and the report treat a property."""

    name: str
    show: Literal["first", "never"] | None = None
    html: bool = False


class SortKey(NamedTuple):
    column: str
    descending: bool = False


class Compared(NamedTuple):
    """How the command `compare` matches the rows of two inputs, and what it adds up."""

    values: tuple[str, ...]
    by: tuple[str, ...] = ()
    per: tuple[str, ...] = ()
    """The columns whose values split the table into parts, each with totals of its own."""


class Parent(NamedTuple):
    """A row belongs to the row of `table` whose columns `to` equal its own columns `by`."""

    table: str
    by: tuple[str, ...] = ()
    to: tuple[str, ...] = ()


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
    per_record: bool = False
    """Whether it has one row for each record of a stream, in their order."""
    streams: bool = False
    """Whether its rows come from one pass over the input, and nothing is kept between them."""
    first: bool = False
    """Whether the terminal and the report show it before the others."""
    styles: Sequence[PropertyStyle] = ()
    compare: Compared | None = None
    parent: Parent | None = None
    of_pairs: bool = False
    """Whether its rows are the items of a list of keys and values."""


def describe(columns: Sequence[Column]) -> Description:
    """The table description that `gviz_api.DataTable` takes."""
    return [
        (column.id, column.type, column.label, column.gviz_properties)
        if column.role
        else (column.id, column.type, column.label)
        for column in columns
    ]
