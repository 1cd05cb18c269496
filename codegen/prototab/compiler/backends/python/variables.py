"""Which variables Python code uses."""

from collections.abc import Sequence

from prototab.compiler.backends.python import syntax as py
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import variables_in
from prototab.compiler.model.trees import walk


def free_variables(*nodes: object) -> dict[py.Variable, t.Type]:
    """What the code takes from around it, in order of use, with the type that it expects."""
    bound: set[py.Variable] = set()
    for node in walk(nodes):
        match node:
            case py.For(target):
                bound.update(variables_in(target))
            case py.Binding(variable) | py.Assign(_, variable):
                bound.add(variable)
    used: dict[py.Variable, t.Type] = {}
    for node in walk(nodes):
        if isinstance(node, py.Ref) and (variable := node.variable) not in bound:
            nullable = node.type.nullable or used.get(variable, node.type).nullable
            used[variable] = t.optional(t.required(variable.type), nullable)
    return used


def used_variables(*nodes: object) -> set[py.Variable]:
    return {node.variable for node in walk(nodes) if isinstance(node, py.Ref)}


def needed(clauses: Sequence[py.Clause], *uses: object) -> list[py.Clause]:
    """Without the values that lowering has left unused, as when only a guard of one is tested."""
    live, kept = used_variables(*uses), []
    for clause in reversed(clauses):
        if not isinstance(clause, py.Binding) or clause.variable in live:
            kept.append(clause)
            live |= used_variables(clause)
    return kept[::-1]
