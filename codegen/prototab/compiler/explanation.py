"""What `prototab explain` prints: each table's plan, and which back end runs it."""

from collections.abc import Iterable, Iterator

from prototab.compiler.backends.escape import comment, literal
from prototab.compiler.backends.native import Plan, plan_of, trace_plans
from prototab.compiler.model.tools import Param, Rows, TableGroup, Tool, Trace
from prototab.compiler.model.trees import walk
from prototab.compiler.plan import plan_tool
from prototab.compiler.plan.explaining import explain_rescans, explain_table


def explanation(tool: Tool, width: int) -> Iterator[str]:
    """A paragraph for each table. A line that is wider is cut."""
    tool = plan_tool(tool)
    if tool.params:
        yield _paragraph(f"{tool.name}: parameters", map(_param, tool.params), width)
    shown = {table.name for table in tool.tables}
    for node in walk(tool.bindings):
        if isinstance(node, Rows) and node.table.name not in shown:
            lines = [*explain_table(tool, node.table, None)][:-1]
            yield _paragraph(f"{tool.name}.{node.table.name} (hidden)", lines, width)
    for entry in tool.entries:
        group = entry if isinstance(entry, TableGroup) else None
        for table in entry.tables if isinstance(entry, TableGroup) else [entry]:
            if table.columns:
                lines = [
                    *explain_table(tool, table, group),
                    ("native", _native(plan_of(tool, table))),
                ]
                yield _paragraph(f"{tool.name}.{table.name}", lines, width)
    if tool.rescans or tool.trace:
        trace = _trace(tool, tool.trace) if tool.trace else []
        yield _paragraph(tool.name, [*trace, *explain_rescans(tool.rescans)], width)


def _param(param: Param) -> tuple[str, str]:
    rules = param.rules
    default = ", required" if rules.required else f" = {literal(rules.default)}"
    return param.name, f"{param.type}{default}{f'; {rules.doc}' if rules.doc else ''}"


def _trace(tool: Tool, trace: Trace) -> Iterator[tuple[str, str]]:
    yield "trace", "is written as it is computed"
    if tool.input and tool.input.many:
        yield "streams", "no: it keeps the records" if trace.passes is None else "yes"
    verdicts = dict.fromkeys(map(_native, trace_plans(tool).values()))
    yield from (("native", text) for text in verdicts if text != "yes" or len(verdicts) == 1)


def _native(plan: Plan | str) -> str:
    return f"no: it {plan}" if isinstance(plan, str) else "yes"


def _paragraph(title: str, lines: Iterable[tuple[str, str]], width: int) -> str:
    written = [f"  {heading:<10} {comment(text)}" for heading, text in lines]
    cut = (line if len(line) <= width else f"{line[: width - 3]}..." for line in written)
    return "\n".join([comment(title), *cut])
