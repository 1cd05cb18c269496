"""Writes what is known of a table before any data is read: its row class and its shape."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from prototab.compiler.backends.escape import literal
from prototab.compiler.backends.python import wrapping as w
from prototab.compiler.backends.python.names import ModuleNames
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Column, Table
from prototab.compiler.operations.cells import kind_of
from prototab.runtime.tables import shape

_TUPLE_METHODS = ("count", "index")
_PYTHON_TYPES: dict[str, str] = {
    "duration": "timedelta",
    "int64": "int",
    "uint64": "int",
    "float32": "float",
}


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
        return module.standard(name) if name in ("date", "datetime", "timedelta") else name

    def annotation(type_: t.Type) -> str:
        match type_:
            case t.ListType(item):
                written = f"{spelt('list')}[{annotation(item)}]"
            case t.MapType(key, value):
                written = f"{spelt('dict')}[{annotation(key)}, {annotation(value)}]"
            case t.TupleType(items):
                written = f"{spelt('tuple')}[{', '.join(map(annotation, items)) or '()'}]"
            case t.MessageType() | t.NeverType():
                return module.annotation(type_)
            case _:
                written = spelt(_PYTHON_TYPES.get(kind := kind_of(type_), kind))
        return f"{written} | None" if type_.nullable else written

    holds = t.MapType(t.STR, t.NEVER) if column.spread else column.holds
    written = annotation(t.optional(holds, bool(column.when and not column.series)))
    if column.series:
        written = f"{spelt('tuple')}[{written}, ...]{' | None' if column.when else ''}"
    ignore = "  # type: ignore[assignment]" if column.attribute in _TUPLE_METHODS else ""
    label = f"{column.label}." if column.label != column.id and column.label.strip() else ""
    return Field(f"{column.attribute}: {written}{ignore}", column.doc or column.comment or label)


def _cell_type(module: ModuleNames, type_: t.Type) -> str:
    match type_:
        case t.ListType(item):
            return f"{module.runtime('tables.shape.ListOf')}({_cell_type(module, item)})"
        case t.MapType(key, value):
            inside = f"{_cell_type(module, key)}, {_cell_type(module, value)}"
            return f"{module.runtime('tables.shape.MapOf')}({inside})"
        case t.TupleType(items):
            inside = "".join(f"{_cell_type(module, item)}, " for item in items)
            inside = inside.removesuffix(", " if len(items) > 1 else " ")
            return f"{module.runtime('tables.shape.TupleOf')}(({inside}))"
        case t.MessageType():
            return module.message_class(type_)
    return literal(kind_of(type_))


def _construct(module: ModuleNames, class_: str, arguments: list[w.Doc], **keywords: Any) -> w.Doc:
    """A call of that class of `tables.shape`, without the keywords that have their defaults."""
    written, defaults = list(arguments), getattr(shape, class_)._field_defaults
    for name, value in keywords.items():
        if name not in defaults or value != defaults[name]:
            written.append([f"{name}=", _value(module, value)])
    return [module.runtime(f"tables.shape.{class_}"), w.listed("(", written, ")")]


def _value(module: ModuleNames, value: Any) -> w.Doc:
    """A constant, a named tuple of `tables.shape`, or a tuple of those."""
    if hasattr(value, "_fields"):
        keywords = value._asdict()
        name = [literal(keywords.pop(value._fields[0]))] if isinstance(value[0], str) else []
        return _construct(module, type(value).__name__, [*name], **keywords)
    if isinstance(value, tuple) and any(hasattr(item, "_fields") for item in value):
        return w.listed("[", [_value(module, item) for item in value], "]", line_each=True)
    return literal(value)


def _columns(module: ModuleNames, table: Table) -> w.Doc:
    columns = [
        _construct(
            module,
            "Column",
            [
                *map(literal, (column.id, column.label, column.kind)),
                *(
                    [f"nested={_cell_type(module, column.holds)}"]
                    if column.kind == "nested"
                    else []
                ),
            ],
            nullable=column.nullable,
            role=column.role,
            formatted=bool(column.formatted),
            series=bool(column.series),
            spread=column.spread,
            lossless=column.lossless,
            html=column.html,
            field=column.field,
            unit=column.unit,
            total=column.total,
        )
        for column in table.columns
    ]
    return w.listed("[", columns, "]", line_each=True)


def _shape(module: ModuleNames, table: Table, columns: w.Doc) -> w.Doc:
    styles = (shape.PropertyStyle(own.name, own.show, own.html) for own in table.properties)
    return _construct(
        module,
        "Shape",
        [literal(table.name), table.row_class, columns],
        compare=table.compare,
        parent=table.parent,
        doc=table.doc,
        order_by=table.order_by,
        limit=table.limit if isinstance(table.limit, int) else None,
        charts=table.charts,
        unpacks=table.unpacks,
        per_record=table.per_record,
        streams=table.streams,
        first=table.first,
        of_pairs=table.of_pairs,
        styles=tuple(style for style in styles if style.show or style.html),
    )
