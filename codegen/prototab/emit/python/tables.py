"""Writes the pieces of one table: its row class, its shape and its function."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

from prototab.emit.escape import literal
from prototab.emit.python import syntax as py
from prototab.emit.python import wrapping as w
from prototab.emit.python.expressions import ExpressionWriter
from prototab.emit.python.names import ModuleNames
from prototab.emit.python.reuse import reuse_reads
from prototab.emit.python.statements import Body
from prototab.emit.python.variables import free_variables, needed
from prototab.model import types as t
from prototab.model.tools import Chart, Column, Table

_TUPLE_METHODS = ("count", "index")
_NONE = py.Constant(t.NULL, None)


@dataclass(frozen=True)
class Field:
    declaration: str
    doc: str


@dataclass(frozen=True)
class TableCode:
    table: Table
    row_doc: str
    fields: list[Field]
    shape_name: str
    shape: str
    function_name: str
    parameters: tuple[py.Variable, ...]
    head: str
    prelude: str
    records: str
    fill: str
    result: str


def write_table(writer: ExpressionWriter, table: Table) -> TableCode:
    module = writer.module
    shape_name, function_name = module.private(table.name.upper()), module.private(table.name)
    flags, columns = _with_flags(table.columns)
    loop = needed(table.loop, columns)
    uses = (table.when, loop, columns, table.properties)
    bindings = needed((*table.bindings, *flags), uses)
    parameters = free_variables(bindings, uses)
    result_type = module.runtime("source.Slot" if table.when else "source.Source")
    head = writer.signature(function_name, parameters, result_type)

    body = Body(writer)
    first = needed(bindings, table.when)
    body.bind(*first)
    if table.when:
        with body.under([py.If(py.negate(table.when))]):
            body.add(
                f"return {module.runtime('source.PLACEHOLDER') if table.placeholder else None}"
            )
    body.bind(*(binding for binding in bindings if binding not in first))
    prelude = body.take()
    loop, cells = reuse_reads(loop, columns)
    records = _records(body.inner(), loop, cells)
    # Sorting and limits need the records, and a series has no fixed cells.
    direct = not (table.order_by or table.limit is not None or any(col.series for col in columns))
    fill = _fill(body.inner(), loop, cells) if direct and loop else ""
    functions: list[w.Doc] = [shape_name, "records", *(["fill"] if fill else [])]
    arguments = [*functions, *_source_keywords(writer, table, columns)]
    body.add(f"return {module.runtime('source.Source')}", w.listed("(", arguments, ")"))
    return TableCode(
        table=table,
        row_doc=table.doc or f"A row of `{table.name}`.",
        fields=[_field(module, column, table) for column in table.columns],
        shape_name=shape_name,
        shape=w.wrap([f"{shape_name} = ", _shape(module, table)]),
        function_name=function_name,
        parameters=tuple(parameters),
        head=head,
        prelude=prelude,
        records=records,
        fill=fill,
        result=body.take(),
    )


def _with_flags(columns: tuple[Column, ...]) -> tuple[list[py.Binding], tuple[Column, ...]]:
    """Gives each distinct `when` a variable, so that it is computed once."""
    flags: dict[py.Expression, py.Binding] = {}
    changed = []
    for column in columns:
        if column.when and not isinstance(column.when, py.Ref):
            flag = py.Binding(py.Variable(f"show_{column.attribute}", t.BOOL), column.when)
            variable = flags.setdefault(column.when, flag).variable
            column = replace(column, when=py.Ref(t.BOOL, variable))
        changed.append(column)
    return list(flags.values()), tuple(changed)


def _for_each(column: Column, element: py.Expression, lazy: bool = False) -> py.Expression:
    assert column.series
    return py.Comprehension(t.ListType(element.type), element, column.series.loop, lazy=lazy)


def _record_value(column: Column) -> py.Expression:
    value = column.value
    if column.series:
        as_tuple = py.Global(t.NEVER, "builtins", "tuple")
        value = py.Call(t.NEVER, as_tuple, (_for_each(column, value, lazy=True),))
    return py.Conditional(value.type, column.when, value, _NONE) if column.when else value


def _records(body: Body, loop: tuple[py.Clause, ...], columns: tuple[Column, ...]) -> str:
    texts = (column.formatted for column in columns if column.formatted)
    record = py.TupleOf(t.NEVER, (*map(_record_value, columns), *texts))
    with body.under(loop, record):
        body.say("yield ", record)
    return body.take()


def _fill(body: Body, loop: tuple[py.Clause, ...], columns: tuple[Column, ...]) -> str:
    declare = body.writer.names.declare
    cells = [declare(py.Variable(f"{col.attribute.rstrip('_')}_cell", t.NEVER)) for col in columns]
    unpacked = w.joined([",", w.Break(" ")], cells)
    if len(cells) == 1:
        body.add(f"({cells[0]},) = cells")
    else:
        body.add(w.bracketed_if_broken([unpacked, w.IfBroken(",")]), " = cells")
    with body.under(loop, [(column.value, column.formatted) for column in columns]):
        for cell, column in zip(cells, columns, strict=True):
            value = column.value
            if column.kind == "datetime":
                value = py.Call(t.STR, py.Global(t.NEVER, "runtime", "gviz.gviz_date"), (value,))
            body.say(f'{cell}["v"] = ', value)
            if column.formatted:
                body.say(f'{cell}["f"] = ', column.formatted)
        body.add("yield")
    return body.take()


def _source_keywords(
    writer: ExpressionWriter, table: Table, columns: tuple[Column, ...]
) -> Iterator[w.Doc]:
    series = [
        (col.id, _for_each(col, py.TupleOf(t.NEVER, (col.series.id, col.series.label))))
        for col in columns
        if col.series
    ]
    for keyword, entries in (
        ("shown", [(column.id, column.when) for column in columns if column.when]),
        ("series", series),
        ("properties", [(item.name, item.value) for item in table.properties]),
    ):
        if entries:
            pairs = tuple((py.Constant(t.STR, name), value) for name, value in entries)
            yield [f"{keyword}=", writer.write(py.DictOf(t.NEVER, pairs))]


def _field(module: ModuleNames, column: Column, table: Table) -> Field:
    attributes = {other.attribute for other in table.columns}

    def spelt(name: str) -> str:
        if name in attributes:
            return module.unshadowed(name)
        return module.standard(name) if name == "datetime" else name

    annotation = spelt("int" if column.kind == "uint" else column.kind)
    nullable = column.value.type.nullable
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
    return _construct(module.runtime("shape.Chart"), [literal(values.pop("kind"))], **values)


def _shape(module: ModuleNames, table: Table) -> w.Doc:
    columns = [
        _construct(
            module.runtime("shape.Column"),
            [literal(column.id), literal(column.label), literal(column.kind)],
            nullable=column.value.type.nullable,
            role=column.role,
            formatted=bool(column.formatted),
            series=bool(column.series),
            html=column.html,
        )
        for column in table.columns
    ]
    order_by = [
        _construct(
            module.runtime("shape.SortKey"), [literal(key.column)], descending=key.descending
        )
        for key in table.order_by
    ]
    return _construct(
        module.runtime("shape.Shape"),
        [literal(table.name), table.row_class, w.listed("[", columns, "]", line_each=True)],
        doc=table.doc,
        order_by=order_by,
        limit=table.limit,
        charts=[_chart(module, chart) for chart in table.charts],
        unpacks=table.unpacks,
    )
