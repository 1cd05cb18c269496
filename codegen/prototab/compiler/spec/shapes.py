"""The keys of a spec. The docstrings become the JSON Schema's descriptions."""

import re
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field, PlainValidator, WithJsonSchema

from prototab.compiler.spec.nodes import Entries, Items, Node, Scalar
from prototab.compiler.spec.validation import (
    Choice,
    Code,
    Count,
    Flag,
    Many,
    Name,
    Shape,
    Words,
    Written,
)
from prototab.runtime.inputs import Framing

_Unit = Literal["ps", "ns", "us", "ms", "s", "bytes", "fraction", "percent"]
_Total = Literal["sum", "mean", "min", "max"]


def _plain_data(node: Node) -> object:
    if isinstance(node, Entries):
        return {str(key): _plain_data(value) for key, value in node.items()}
    if isinstance(node, Items):
        return [_plain_data(item) for item in node]
    if not node.style and re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", node):
        return int(node)
    words = {} if node.style else {"true": True, "false": False, "null": None, "": None}
    return words.get(node.lower(), str(node))


class Value(Shape):
    """An expression, or a mapping with one of `value`, `text` and `html`."""

    shorthand: ClassVar[str] = "value"
    value: Code | None = None
    """An expression."""
    text: Words | None = None
    """The inside of an f-string."""
    html: Words | None = None
    """As `text`, with every inserted value escaped."""


class Cell(Value):
    """A value of a property or of a trace's field."""

    type: Choice[Literal["string", "number", "boolean", "datetime"]] | None = None
    """Converts the value."""
    when: Code | None = None
    """Drops it unless true."""


class Shown(Cell):
    markup: Flag = False
    """The value is HTML from the data, which the terminal and the report show without tags."""


class Property(Shown):
    """A fact about a whole table."""

    show: Choice[Literal["first", "never"]] | None = None
    """In the terminal and the report: `first` for a conclusion, `never` to leave it out."""


class Column(Shown):
    """A column of a table."""

    label: Words | None = None
    """The heading; by default, the id."""
    role: Name | None = None
    """The gviz role, such as `tooltip`."""
    unit: Choice[_Unit] | None = None
    """What its numbers count, so that the terminal and the report can show `2.94 ms`."""
    total: Choice[_Total] | None = None
    """How the report and `compare` make one number of several. Without it, the report never does."""
    doc: Words | None = None
    formatted: Value | None = None
    """The text to show for the cell."""
    each: Code | None = None
    """`for ... if ...`: makes one column for each item."""
    spread: Code | None = None
    """A map, or a list of keys and values: makes one column for each key that the data has."""
    id: Words | None = None
    """With `each`: the id of an item's column, with `{...}` inserts. With `spread`: with `{key}`."""


class Rename(Shape):
    """A new id or label for a layout's column."""

    id: Name | None = None
    label: Words | None = None


class Roof(Shape):
    """A limit that grows in proportion to x up to a corner, and is level from there."""

    x: Name | None = None
    """The property that holds the corner's x."""
    y: Name | None = None
    """The property that holds the corner's y."""


class Zeros(Shape):
    """What a chart says of the rows whose `y` is zero, which a log axis cannot show."""

    note: Words | None = None
    """A sentence on what such rows are."""
    share_of: Name | None = None
    """The number column of which it gives their share."""


class Chart(Shape):
    """A chart of a table, for the HTML report."""

    kind: Choice[Literal["bar", "stacked_bar", "line", "scatter"]] | None = None
    x: Name | None = None
    y: Many[Name] = []
    by: Name | None = None
    """The column whose values split the points into series."""
    log_x: Flag = False
    log_y: Flag = False
    limit: Count | None = None
    """Draws only the first rows."""
    top: Count | None = None
    """Draws only the rows with the largest `y`, whatever their order."""
    where: dict[Name, Words] = {}
    """Draws only the rows that have these values, by column."""
    except_: dict[Name, Words] = Field({}, alias="except")
    """Leaves out the rows that have any of these values, by column."""
    roofs: dict[Name, Roof] = {}
    """Limits to draw, by label."""
    zeros: Zeros | None = None
    per: Name | None = None
    """The column whose values each get a panel, with axes of its own."""
    title: Words | None = None


class Compare(Shape):
    """How the command `compare` treats a table."""

    by: Many[Name] = []
    """The columns that identify a row in both inputs."""
    values: Many[Name] = []
    """The number columns to compare. They are summed, unless their `total` says otherwise."""
    per: Many[Name] = []
    """The columns whose values split the table into parts, each with totals of its own."""


class Parent(Shape):
    """The table that this one's rows belong to. The report links the two."""

    shorthand: ClassVar[str] = "table"
    table: Name | None = None
    by: Many[Name] = []
    """The columns that name a row's parent."""
    to: Many[Name] = []
    """The parent's columns that they match, if those have other ids."""


class Fields(Shape):
    """A column for each field of a message."""

    shorthand: ClassVar[str] = "of"
    of: Code | None = None
    """The message."""
    except_: Many[Name] = Field([], alias="except")
    """Fields to leave out."""
    prefix: Name | None = None
    """Goes in front of each id that another column has too."""
    nested: Flag = False
    """Flattens nothing and leaves out no list: messages are structs."""


class Loop(Shape):
    rows: Code | None = None
    """The `for ... if ...` part of a comprehension."""
    let: dict[Name, Value] = {}
    """Named values."""


