"""Which variables code binds and uses."""

from collections.abc import Sequence
from typing import TypeVar

from prototab.emit.python import syntax as py
from prototab.model import types as t
from prototab.model.expressions import variables_in as variables_in
from prototab.model.trees import walk

_Clause = TypeVar("_Clause", bound=py.Clause)


def bound_variables(*nodes: object) -> set[py.Variable]:
    bound: set[py.Variable] = set()
    for node in walk(nodes):
        match node:
            case py.For(target):
                bound.update(variables_in(target))
            case py.Binding(variable) | py.Assign(_, variable):
                bound.add(variable)
    return bound


def free_variables(*nodes: object) -> dict[py.Variable, t.Type]:
    """What the code takes from around it, in order of use, with the type that it expects."""
    bound = bound_variables(*nodes)
    used: dict[py.Variable, t.Type] = {}
    for node in walk(nodes):
        if isinstance(node, py.Ref) and (variable := node.variable) not in bound:
            nullable = node.type.nullable or used.get(variable, node.type).nullable
            used[variable] = t.optional(t.required(variable.type), nullable)
    return used


def used_variables(*nodes: object) -> set[py.Variable]:
    return {node.variable for node in walk(nodes) if isinstance(node, py.Ref)}


def needed(clauses: Sequence[_Clause], *uses: object) -> tuple[_Clause, ...]:
    """The clauses without the named values that neither they nor `uses` need."""
    live = used_variables(*uses)
    kept = []
    for clause in reversed(clauses):
        if not isinstance(clause, py.Binding) or clause.variable in live:
            kept.append(clause)
            live |= used_variables(clause)
    return tuple(reversed(kept))
