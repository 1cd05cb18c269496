"""Checked specs: all that is needed to emit a tool."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from prototab.model.config import Config
from prototab.model.schema import Schema
from prototab.model.trees import Node

# Slow to import, and of no use to a project without specs.
if TYPE_CHECKING:
    from prototab.model.expressions import Binding, Clause, Expression, For, If, Variable
    from prototab.model.types import MessageType

GvizType = Literal["number", "string", "boolean", "datetime"]
Kind = Literal["int", "uint", "float", "bool", "str", "datetime"]
"""What a column's values are in Python; `uint` may pass the signed 64-bit range."""


@dataclass(frozen=True)
class ColumnSeries(Node):
    """Makes one column for each item of a loop."""

    loop: tuple[For | If, ...]
    id: Expression
    label: Expression


@dataclass(frozen=True)
class Column(Node):
    id: str
    label: str
    type: GvizType
    kind: Kind
    attribute: str
    """Its name in the row class."""
    value: Expression
    formatted: Expression | None
    when: Expression | None
    role: str | None
    doc: str
    series: ColumnSeries | None
    source: str
    """The spec's words for the cell, to tell whether they changed."""
    html: bool = False
    """Whether what it shows, its formatted text or else its value, is markup."""


@dataclass(frozen=True)
class Property(Node):
    name: str
    type: GvizType
    value: Expression
    """Null where its `when` is false."""
    conditional: bool
    source: str


@dataclass(frozen=True)
class SortKey:
    column: str
    descending: bool


@dataclass(frozen=True)
class Chart:
    kind: Literal["bar", "stacked_bar", "line", "scatter"]
    x: str
    y: tuple[str, ...]
    title: str
    by: str | None
    """The column whose values split the points into series."""
    log_x: bool
    log_y: bool
    limit: int | None


@dataclass(frozen=True)
class Table(Node):
    name: str
    row_class: str = ""
    doc: str = ""
    when: Expression | None = None
    placeholder: bool = False
    """Whether `{}` keeps its place in the JSON list when it is dropped or has no columns."""
    bindings: tuple[Binding, ...] = ()
    """Computed once."""
    loop: tuple[Clause, ...] = ()
    columns: tuple[Column, ...] = ()
    properties: tuple[Property, ...] = ()
    order_by: tuple[SortKey, ...] = ()
    limit: int | None = None
    charts: tuple[Chart, ...] = ()
    layout: str | None = None
    """The name and file of the layout that it uses, as words for a reader."""
    source: str = ""
    """The spec's words for its rows, names, order and condition."""
    unpacks: bool = False
    """Whether its rows open an `Any`, and so may meet a corrupt one."""


@dataclass(frozen=True)
class TableGroup(Node):
    """Tables that repeat for each item of a loop, named `table:key`."""

    name: str
    bindings: tuple[Binding, ...]
    loop: tuple[Clause, ...]
    key: Expression
    tables: tuple[Table, ...]
    source: str


@dataclass(frozen=True)
class TraceSection(Node):
    """A loop that gives a Chrome trace's processes, threads, events or counters."""

    kind: Literal["process", "thread", "event", "counter"]
    bindings: tuple[Binding, ...]
    loop: tuple[Clause, ...]
    fields: tuple[tuple[str, Expression], ...]
    children: tuple[TraceSection, ...]


@dataclass(frozen=True)
class Trace(Node):
    sections: tuple[TraceSection, ...]
    display_unit: str
    metadata: tuple[Property, ...]
    trailing_placeholder: bool
    source: str


@dataclass(frozen=True)
class Input:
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


@dataclass(frozen=True)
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
    bindings: tuple[Binding, ...]
    entries: tuple[Table | TableGroup, ...]
    json: Literal["list", "table", "trace"]
    trace: Trace | None
    meta: Mapping[str, object]
    source: str = ""
    """The spec's words for the values that all tables share."""

    @property
    def tables(self) -> Iterator[Table]:
        for entry in self.entries:
            yield from entry.tables if isinstance(entry, TableGroup) else (entry,)


@dataclass(frozen=True)
class Helpers:
    """The project's hand-written functions."""

    path: str
    text: str


@dataclass(frozen=True)
class Project:
    config: Config
    schema: Schema
    tools: tuple[Tool, ...] = ()
    """In order of name."""
    helpers: Helpers | None = None
    changelog: tuple[tuple[str, str], ...] = ()
    """Each release's version and notes, oldest first."""
