"""Which variables code binds and uses."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TypeVar

from prototab.model import code as c
from prototab.model import types as t

_Clause = TypeVar("_Clause", bound=c.Clause)


def variables_in(target: c.Target) -> Iterator[c.Variable]:
    return (node for node in c.walk(target) if isinstance(node, c.Variable))


def bound_variables(*nodes: object) -> set[c.Variable]:
    bound: set[c.Variable] = set()
    for node in c.walk(nodes):
        match node:
            case c.For(target):
                bound.update(variables_in(target))
            case c.Binding(variable) | c.Assign(_, variable):
                bound.add(variable)
    return bound


def free_variables(*nodes: object) -> dict[c.Variable, t.Type]:
    """What the code takes from around it, in order of use, with the type that it expects."""
    bound = bound_variables(*nodes)
    used: dict[c.Variable, t.Type] = {}
    for node in c.walk(nodes):
        if isinstance(node, c.Ref) and (variable := node.variable) not in bound:
            nullable = node.type.nullable or used.get(variable, node.type).nullable
            used[variable] = t.optional(t.required(variable.type), nullable)
    return used


def identity(invariant: c.Invariant) -> Hashable:
    """Equal for invariants that have the same value."""
    return invariant.source, *free_variables(invariant)


def used_variables(*nodes: object) -> set[c.Variable]:
    return {node.variable for node in c.walk(nodes) if isinstance(node, c.Ref)}


def needed(clauses: Sequence[_Clause], *uses: object) -> tuple[_Clause, ...]:
    """The clauses without the named values that neither they nor `uses` need."""
    live = used_variables(*uses)
    kept = []
    for clause in reversed(clauses):
        if not isinstance(clause, c.Binding) or clause.variable in live:
            kept.append(clause)
            live |= used_variables(clause)
    return tuple(reversed(kept))
