"""Turns checked expressions into the Python that computes them, with null spelt out as guards."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from prototab.emit.python import build
from prototab.emit.python import syntax as py
from prototab.emit.python.lowering import (
    aggregates,
    calls,
    comparisons,
    containers,
    logic,
    messages,
    numbers,
    text,
    times,
)
from prototab.emit.python.lowering.registry import LOWERINGS
from prototab.model import expressions as e
from prototab.model import types as t
from prototab.model.tools import Table
from prototab.model.trees import with_children

__all__ = ["LOWERINGS", "lower", "lower_clauses", "lower_condition"]

_REGISTERED = (aggregates, comparisons, numbers, text, times)
"""Importing each of these fills LOWERINGS."""


def lower(node: e.Expression) -> py.Expression:
    match node:
        case e.Constant(type_, value):
            return py.Constant(type_, value)
        case e.TypeName(type_):
            return py.Expression(type_)
        case e.Ref(type_, variable):
            return py.Ref(type_, variable)
        case e.Read(_, message):
            return build.passing_null(lambda plain: messages.read(node, plain), lower(message))
        case e.Apply():
            return _apply(node)
        case e.Call(_, function, arguments):
            return calls.call(function, list(map(lower, arguments)))
        case e.Comprehension(type_, clauses, element, key):
            return py.Comprehension(
                type_, lower(element), lower_clauses(clauses), key and lower(key)
            )
    raise TypeError(f"no way to lower {node}")


def lower_condition(node: e.Expression) -> py.Expression:
    """Code that is only good for its truth."""
    return logic.condition(lower(node))


def lower_clauses(clauses: Iterable[e.Clause]) -> tuple[py.Clause, ...]:
    return tuple(map(_clause, clauses))


def _clause(clause: e.Clause) -> py.Clause:
    match clause:
        case e.For(target, items):
            return py.For(target, containers.loop_items(lower(items)))
        case e.If(condition):
            return py.If(lower_condition(condition))
    return py.Binding(clause.variable, lower(clause.value))


def _apply(node: e.Apply) -> py.Expression:
    operands = list(map(lower, node.operands))
    count = node.operation.passing(len(operands))
    result = t.optional(t.required(node.type), node.partial)
    lowering = LOWERINGS[node.operation]
    return build.passing_null(
        lambda *plain: lowering(result, *plain, *operands[count:]), *operands[:count]
    )


def lowered(root: Any) -> Any:
    """A tool or a part of one, with its expressions and clauses lowered."""

    def change(node: Any) -> Any:
        if isinstance(node, e.Expression):
            return lower(node)
        if isinstance(node, e.Clause):
            return _clause(node)
        made = with_children(node, change)
        if isinstance(node, Table) and node.when:
            return replace(made, when=lower_condition(node.when))
        return made

    return with_children((root,), change)[0]
