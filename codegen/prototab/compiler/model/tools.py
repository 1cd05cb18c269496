"""Checked specs: all that is needed to emit a tool.

In each node, a list of clauses binds its variables for the fields that follow it.
"""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Literal, NamedTuple

from prototab.compiler.model.expressions import Clause, Expression, If, Ref, Variable
from prototab.compiler.model.trees import Frozen, Node
from prototab.compiler.model.types import Declaration, MessageType, Type
from prototab.runtime import params
from prototab.runtime.tables.shape import Chart, Compared, Parent, SortKey
from prototab.runtime.tables.shape import Kind as Kind

GvizType = Literal["number", "string", "boolean", "datetime", "date"]


FieldMode = Literal["plain", "optional", "json", "oneof"]
"""An unset field is its default if it is plain, and else null. A oneof goes by any member."""


class FieldPath(NamedTuple):
    """Where a cell lies in a message. It is null if a message on the way is unset."""

    message: Variable
    mode: FieldMode
    numbers: tuple[int, ...]


class Column(Node):
    id: str
    label: str
    type: GvizType
    kind: Kind
    holds: Type
    """The type of a cell."""
    attribute: str
    """Its name in the row class."""
    written_id: str
    """Its id before any `rename`."""
    value: Expression
    """With `series`, a list of cells."""
    formatted: Expression | None = None
    when: Expression | None = None
    series: Expression | None = None
    """If it stands for one column for each item of a loop: their `(id, label)` pairs."""
    spread: tuple[str, str] | None = None
    """If `value` is a list of `(key, value)`, and it stands for one column for each key that the
    rows have: the text before and after the key in their ids."""
    lossless: bool = False
    """Whether the messages in its cells become structs as the `nested` shape has them."""
    path: FieldPath | None = None
    """If it shows a field as `fields` does, for the engine to decode it without `value`."""
    role: str | None = None
    doc: str = ""
    source: str = ""
    """The spec's words for the cell, to tell whether they changed."""
    html: bool = False
    """Whether what it shows, its formatted text or else its value, is markup."""
    unit: str | None = None
    total: str | None = None
    field: str = ""
    """The full name of the bytes field that it shows."""
    comment: str = ""
    """What the schema says of the field that it plainly reads."""

    @property
    def nullable(self) -> bool:
        return self.holds.nullable

    @property
    def is_many(self) -> bool:
        """Whether it stands for columns that the input decides."""
        return bool(self.series or self.spread)


class Property(Node):
    name: str
    type: GvizType
    value: Expression
    """Null where its `when` is false."""
    conditional: bool
    source: str
    in_body: bool = True
    """False for one that a table adds to those of its layout."""
    show: Literal["first", "never"] | None = None
    html: bool = False


class Layout(Frozen):
    name: str
    spec: str
    doc: str
    parameters: tuple[Variable, ...]


class Table(Node):
    """A scan, with its filters and named values; then a sort, a limit and the columns.

    The body, from `body_head` to `columns`, is that of the layout if the table uses one.
    """

    name: str
    row_class: str = ""
    doc: str = ""
    placeholder: bool = False
    """Whether `{}` keeps its place in the JSON list when it is dropped or has no columns."""
    layout: Layout | None = None
    head: tuple[Clause, ...] = ()
    """With a layout: the table's own values and `when`, then the layout's arguments."""
    body_head: tuple[Clause, ...] = ()
    """Values that are computed once, and conditions without which the table is dropped."""
    properties: tuple[Property, ...] = ()
    loop: tuple[Clause, ...] = ()
    columns: tuple[Column, ...] = ()
    order_by: tuple[SortKey, ...] = ()
    limit: int | Expression | None = None
    charts: tuple[Chart, ...] = ()
    compare: Compared | None = None
    parent: Parent | None = None
    first: bool = False
    """Whether the terminal and the report lead with it."""
    source: str = ""
    """The spec's words for its rows, names, order and condition."""
    of_pairs: bool = False
    """Whether its rows show the items of a list of keys and values."""
    unpacks: bool = False
    """Whether its rows open an `Any`, and so may meet a corrupt one."""
    shared_as: Ref | None = None
    """The value that holds its rows, if other tables use them."""
    per_record: bool = False
    """Whether it has one row for each record of a stream, in their order."""
    streams: bool = False
    """Whether its rows come from one pass over the input, and nothing is kept between them."""
    rescans: tuple[str, ...] = ()
    """The lists that it passes over again and again, in the spec's words."""

    @property
    def conditional(self) -> bool:
        return any(isinstance(clause, If) for clause in (*self.head, *self.body_head))

    @property
    def fixed_columns(self) -> list[Column]:
        """Those whose positions no input can change."""
        return list(takewhile(lambda column: not (column.when or column.is_many), self.columns))


