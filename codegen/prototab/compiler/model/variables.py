"""Which variables checked code takes from around it."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.trees import children

_Clause = TypeVar("_Clause", bound=e.Clause)


def free_variables(*roots: object) -> dict[e.Variable, t.Type]:
    """In order of use, each with a type that is nullable only if some use expects null."""
    found: dict[e.Variable, t.Type] = {}
    for ref in _free_refs(roots, frozenset()):
        nullable = ref.type.nullable or found.get(ref.variable, ref.type).nullable
        found[ref.variable] = t.optional(t.required(ref.variable.type), nullable)
    return found


def _free_refs(root: object, bound: frozenset[e.Variable]) -> Iterator[e.Ref]:
    """A clause binds its variables for the siblings that follow it."""
    for node in children(root):
        if isinstance(node, e.Ref):
            if node.variable not in bound:
                yield node
            continue
        yield from _free_refs(node, bound)
        if isinstance(node, e.For):
            bound = bound.union(e.variables_in(node.target))
        elif isinstance(node, e.Binding):
            bound |= {node.variable}


def needed(clauses: Sequence[_Clause], *uses: object) -> tuple[_Clause, ...]:
    """The clauses without the named values that neither they nor `uses` need."""
    live, kept = set(free_variables(*uses)), []
    for clause in reversed(clauses):
        if not isinstance(clause, e.Binding) or clause.variable in live:
            kept.append(clause)
            live.update(free_variables(clause))
    return tuple(reversed(kept))
