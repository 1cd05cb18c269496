"""Checks tables. A layout is checked anew for each table that uses it, with its arguments."""

import ast
import re
from dataclasses import dataclass, replace

from prototab.compiler.check.blocks import check_block, check_loop, lost_names
from prototab.compiler.check.cells import check_condition, check_properties, check_text
from prototab.compiler.check.charts import check_charts, with_new_ids
from prototab.compiler.check.columns import (
    Columns,
    attribute_name,
    check_attributes,
    check_columns,
    check_compare,
    check_order,
)
from prototab.compiler.check.expressions import arguments
from prototab.compiler.check.expressions.checker import Checker
from prototab.compiler.check.library import Definition, Library
from prototab.compiler.check.schema_columns import check_fields
from prototab.compiler.check.scope import Scope
from prototab.compiler.check.syntax import parse_expression
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Layout, Table, TableGroup
from prototab.compiler.model.variables import needed
from prototab.compiler.operations import messages
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.runtime.descriptors import pair_fields
from prototab.runtime.tables.shape import Compared
from prototab.schemas.diagnostics import Faults, UserError, fault, suggest
from prototab.schemas.names import identifier

_SOURCE_KEYS = ("rows", "let", "when", "order_by", "limit", "use", "each", "key")
_GROUP_KEYS = ("each", "key", "tables", "let", "doc")


@dataclass(frozen=True)
class _Checked:
    table: Table
    columns: Columns


def check_entry(
    library: Library, scope: Scope, name: Scalar, shape: shapes.Table
) -> Table | TableGroup | None:
    """None for a table that the schema gives no column."""
    if not shape.written("each", "key", "tables"):
        return _check_table(library, scope, name, shape)
    for key in shape.written(*set(shapes.Table.model_fields).difference(_GROUP_KEYS)):
        scope.faults.add(
            key.position, f"`{key}` cannot stand beside `each`", "move it into a table"
        )
    block = check_block(scope, shape.each, shape.let, lost_names(shape) or not shape.each)
    tables: list[Table] = []
    for inner_name, inner in shape.tables.items():
        with scope.faults.collect():
            if keys := inner.written("each", "key", "tables"):
                hint = "add a `for` to the outer one"
                raise fault(keys[0].position, "`each` does not nest", hint)
            for key in inner.written("hidden"):
                raise fault(key.position, "no table can use one that `each` repeats", "remove it")
            tables += filter(None, [_check_table(library, block.row, inner_name, inner)])
    if not (shape.each and shape.key and shape.tables):
        raise shape.missing(name.position, "tables for each item need `each`, `key` and `tables`")
    item_key = check_text(block.row, shape.key)
    source = shape.source(*_SOURCE_KEYS)
    return TableGroup(str(name), block.bindings + block.loop, item_key, tuple(tables), source)


def check_layout(library: Library, layout: Definition[shapes.Layout]) -> None:
    """Checks it with the types that it declares, whether or not a table uses it."""
    _, scope = layout.arguments()
    with library.entering(layout.name):
        _check_body(library, scope, layout.name, layout.shape)


def _check_table(library: Library, scope: Scope, name: Scalar, shape: shapes.Table) -> Table | None:
    words = re.split(r"_+", identifier(name))
    row_class = "".join(word[:1].upper() + word[1:] for word in words) + "Row"
    if row_class == "Row" or not row_class.isidentifier():
        row_class = f"Table{row_class}"
    table = _check_body(library, scope, name, shape).table
    if shape.fields and not table.columns:
        hint = "`fields` leaves out repeated messages; loop over those in `rows`"
        scope.faults.warn(
            name.position, f"the table `{name}` has no columns, and is left out", hint
        )
        return None
    row_class = f"_{row_class}" if shape.hidden else row_class
    unpacks = any(
        isinstance(node, e.Apply) and node.operation in (messages.unpack, messages.unpack_all)
        for node in e.reachable((table.body_head, table.loop, table.columns))
    )
    return replace(table, row_class=row_class, placeholder=shape.placeholder, unpacks=unpacks)


