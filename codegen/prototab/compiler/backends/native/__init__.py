"""Plans for the native engine, for the tables that allow one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from prototab.compiler.backends.native.direct import direct_cells
from prototab.compiler.backends.native.occurrences import guard
from prototab.compiler.backends.native.terms import Name, Term, Unsupported, literal, text_of
from prototab.compiler.backends.native.totals import with_totals_as_params
from prototab.compiler.backends.native.traces import item_of, metadata_of
from prototab.compiler.backends.native.translator import Translator, require_plain_columns
from prototab.compiler.backends.templates import render
from prototab.compiler.model import expressions as e
from prototab.compiler.model.tools import Column, Input, Table, TableGroup, Tool, TraceSection
from prototab.compiler.model.variables import free_variables, needed
from prototab.compiler.plan.costs import may_fail
from prototab.runtime.engine.trace import METADATA, section_name

VERSION = 7
_Part = TypeVar("_Part")


@dataclass(frozen=True)
class Plan:
    text: str
    piecewise: str | None = None
    """If it can run on parts of a stream: the field that it loops over, or "" for the records."""


def plans_of(tool: Tool) -> tuple[dict[str, Plan], dict[str, str]]:
    """For the rows of a planned tool's tables and for its trace; and why the others stay in Python."""
    found = {table.name: plan_of(tool, table) for table in tool.tables} | trace_plans(tool)
    plans = {name: plan for name, plan in found.items() if isinstance(plan, Plan)}
    return plans, {name: reason for name, reason in found.items() if isinstance(reason, str)}


def emit_plans(support: str, tool: Tool, plans: dict[str, Plan], reasons: dict[str, str]) -> str:
    set_ups = []
    for place, entry in enumerate(tool.entries):
        set_up, totals = _set_up(tool, entry, f"set-up.{place}")
        set_ups.append((entry.name, set_up))
        plans = plans | totals
    placeholders = [table.name for table in tool.tables if table.placeholder and table.conditional]
    parts = {"plans": plans, "set_ups": set_ups, "placeholders": placeholders, "reasons": reasons}
    return render("plans.py.jinja", support=support, tool=tool, **parts)


def plan_of(tool: Tool, table: Table) -> Plan | str:
    """The plan, or else what keeps the table in Python, as the words that follow "it"."""
    return _attempted(_plan, tool, table)


def trace_plans(tool: Tool) -> dict[str, Plan | str]:
    """As `plan_of`, for each outermost section; and what those need, if any has a plan."""
    if not (tool.trace and tool.input):
        return {}
    apart, trace = tool, tool.trace
    totals: dict[str, e.Expression] = {}
    if tool.input.many and trace.passes:
        apart, trace, totals = with_totals_as_params(tool, trace, "trace")
    found: dict[str, Plan | str] = {}
    for place, section in enumerate(trace.sections):
        found[section_name(place)] = _attempted(_plan_of_one_cell, apart, section)
    if any(isinstance(plan, Plan) for plan in found.values()):
        for name, value in {METADATA: metadata_of(tool.trace), **totals}.items():
            found[name] = _attempted(_plan_of_one_cell, tool, value)
    return found


def _attempted(make: Callable[[Tool, _Part], Plan], tool: Tool, part: _Part) -> Plan | str:
    try:
        return make(tool, part)
    except Unsupported as reason:
        return str(reason)
    except RecursionError:
        return "is nested too deeply"


def _plan(tool: Tool, table: Table) -> Plan:
    assert tool.input
    if not any(entry is table for entry in tool.entries):
        raise Unsupported("repeats with `each`")
    if not table.columns:
        raise Unsupported("has no columns")
    require_plain_columns(table)
    translator = Translator(tool, (*tool.bindings, *table.head, *table.body_head))
    loop: list[Term]
    cells: list[Term] = []
    if table.shared_as:
        loop = [("for", "_", row := translator.name("row"), translator.term(table.shared_as))]
        cells += [("at", row, str(at)) for at in range(len(table.columns))]
    else:
        loop = guard(translator, table.loop)
        loop += translator.clauses(table.loop, is_resumed=True)
        cells += [_cell(translator, column) for column in table.columns]
    direct = direct_cells(translator, tool.input, table)
    plan = ("plan", str(VERSION), *translator.prelude(), *loop, *cells)
    piecewise = _piecewise(plan, loop, translator.input, tool.input)
    return Plan(text_of((*plan, *direct)), piecewise)


