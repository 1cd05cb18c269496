"""Checks each table's `parent`, once all the tables of the tool are known."""

from collections.abc import Mapping
from dataclasses import replace

from prototab.compiler.check.columns import find_column
from prototab.compiler.model.tools import Column, Table, TableGroup
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.runtime.tables.shape import Parent
from prototab.schemas.diagnostics import Faults, fault, suggest

_Tables = Mapping[str, Table | TableGroup | None]
"""By name; None for one that has a fault, or that the schema gives no column."""


def with_parents(
    faults: Faults, written: Mapping[Scalar, shapes.Table], tables: _Tables, outer: _Tables
) -> dict[str, Table | TableGroup | None]:
    """`tables` are those of the output. Inside an `each`, `outer` are those outside it."""
    linked = dict(tables)
    for name, shape in written.items():
        table = tables.get(name)
        if isinstance(table, TableGroup):
            inner = dict.fromkeys(map(str, shape.tables)) | {own.name: own for own in table.tables}
            found = with_parents(faults, shape.tables, inner, tables).values()
            linked[name] = replace(table, tables=tuple(t for t in found if isinstance(t, Table)))
        elif table and shape.parent:
            with faults.collect():
                parent = _check_parent(table, shape.parent, {**outer, **tables})
                linked[name] = replace(table, parent=parent)
    return linked


def _check_parent(table: Table, written: shapes.Parent, tables: _Tables) -> Parent | None:
    name = written.table
    if name is None:
        raise written.missing(written.position, "`parent` needs a `table`")
    if name not in tables or isinstance(tables[name], TableGroup):
        known = [key for key, other in tables.items() if isinstance(other, Table)]
        raise fault(name.position, f"`{name}` is no table of the output", suggest(name, known))
    if not isinstance(parent := tables[name], Table):
        return None
    if written.to and len(written.to) != len(written.by):
        raise fault(written.to[0].position, "`to` needs a column for each one of `by`")
    if parent is table and not written.to:
        hint = "`by` are the columns that hold a row's parent, and `to` those that they match"
        raise fault(name.position, "a table that is its own parent needs `by` and `to`", hint)
    to = written.to or written.by
    for own, theirs in zip(written.by, to, strict=True):
        types = _column(table, own).type, _column(parent, theirs).type
        if types[0] != types[1]:
            message = f"`{own}` is a {types[0]}, and `{theirs}` of `{name}` is a {types[1]}"
            raise fault(own.position, message)
    return Parent(str(name), tuple(map(str, written.by)), tuple(map(str, to)))


def _column(table: Table, name: Scalar) -> Column:
    columns: dict[str, Column | None] = {column.id: column for column in table.columns}
    if name not in columns:
        message = f"`{table.name}` has no column `{name}`"
        raise fault(name.position, message, suggest(name, columns))
    return find_column(columns, name, name)
