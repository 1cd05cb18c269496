"""Writes the function of a table, and that of the layout which it uses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from prototab.compiler.backends.escape import docstring
from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python import wrapping as w
from prototab.compiler.backends.python.definitions import unnamed
from prototab.compiler.backends.python.lowering import (
    lower,
    lower_clauses,
    lower_condition,
    parameters_of,
)
from prototab.compiler.backends.python.lowering.containers import iterator
from prototab.compiler.backends.python.statements import Body
from prototab.compiler.backends.templates import render
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Column, Property, Table
from prototab.compiler.model.variables import free_variables
from prototab.compiler.operations import logic, operators, sequences


def write_table(body: Body, table: Table, tables: Sequence[Table], in_parts: bool) -> str:
    """`tables` are all those of the module. With `in_parts`, its loop can take part of a stream."""
    module = body.module
    result = module.runtime("slots.Slot" if table.conditional else "table.AnyTable")
    head = body.signature(module.table(table.name), parameters_of(table), result)
    shape = py.Global(t.NEVER, "here", module.shape(table.name))
    dropped = module.runtime("slots.PLACEHOLDER") if table.placeholder and table.conditional else ""
    if not table.layout:
        return _write_body(body, head, table, shape, [table], dropped, in_parts)
    _write_head(body, table.head, dropped)
    alike = [other for other in tables if other.layout and other.layout.name == table.layout.name]
    source: py.Expression = _call_of_layout(body, table, shape, alike, in_parts)
    may_drop = any(isinstance(clause, e.If) for clause in table.body_head)
    if added := [item for item in table.properties if not item.in_body]:
        variable = py.Variable("table", t.NEVER)
        body.say(f"{body.names.declare(variable)} = ", source)
        source = build.ref(variable)
        with body.under([py.If(source)] if may_drop else []):
            body.say("", build.runtime("slots.add_properties", t.NEVER, source, _properties(added)))
    if may_drop and dropped:
        source = py.Binary(t.NEVER, "or", source, py.Global(t.NEVER, "here", dropped))
    body.say("return ", source)
    return f"{head}\n{body.take()}"


def _call_of_layout(
    caller: Body, table: Table, shape: py.Expression, alike: Sequence[Table], in_parts: bool
) -> py.Call:
    layout = table.layout
    assert layout
    body, module = caller.sibling(), caller.module
    table = replace(table, head=(), properties=tuple(p for p in table.properties if p.in_body))
    used = free_variables(replace(table, shared_as=None))
    parameters = {variable: used[variable] for variable in layout.parameters if variable in used}
    parameters |= used
    result = module.runtime("table.AnyTable") + (" | None" if table.conditional else "")
    own_shape = py.Global(t.NEVER, "here", body.names.declare(py.Variable("shape", t.NEVER)))
    first = f"{own_shape.name}: {module.runtime('tables.shape.Shape')}"
    head = body.signature(unnamed(layout.name), parameters, result, first)
    body.add(docstring(f"The layout `{layout.name}` of {layout.spec}.", 4))
    code = _write_body(body, head, table, own_shape, alike, "", in_parts)
    name = caller.definitions.define(layout.name, code)
    arguments = (py.Ref(type_, variable) for variable, type_ in parameters.items())
    return py.Call(t.NEVER, py.Global(t.NEVER, "here", name), (shape, *arguments))


def _write_head(body: Body, head: Sequence[e.Clause], dropped: str) -> None:
    for clause in lower_clauses(head):
        if isinstance(clause, py.Binding):
            body.bind(clause)
        elif isinstance(clause, py.If):
            with body.under([py.If(py.negate(clause.condition))]):
                body.add(f"return {dropped or None}")


def _write_body(
    body: Body,
    head: str,
    table: Table,
    shape: py.Expression,
    alike: Sequence[Table],
    dropped: str,
    in_parts: bool,
) -> str:
    """`alike` are the tables that share this code, each with its own order and ids."""
    _write_head(body, table.body_head, dropped)
    prelude = body.take()
    records = _records(body.inner(), table, in_parts)
    fill = _fill(body.inner(), table) if any(map(_can_fill, alike)) else ""
    functions = [py.Global(t.NEVER, "here", name) for name in ["records", "fill"][: 1 + bool(fill)]]
    keywords = dict(_source_keywords(table, shape, alike))
    if isinstance(table.limit, e.Expression):
        shape = build.runtime("slots.limited", t.NEVER, shape, lower(table.limit))
    body.say("return ", build.runtime("slots.new_table", t.NEVER, shape, *functions, **keywords))
    parts = {"head": head, "prelude": prelude, "records": records, "fill": fill}
    return render(
        "tools/source.py.jinja", **parts, runtime=body.module.runtime, result=body.take()
    ).rstrip()


def _can_fill(table: Table) -> bool:
    """Sorting and limits need the records, a series has no fixed cells, and some kinds are converted."""
    if (
        table.order_by
        or isinstance(table.limit, int)
        or any(column.series for column in table.columns)
    ):
        return False
    if any(column.kind in ("bytes", "date", "duration", "nested") for column in table.columns):
        return False
    return any(isinstance(clause, e.For) for clause in table.loop)


def _if_shown(column: Column, value: py.Expression) -> py.Expression:
    if column.when is None:
        return value
    return py.Conditional(value.type, lower_condition(column.when), value, build.NONE)


def _record_value(column: Column) -> py.Expression:
    value = lower(column.value)
    return build.builtin("tuple", t.NEVER, iterator(value)) if column.series else value


def over_a_part(body: Body, loop: Sequence[e.Clause]) -> tuple[list[w.Doc], list[e.Clause]]:
    """Parameters for the outermost loop's items and how many came before, and the loop with them."""
    at, first = next((at, c) for at, c in enumerate(loop) if isinstance(c, e.For))
    items, start = first.items, None
    if isinstance(items, e.Apply) and items.operation is sequences.numbered:
        items, start = items.operands
    part, before = e.Variable("part", t.optional(items.type)), e.Variable("before", t.COUNT)
    items = logic.fallback(e.ref(part), items)
    if start:
        counted = (
            e.ref(before) if start == e.OMITTED else operators.binary("+", e.ref(before), start)
        )
        items = sequences.numbered(items, counted)
    parameters: list[w.Doc] = [
        f"{body.names.declare(part)}: {body.module.annotation(part.type)} = None",
        f"{body.names.declare(before)}: int = 0",
    ]
    return parameters, [*loop[:at], replace(first, items=items), *loop[at + 1 :]]