def _cell(translator: Translator, column: Column) -> Term:
    try:
        return translator.term(column.value)
    except Unsupported as reason:
        raise Unsupported(f"{reason}, in the column `{column.id}`") from None


def _plan_of_one_cell(tool: Tool, part: TraceSection | e.Expression) -> Plan:
    assert tool.input
    translator, loop = Translator(tool, tool.bindings), []
    if isinstance(part, TraceSection):
        loop = translator.clauses(part.loop, is_resumed=True)
    cell = item_of(translator, part) if isinstance(part, TraceSection) else translator.term(part)
    plan = ("plan", str(VERSION), *translator.prelude(), *loop, cell)
    piecewise = _piecewise(plan, loop, translator.input, tool.input)
    return Plan(text_of(plan), piecewise)


def _uses(term: Term, name: Name) -> int:
    return sum(_uses(part, name) for part in term) if isinstance(term, tuple) else term is name


def _piecewise(plan: Term, loop: list[Term], name: Name, input_: Input) -> str | None:
    """The outermost loop must be over the input, and nothing else may read that."""
    names = {str(field.number): field.name for field in input_.message.descriptor.fields}
    for clause in loop if _uses(plan, name) == 1 else ():
        match clause:
            case ("for", _, _, source, *_):
                return "" if source is name else None
            case ("scan", _, _, source, str(number), *_):
                return names.get(number) if source is name else None
    return None


def _set_up(
    tool: Tool, table: Table | TableGroup, name: str
) -> tuple[Plan | bool, dict[str, Plan]]:
    """A row of the columns' `when`, the series' headings, the properties and the limit, as pairs.

    True if there is nothing to compute, and False if only Python can. Of a stream, the plan takes
    nothing but totals, whose plans come with it.
    """
    assert tool.input
    if isinstance(table, TableGroup):
        return False, {}
    cells = (
        tuple((column.id, column.when) for column in table.columns if column.when),
        tuple((column.id, column.series) for column in table.columns if column.series),
        tuple((p.name, p.value) for p in sorted(table.properties, key=lambda p: not p.in_body)),
        (("limit", table.limit),) if isinstance(table.limit, e.Expression) else (),
    )
    head = (*tool.bindings, *table.head, *table.body_head)
    # What can fail before any row must fail on the same data as without the engine.
    failing = [
        e.ref(clause.variable)
        for clause in head
        if isinstance(clause, e.Binding) and not clause.variable.lazy
        if may_fail(clause) or any(variable.lazy for variable in free_variables(clause))
    ]
    if not ((head := tuple(needed(head, cells, failing))) or any(cells)):
        return True, {}
    totals: dict[str, e.Expression] = {}
    apart = replace(tool, bindings=())
    if tool.input.many:
        apart, (head, cells), totals = with_totals_as_params(apart, (head, cells), name)
    translator = Translator(apart, ())
    try:
        plans = {total: _plan_of_one_cell(tool, value) for total, value in totals.items()}
        clauses = translator.clauses(head)
        row: list[Term] = [
            ("list", *(("tuple", literal(key), translator.term(value)) for key, value in pairs))
            for pairs in cells
        ]
        plan = ("plan", str(VERSION), *translator.prelude(), *clauses, *row)
        if tool.input.many and _uses(plan, translator.input):
            return False, {}
        return Plan(text_of(plan)), plans
    except (Unsupported, RecursionError):
        return False, {}
