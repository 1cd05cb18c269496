"""Finds what changes from row to row only by the key of a look-up, such as a group's total.

Rows that share a key can then share the value, and a large group is not summed for each of them.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.trees import Node, children, rewrite, walk
from prototab.compiler.model.variables import free_variables
from prototab.compiler.operations import coercions, containers, planned
from prototab.compiler.operations.type_rules import is_scalar

_LOOK_UPS = (planned.matches, containers.lookup, containers.lookup_or)


class Dependence(NamedTuple):
    keys: tuple[e.Expression, ...]
    home: int
    """The depth of the innermost loop that changes anything else in it."""


def dependence(
    value: e.Expression,
    depth: int,
    depth_of: Callable[[object], int],
    of_variables: Mapping[e.Variable, Dependence],
) -> Dependence | None:
    """None unless keys are all that the innermost loop, which is at `depth`, changes in it."""
    outer = free_variables(value)
    keys: list[e.Expression] = []
    homes = [0]

    def visit(node: Node) -> bool:
        match node:
            case e.Ref(_, variable) if variable in outer:
                found = of_variables.get(variable, Dependence((), depth_of(node)))
                keys.extend(found.keys)
                homes.append(found.home)
                return found.home < depth
            case e.Apply(_, planned.remembered, [_, _, inner]):
                return visit(inner)
            case e.Apply(t.ListType(), operation, [entries, key, *rest]) if operation in _LOOK_UPS:
                if _is_plain(key) and free_variables(key).keys() <= outer.keys():
                    if depth_of(key) == depth:
                        keys.append(key)
                        return all(map(visit, [entries, *rest]))
        return all(map(visit, children(node)))

    return Dependence(tuple(dict.fromkeys(keys)), max(homes)) if visit(value) and keys else None


def _is_plain(key: e.Expression) -> bool:
    """Whether it is cheap, and safe to compute ahead of any condition around it."""

    def is_plain(node: Node) -> bool:
        match node:
            case e.Ref(type_, variable):
                return type_.nullable == variable.type.nullable
            case e.Apply(_, operation, [first, *rest]):
                by_constants = all(isinstance(each, e.Constant | e.TypeName) for each in rest)
                is_cheap = operation.cost is e.Cost.CONSTANT or is_scalar(first.type)
                is_safe = by_constants or operation is coercions.tuple_of
                return is_cheap and is_safe and not operation.fails
        return not isinstance(node, e.Call | e.Comprehension)

    return all(map(is_plain, walk(key)))


def remembered(memory: e.Variable, found: Dependence, value: e.Expression) -> e.Expression:
    key = found.keys[0] if len(found.keys) == 1 else coercions.tuple_of(*found.keys)

    def without_its_own(node: Any) -> Any:
        same_key = isinstance(node, e.Apply) and node.operands[1:2] == (key,)
        return forgotten(node) if same_key else node

    return planned.remembered(e.ref(memory), key, rewrite(value, without_its_own))


def forgotten(value: e.Expression) -> e.Expression:
    """For a list whose items are passed over anyway."""
    match value:
        case e.Apply(_, planned.remembered, [_, _, inner]):
            return inner
    return value
