"""A planned table in a few lines."""

from collections.abc import Iterator, Sequence

from prototab.compiler.model import expressions as e
from prototab.compiler.model.tools import Rows, Table, TableGroup, Tool
from prototab.compiler.model.variables import needed
from prototab.compiler.operations import planned
from prototab.compiler.plan.costs import has_costly_part
from prototab.compiler.plan.reads import fields_read
from prototab.compiler.plan.spelling import spell, spell_clause

_Line = tuple[str, str]


def explain_table(tool: Tool, table: Table, group: TableGroup | None) -> Iterator[_Line]:
    """Each line is a heading and its text."""
    around = group.loop if group else ()
    shared = needed(tool.bindings, around, table)
    own = [c for c in shared if not (table.shared_as and _binds(c, table.shared_as.variable))]
    clauses = [*own, *around, *table.head, *table.body_head, *table.loop]
    yield from _clauses(clauses)
    if table.order_by:
        keys = (key.column + " desc" * key.descending for key in table.order_by)
        yield "sort", ", ".join(keys)
    if table.limit is not None:
        yield (
            "limit",
            spell(table.limit) if isinstance(table.limit, e.Expression) else str(table.limit),
        )
    count = len(fields_read((own, around, table)))
    yield "columns", f"{len(table.columns)}, from {count} field{'s' * (count != 1)}"
    yield from explain_rescans(table.rescans)
    yield "streams", "yes" if table.streams else f"no: {_why_it_is_held(table, group)}"


def explain_rescans(rescans: Sequence[str]) -> Iterator[_Line]:
    for values in rescans:
        yield "quadratic", f"a loop passes again and again over {values}"


def _binds(clause: e.Clause, variable: e.Variable) -> bool:
    return isinstance(clause, e.Binding) and clause.variable is variable


def _clauses(clauses: Sequence[e.Clause]) -> Iterator[_Line]:
    item = ""
    for clause in clauses:
        match clause:
            case e.For(target, e.Apply(_, planned.matches, [index, key])):
                item = ", ".join(variable.name for variable in e.variables_in(target))
                yield "look up", f"{item} in {spell(index)}, by {spell(key)}"
            case e.For(target):
                item = ", ".join(variable.name for variable in e.variables_in(target))
                yield "scan", spell_clause(clause)
            case e.If(condition):
                yield "filter", spell(condition)
            case e.Binding(variable, e.Apply(_, planned.memory)):
                yield "once", f"for each key of a look-up: {variable.name}"
            case e.Binding(_, Rows() as rows):
                yield "once", spell(rows)
            case e.Binding(variable, value) if variable.lazy or has_costly_part(value):
                when = f"for each {item}: " if item else ""
                yield "once", f"{when}{variable.name} = {spell(value)}"


def _why_it_is_held(table: Table, group: TableGroup | None) -> str:
    if table.shared_as:
        return "other tables use its rows"
    if table.order_by:
        return "it is sorted"
    if group:
        return f"it is repeated for each item of `{group.name}`"
    return "its rows do not come from one pass over the input"