def _check_body(library: Library, scope: Scope, name: Scalar, shape: shapes.TableBody) -> _Checked:
    faults = scope.faults
    block = check_loop(scope, shape)
    when = None
    with faults.collect():
        when = check_condition(block.once, shape.when)
    head = _head(block.bindings, when)
    properties = check_properties(block.once, shape.properties)
    if shape.written("use"):
        used = _use(library, block.once, shape)
        base, columns = used.table, _renamed(faults, used.columns, shape)
        for key in shape.properties:
            if any(key == other.name for other in base.properties):
                faults.add(key.position, f"duplicate property `{key}`", "the layout has it too")
        base = _with_new_ids(base, dict(zip(used.columns, map(str, columns), strict=False)))
        base = replace(base, head=head + base.head)
        properties = [replace(own, in_body=False) for own in properties]
    else:
        for key in shape.written("rename"):
            faults.add(key.position, "`rename` goes with `use`")
        base = Table(str(name), body_head=head, loop=block.loop)
        columns = check_columns(block, shape.columns)
        if shape.fields:
            shared, columns, message = check_fields(block.row, shape.fields, columns)
            of_pairs = bool(shape.rows and pair_fields(message))
            base = replace(base, loop=base.loop + shared, of_pairs=of_pairs)
        is_gap = isinstance(shape, shapes.Table) and shape.placeholder
        if not (columns or shape.fields) and not (
            is_gap and not shape.written("rows", "properties")
        ):
            raise shape.missing(name.position, f"the table `{name}` has no `columns`")
    check_attributes(faults, columns)
    property_names = [*(own.name for own in base.properties), *shape.properties]
    charts = check_charts(faults, columns, property_names, shape.chart)
    limit = base.limit
    if shape.limit is not None:
        with faults.collect():
            limit = _check_limit(block.once, shape.limit)
    table = replace(
        base,
        name=str(name),
        doc=str(shape.doc or base.doc),
        columns=tuple(filter(None, columns.values())),
        properties=(*base.properties, *properties),
        order_by=check_order(faults, columns, shape.order_by) or base.order_by,
        limit=limit,
        charts=charts if shape.written("chart") else base.charts,
        compare=check_compare(faults, columns, shape.compare) if shape.compare else base.compare,
        first=base.first or shape.show == "first",
        source=shape.source(*_SOURCE_KEYS) + base.source,
    )
    return _Checked(table, columns)


def _check_limit(scope: Scope, written: Scalar) -> int | e.Expression:
    if re.fullmatch(r"[0-9][0-9_]{0,17}", written):
        return int(written.replace("_", ""))
    parsed = parse_expression(written)
    value = Checker(parsed, scope).value(parsed.tree)
    if not isinstance(value.type, t.IntType) or value.type.high < 0:
        raise fault(written.position, f"expected a whole number, found `{written}`")
    return value


def _head(bindings: tuple[e.Binding, ...], when: e.Expression | None) -> tuple[e.Clause, ...]:
    """A table that is dropped computes only what its `when` needs."""
    if when is None:
        return bindings
    first = needed(bindings, when)
    early = {binding.variable for binding in first}
    return (*first, e.If(when), *(late for late in bindings if late.variable not in early))


def _use(library: Library, scope: Scope, shape: shapes.TableBody) -> _Checked:
    for key in shape.written("rows", "columns", "fields"):
        scope.faults.add(key.position, f"`{key}` cannot stand beside `use`", "the layout gives it")
    if shape.use is None:
        raise UserError()
    parsed = parse_expression(shape.use)
    call = ast.Call(parsed.tree, [], []) if isinstance(parsed.tree, ast.Name) else parsed.tree
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
        raise parsed.fault(call, "`use` takes a layout", "write it as `layout(arguments)`")
    checker = Checker(parsed, scope)
    with checker.at(call.func):
        layout = library.layout(call.func.id)
        declared, inner = layout.arguments()
        given = checker.arguments(call)
        if len(declared) != len(layout.shape.args) or inner.incomplete:
            raise UserError()
        values = arguments.bind(layout.name, declared, len(declared), *given)
    bindings = tuple(map(_argument, declared, values))
    inner = inner.with_names({binding.variable.name: binding.variable for binding in bindings})
    with library.entering(layout.name):
        used = _check_body(library, inner, layout.name, layout.shape)
    parameters = tuple(binding.variable for binding in bindings)
    own = Layout(str(layout.name), layout.name.span.path, str(layout.shape.doc or ""), parameters)
    table = replace(used.table, head=bindings + used.table.head, layout=used.table.layout or own)
    return _Checked(table, used.columns)


def _argument(parameter: e.Variable, value: e.Expression) -> e.Binding:
    """The declared type decides the columns' types, but an argument may be null all the same."""
    narrower = isinstance(parameter.type, t.IntType) and isinstance(value.type, t.IntType)
    type_ = value.type if narrower else t.optional(parameter.type, value.type.nullable)
    return e.Binding(e.Variable(parameter.name, type_), value)


def _renamed(faults: Faults, columns: Columns, shape: shapes.TableBody) -> Columns:
    for key in shape.rename:
        if key not in columns:
            faults.add(key.position, f"unknown column `{key}`", suggest(key, columns))
    changes: dict[str, shapes.Rename] = {id_: change for id_, change in shape.rename.items()}
    renamed: Columns = {}
    for id_, column in columns.items():
        change = changes.get(id_)
        new_id = (change and change.id) or id_
        if new_id in renamed and isinstance(new_id, Scalar):
            faults.add(new_id.position, f"duplicate column `{new_id}`", "`rename` repeats an id")
        if column and change:
            label = str(column.label if change.label is None else change.label)
            column = replace(column, id=str(new_id), label=label, attribute=attribute_name(new_id))
        renamed[new_id] = column
    return renamed


def _with_new_ids(table: Table, ids: dict[str, str]) -> Table:
    def new(id_: str) -> str:
        return ids.get(id_, id_)

    return replace(
        table,
        order_by=tuple(key._replace(column=new(key.column)) for key in table.order_by),
        charts=tuple(with_new_ids(chart, new) for chart in table.charts),
        compare=table.compare and Compared(*(tuple(map(new, names)) for names in table.compare)),
    )
