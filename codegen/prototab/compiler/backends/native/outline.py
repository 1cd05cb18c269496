"""Finds what Python must parse of an input whose rows come from the engine."""

from collections.abc import Iterator

from prototab.compiler.backends.native.operations import TRANSLATIONS
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Table, TableGroup, Tool
from prototab.compiler.operations import cells, comparisons
from prototab.compiler.plan.costs import may_fail

_LOOKING_INSIDE = (comparisons.equal, comparisons.in_list, cells.json_text)


def lists_needed(tool: Tool) -> list[str] | None:
    """The repeated messages that decide which tables there are, their columns and properties.

    Gives the fields' full names, or None if any part of the input may matter.
    """
    values: dict[e.Variable, list[e.Expression]] = {}
    pending: list[object] = []
    for part in (*tool.bindings, *(part for entry in tool.entries for part in _set_up(entry))):
        # What can fail before any row must fail on the same data as without the engine.
        if isinstance(part, e.Binding) and (part.variable.lazy or not may_fail(part.value)):
            values.setdefault(part.variable, []).append(part.value)
        else:
            pending.append(part)
    needed = set()
    while pending:
        for node in e.reachable(pending.pop()):
            match node:
                case e.Ref(_, variable) if variable in values:
                    pending.append(values.pop(variable))
                case e.Field(descriptor=field) if field.is_repeated and field.message_type:
                    needed.add(field.full_name)
                case e.Call(_, e.Helper()):
                    return None  # It could tell that the tables are set up twice.
                case e.Apply(_, operation, operands) if _hold_messages(operands):
                    if operation not in TRANSLATIONS or operation in _LOOKING_INSIDE:
                        return None
    return sorted(needed)


def _set_up(entry: Table | TableGroup) -> Iterator[object]:
    if isinstance(entry, TableGroup):
        yield from (*entry.loop, entry.key)
        yield from (part for table in entry.tables for part in _set_up(table))
    else:
        yield from (*entry.head, *entry.body_head, *entry.properties)
        yield from ((column.when, column.series) for column in entry.columns)


def _hold_messages(operands: tuple[e.Expression, ...]) -> bool:
    types = (operand.type for operand in operands if not isinstance(operand, e.TypeName))
    return any(
        isinstance(part, t.MessageType) for whole in types for part in cells.inner_types(whole)
    )