class Rows(Expression):
    """The rows of a table, sorted and limited; none if it is dropped."""

    table: Table


class TableGroup(Node):
    """Tables that repeat for each item of a loop, named `table:key`."""

    name: str
    loop: tuple[Clause, ...]
    key: Expression
    tables: tuple[Table, ...]
    source: str


class TraceSection(Node):
    """A loop that gives a Chrome trace's processes, threads, events or counters."""

    kind: Literal["process", "thread", "event", "counter"]
    loop: tuple[Clause, ...]
    fields: tuple[tuple[str, Expression], ...]
    children: "tuple[TraceSection, ...]"


class Trace(Node):
    sections: tuple[TraceSection, ...]
    display_unit: str
    metadata: tuple[Property, ...]
    trailing_placeholder: bool
    source: str
    passes: int | None = None
    """How often it passes over a stream, if it keeps no record while it does."""


class Input(Frozen):
    message: MessageType
    many: bool
    """Whether the input is a stream of messages."""
    variable: Variable
    reader: str | None
    """The helper that parses the input's bytes."""
    inside: tuple[tuple[MessageType, str], ...]
    """Other messages that hold the input, each with the field that does."""
    batched: tuple[tuple[str, ...], ...] = ()
    """The paths of the repeated fields that can be parsed a batch at a time."""
    framing: str | None = None
    marks: tuple[str, ...] = ()
    growing: bool = False
    by_folder: bool = False
    hex_fields: tuple[str, ...] = ()
    extensions: tuple[Declaration, ...] = ()
    """Those of the messages that it can hold. They are parsed only once they are imported."""


class Param(Frozen):
    variable: Variable
    type: str
    """As a spec writes it, with full names."""
    rules: params.Param
    """Which values it takes. A message's kind here is that of its path."""
    message: MessageType | None = None
    """If it is a second input."""

    @property
    def name(self) -> str:
        return self.rules.name


class Tool(Node):
    name: str
    module: str
    """Its module under `<package>.tools`, which only a tool with an input has."""
    formerly: tuple[str, ...]
    doc: str
    files: tuple[str, ...]
    spec: str
    """The spec's path in the project."""
    input: Input | None
    """None for a tool that is only declared, for the project's own templates."""
    bindings: tuple[Clause, ...]
    entries: tuple[Table | TableGroup, ...]
    json: Literal["list", "table", "trace"]
    trace: Trace | None
    meta: Mapping[str, object]
    source: str = ""
    """The spec's words for the values that all tables share."""
    reads_defaults: bool = False
    """Whether its spec has `unset: default`."""
    rescans: tuple[str, ...] = ()
    """As a table's, for all else in the tool."""
    params: tuple[Param, ...] = ()

    @property
    def arguments(self) -> dict[Variable, Type]:
        """What its tables and its trace are given: the input, and then each parameter."""
        assert self.input
        variables = self.input.variable, *(param.variable for param in self.params)
        return {variable: variable.type for variable in variables}

    @property
    def tables(self) -> Iterator[Table]:
        for entry in self.entries:
            yield from entry.tables if isinstance(entry, TableGroup) else (entry,)
