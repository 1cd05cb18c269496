"""Writes what is known of a table before any data is read: its row class and its shape."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple, dataclass, fields

from prototab.emit.escape import literal
from prototab.emit.python import wrapping as w
from prototab.emit.python.names import ModuleNames
from prototab.model.tools import Chart, Column, Table

_TUPLE_METHODS = ("count", "index")


@dataclass(frozen=True)
class Field:
    declaration: str
    doc: str


@dataclass(frozen=True)
class ShapeCode:
    row_class: str
    row_doc: str
    fields: list[Field]
    statements: list[str]


def write_shapes(module: ModuleNames, tables: Sequence[Table]) -> Iterator[ShapeCode]:
    """The tables of one layout share their list of columns."""
    columns = [_columns(module, table) for table in tables]
    counts = Counter(map(w.flat, columns))
    shared: dict[str, str] = {}
    for table, listed in zip(tables, columns, strict=True):
        statements = []
        if table.layout and counts[text := w.flat(listed)] > 1:
            if text not in shared:
                shared[text] = module.private(f"{table.layout.name.upper()}_COLUMNS")
                statements.append(w.wrap([f"{shared[text]} = ", listed]))
            listed = shared[text]
        statements.append(w.wrap([f"{module.shape(table.name)} = ", _shape(module, table, listed)]))
        row_fields = [_field(module, column, table) for column in table.columns]
        doc = table.doc or f"A row of `{table.name}`."
        yield ShapeCode(table.row_class, doc, row_fields, statements)


def _field(module: ModuleNames, column: Column, table: Table) -> Field:
    attributes = {other.attribute for other in table.columns}

    def spelt(name: str) -> str:
        if name in attributes:
            return module.unshadowed(name)
        return module.standard(name) if name == "datetime" else name

    annotation = spelt("int" if column.kind == "uint" else column.kind)
    nullable = column.nullable
    if column.series:
        item = f"{annotation} | None" if nullable else annotation
        annotation = f"{spelt('tuple')}[{item}, ...]"
    if column.when or (nullable and not column.series):
        annotation += " | None"
    ignore = "  # type: ignore[assignment]" if column.attribute in _TUPLE_METHODS else ""
    return Field(f"{column.attribute}: {annotation}{ignore}", column.doc)


def _construct(class_: str, arguments: list[w.Doc], **keywords: object) -> w.Doc:
    """Leaves out the keywords that have their defaults."""
    written = list(arguments)
    for name, value in keywords.items():
        if value and isinstance(value, list):
            written.append([f"{name}=", w.listed("[", value, "]", line_each=True)])
        elif value or type(value) is int:  # A limit of 0 is no default.
            written.append([f"{name}=", literal(value)])
    return [class_, w.listed("(", written, ")")]


def _chart(module: ModuleNames, chart: Chart) -> w.Doc:
    values = {field.name: getattr(chart, field.name) for field in fields(chart)}
    for key, class_ in ("where", "shape.Match"), ("roofs", "shape.Roof"):
        values[key] = [
            _construct(module.runtime(class_), [literal(part) for part in astuple(item)])
            for item in values[key]
        ]
    return _construct(module.runtime("shape.Chart"), [literal(values.pop("kind"))], **values)


def _columns(module: ModuleNames, table: Table) -> w.Doc:
    columns = [
        _construct(
            module.runtime("shape.Column"),
            [literal(column.id), literal(column.label), literal(column.kind)],
            nullable=column.nullable,
            role=column.role,
            formatted=bool(column.formatted),
            series=bool(column.series),
            html=column.html,
            unit=column.unit,
        )
        for column in table.columns
    ]
    return w.listed("[", columns, "]", line_each=True)


def _shape(module: ModuleNames, table: Table, columns: w.Doc) -> w.Doc:
    order_by = [
        _construct(
            module.runtime("shape.SortKey"), [literal(key.column)], descending=key.descending
        )
        for key in table.order_by
    ]
    arguments: list[w.Doc] = [literal(table.name), table.row_class, columns]
    if table.compare:
        compared = _construct(module.runtime("shape.Compared"), [], **asdict(table.compare))
        arguments.append(["compare=", compared])
    return _construct(
        module.runtime("shape.Shape"),
        arguments,
        doc=table.doc,
        order_by=order_by,
        limit=table.limit,
        charts=[_chart(module, chart) for chart in table.charts],
        unpacks=table.unpacks,
        streams=table.streams,
        first=table.first,
        styles=[
            _construct(
                module.runtime("shape.PropertyStyle"),
                [literal(own.name)],
                show=own.show,
                html=own.html,
            )
            for own in table.properties
            if own.show or own.html
        ],
    )
