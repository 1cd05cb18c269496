"""Plans for the native engine, for the tables that allow one."""

from dataclasses import dataclass

from prototab.compiler.backends.native.outline import lists_needed
from prototab.compiler.backends.native.terms import Name, Term, Unsupported, text_of
from prototab.compiler.backends.native.translator import Translator
from prototab.compiler.backends.templates import render
from prototab.compiler.model.tools import Table, Tool

VERSION = 1


@dataclass(frozen=True)
class Plan:
    text: str
    piecewise: bool
    """Whether it can run on one part of a stream after another."""
    json_functions: tuple[tuple[str, tuple[str, ...]], ...]


def emit_plans(support: str, tool: Tool) -> str | None:
    """The module of a planned tool's plans; None if all its tables stay in Python."""
    found = {table.name: plan_of(tool, table) for table in tool.tables}
    plans = {name: plan for name, plan in found.items() if isinstance(plan, Plan)}
    if not plans:
        return None
    return render(
        "plans.py.jinja", support=support, tool=tool, plans=plans, lists_needed=lists_needed(tool)
    )


def plan_of(tool: Tool, table: Table) -> Plan | str:
    """The plan, or else what keeps the table in Python, as the words that follow "it"."""
    try:
        return _plan(tool, table)
    except Unsupported as reason:
        return str(reason)
    except RecursionError:
        return "is nested too deeply"


def _plan(tool: Tool, table: Table) -> Plan:
    assert tool.input
    if not any(entry is table for entry in tool.entries):
        raise Unsupported("repeats with `each`")
    if table.shared_as:
        raise Unsupported("gives its rows to another table")
    if not table.columns:
        raise Unsupported("has no columns")
    for column in table.columns:
        if column.series or column.formatted:
            what = "repeats with `each`" if column.series else "is `formatted`"
            raise Unsupported(f"has the column `{column.id}`, which {what}")
    translator = Translator(tool.input.variable, (*tool.bindings, *table.head, *table.body_head))
    loop = translator.clauses(table.loop, first_position="before")
    cells = []
    for column in table.columns:
        try:
            cells.append(translator.term(column.value))
        except Unsupported as reason:
            raise Unsupported(f"{reason}, in the column `{column.id}`") from None
    plan = ("plan", str(VERSION), *translator.prelude(), *loop, *cells)
    return Plan(
        text_of(plan), _is_piecewise(plan, loop, translator.input), tuple(translator.json_functions)
    )


def _is_piecewise(plan: Term, loop: list[Term], input_: Name) -> bool:
    """Whether the outermost loop is over the input, and nothing else reads that."""

    def uses(term: Term) -> int:
        return sum(map(uses, term)) if isinstance(term, tuple) else term is input_

    for clause in loop:
        match clause:
            case ("for" | "scan", _, _, source, *_):
                return source is input_ and uses(plan) == 1
    return False