class TableBody(Loop):
    habits: ClassVar[dict[str, str]] = {
        **dict.fromkeys(
            ("where", "filter", "having"), "filter in `rows`, as in `for x in values if x.size > 0`"
        ),
        **dict.fromkeys(
            ("group_by", "groupby", "group"),
            "group in `rows`, as in `for kind, items in groups((x.kind, x) for x in values)`",
        ),
        "join": "join in `rows`, as in `for a in first for b in second if b.id == a.id`",
    }
    doc: Words | None = None
    columns: dict[Name, Column] = {}
    fields: Many[Fields] = []
    properties: dict[Name, Property] = {}
    when: Code | None = None
    """Drops the table unless true."""
    order_by: Many[Code] = []
    """Column ids, each with an optional `desc`."""
    limit: Code | None = None
    """Keeps the first rows: a number, or an expression such as `params.top`."""
    chart: Many[Chart] = []
    compare: Compare | None = None
    show: Choice[Literal["first"]] | None = None
    """The terminal and the report lead with it. Other formats keep the order of the spec."""
    use: Code | None = None
    """A layout, called with its arguments."""
    rename: dict[Name, Rename] = {}
    """With `use`: new ids or labels for the layout's columns."""


class Table(TableBody):
    """A table, or with `each`, tables for each item of a loop."""

    placeholder: Flag = False
    """Keeps the place of a dropped table in the JSON list, as `{}`."""
    hidden: Flag = False
    """Keeps it out of the output; other tables can use it."""
    parent: Parent | None = None
    each: Code | None = None
    """`for ... if ...`: repeats `tables` for each item."""
    key: Value | None = None
    """With `each`: what tells an item's tables from the others."""
    tables: "dict[Name, Table]" = {}


class Layout(TableBody):
    """A table with arguments, visible to every spec."""

    args: dict[Name, Code] = {}
    """Each argument's type."""


class Function(Value):
    """A value with arguments, visible to every spec."""

    doc: Words | None = None
    args: dict[Name, Code] = {}
    """Each argument's type."""
    let: dict[Name, Value] = {}


class Arguments(Shape):
    """An event's arguments: one expression for all, or else a value for each name."""

    shorthand: ClassVar[str] = "whole"
    whole: Code | None = None
    named: dict[Name, Cell] = {}


def _arguments(node: Node) -> Node:
    if not isinstance(node, Entries):
        return node
    wrapped = Entries({Scalar("named", node.span): node})
    wrapped.span = node.span
    return wrapped


class TraceItem(Loop):
    pid: Cell | None = None
    name: Cell | None = None


class Counter(TraceItem):
    """Samples of named numbers."""

    start: Cell | None = None
    """In microseconds."""
    args: (
        Annotated[
            Arguments, BeforeValidator(_arguments), WithJsonSchema({"type": ["object", "string"]})
        ]
        | None
    ) = None


class Event(Counter):
    """Spans of time, or instants."""

    tid: Cell | None = None
    duration: Cell | None = None
    """In microseconds; null for an instant."""
    category: Cell | None = None


class Thread(TraceItem):
    """Names threads."""

    tid: Cell | None = None
    sort_index: Cell | None = None
    events: Many[Event] = []


class Process(TraceItem):
    """Names processes."""

    sort_index: Cell | None = None
    threads: Many[Thread] = []
    events: Many[Event] = []
    counters: Many[Counter] = []


class Trace(Shape):
    """A Chrome trace."""

    processes: Many[Process] = []
    threads: Many[Thread] = []
    events: Many[Event] = []
    counters: Many[Counter] = []
    display_unit: Choice[Literal["ms", "ns"]] = "ms"
    metadata: dict[Name, Cell] = {}
    trailing_placeholder: Flag = False
    """Ends the list of events with `{}`."""


class Param(Shape):
    """A value that the caller gives, known to expressions as `params.NAME`."""

    shorthand: ClassVar[str] = "type"
    type: Code | None = None
    default: Written | None = None
    """Without one, the caller must give a value."""
    doc: Words | None = None


class Example(Shape):
    """An input for `prototab test`, which keeps its output in `goldens/<tool>/<example>.json`."""

    shorthand: ClassVar[str] = "input"
    input: Many[Name] = []
    """The file's path in the project. Several files are one stream."""
    params: dict[Name, Written] = {}


class Spec(Shape):
    """A prototab spec: one tool, or layouts and functions alone."""

    format: Count | None = None
    """The version of the spec format: 2. It tells a later prototab how to read the file."""
    unset: Choice[Literal["null", "default"]] | None = None
    """What an unset field reads as in this file. The default is the project's, or else `null`."""
    tool: Name | None = None
    formerly: Many[Name] = []
    """Earlier names, which keep working."""
    doc: Words | None = None
    input: Code | None = None
    """The message, called `msg`; `list[Message]` for a stream of them."""
    inside: Many[Name] = []
    """Fields of other messages that hold the input."""
    reader: Name | None = None
    """The helper that parses the input's bytes."""
    framing: Choice[Framing] | None = None
    """How the records of a stream are set apart, if that is not to be told from its content."""
    files: Many[Name] = []
    """Patterns of the file names that imply this tool."""
    marks: Many[Words] = []
    """Paths of fields that all files for this tool have, by which `prototab convert` knows them."""
    growing: Flag = False
    """Whether its files are read while they are written, so that the last record may be cut short."""
    by_folder: Flag = False
    """Whether the files of one folder belong together, so that the column `source` names the folder."""
    params: dict[Name, Param] = {}
    examples: dict[Name, Example] = {}
    let: dict[Name, Value] = {}
    tables: dict[Name, Table] = {}
    trace: Trace | None = None
    json_form: Choice[Literal["list", "table", "trace"]] | None = Field(None, alias="json")
    """What `to_json` gives."""
    layouts: dict[Name, Layout] = {}
    functions: dict[Name, Function] = {}
    meta: dict[Name, Annotated[object, PlainValidator(_plain_data), WithJsonSchema({})]] = {}
    """Free-form data for the project's own templates."""