def _records(body: Body, table: Table, in_parts: bool) -> str:
    parameters, loop = over_a_part(body, table.loop) if in_parts else ([], [*table.loop])
    result = f"{body.module.standard('Iterator')}[{body.module.runtime('tables.rows.Record')}]"
    head = w.wrap(["def records", w.listed("(", parameters, ")"), f" -> {result}:"], 4)
    values = [_if_shown(column, _record_value(column)) for column in table.columns]
    texts = [_if_shown(c, lower(c.formatted)) for c in table.columns if c.formatted]
    record = py.TupleOf(t.NEVER, (*values, *texts))
    with body.under(lower_clauses(loop), record):
        body.say("yield ", record)
    return f"{head}\n{body.take()}"


def _fill(body: Body, table: Table) -> str:
    wishes = (f"{column.written_id.rstrip('_')}_cell" for column in table.columns)
    cells = [body.names.declare(py.Variable(wish, t.NEVER)) for wish in wishes]
    if len(cells) == 1:
        body.add(f"({cells[0]},) = cells")
    else:
        unpacked = w.joined([",", w.Break(" ")], cells)
        body.add(w.bracketed_if_broken([unpacked, w.IfBroken(",")]), " = cells")
    parts = list(map(_cell_parts, table.columns))
    shown = [[py.If(lower_condition(c.when))] if c.when else [] for c in table.columns]
    with body.under(lower_clauses(table.loop), [list(part.values()) for part in parts]):
        for cell, part, condition in zip(cells, parts, shown, strict=True):
            with body.under(condition):
                for key, value in part.items():
                    body.say(f'{cell}["{key}"] = ', value)
        body.add("yield")
    return body.take()


def _cell_parts(column: Column) -> dict[str, py.Expression]:
    value = lower(column.value)
    if column.kind == "datetime":
        value = build.runtime("tables.kinds.times.gviz_date", t.STR, value)
    return {"v": value, "f": lower(column.formatted)} if column.formatted else {"v": value}


def _properties(properties: Sequence[Property]) -> py.Expression:
    return py.DictOf(t.NEVER, tuple((build.text(p.name), lower(p.value)) for p in properties))


def _source_keywords(
    table: Table, shape: py.Expression, alike: Sequence[Table]
) -> Iterator[tuple[str, py.Expression]]:
    shown, series = [], []
    for position, column in enumerate(table.columns):
        id_: py.Expression = build.text(column.id)
        if any(other.columns[position].id != column.id for other in alike):
            listed = py.Attribute(t.NEVER, shape, "columns")
            id_ = py.Attribute(t.STR, py.Index(t.NEVER, listed, build.integer(position)), "id")
        if column.when:
            shown.append((id_, lower(column.when)))
        if column.series:
            headings = lower(column.series)
            if column.when:
                nothing = py.ListOf(t.NEVER, ())
                headings = py.Conditional(t.NEVER, lower_condition(column.when), headings, nothing)
            series.append((id_, headings))
    if shown:
        yield "shown", py.DictOf(t.NEVER, tuple(shown))
    if series:
        yield "series", py.DictOf(t.NEVER, tuple(series))
    if table.properties:
        yield "properties", _properties(table.properties)
