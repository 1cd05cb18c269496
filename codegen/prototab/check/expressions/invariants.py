"""Finds what a loop would compute again and again, such as a total in each row's share of it."""

import ast

from prototab.check.scope import Scope
from prototab.check.syntax import free_names
from prototab.model import code as c
from prototab.model import types as t

_CANDIDATES = ast.Call | ast.ListComp | ast.SetComp | ast.DictComp
_QUICK = ("len", "bool", "containers.item_at", "containers.entry_at", "containers.has_key")
_MAY_RAISE = ("fields.unpack", "fields.unpack_all")
_NAMES = {
    "sum": "total",
    "len": "count",
    "mean": "average",
    "min": "least",
    "max": "greatest",
    "sorted": "in_order",
    "groups": "grouped",
}


def is_worth_moving(scope: Scope, node: ast.expr, value: c.Expression) -> bool:
    """`value` is what `node` lowers to."""
    if not (scope.varying and isinstance(node, _CANDIDATES)):
        return False
    for name in free_names(node):
        found = scope.names.get(name)
        if not isinstance(found, c.Variable) or found in scope.varying:
            return False
        if found.type.nullable and found in scope.not_null:
            return False
    parts = list(c.reachable(value))
    return any(map(_loops, parts)) and not any(map(_may_raise, parts))


def marked(node: ast.expr, value: c.Expression) -> c.Invariant:
    called = node.func.id if isinstance(node, ast.Call) and type(node.func) is ast.Name else ""
    return c.Invariant(value.type, _NAMES.get(called, called or "constant"), ast.dump(node), value)


def _loops(node: object) -> bool:
    match node:
        case c.Call(_, c.Global(_, _, name), _) if name in _QUICK:
            return False
        case c.Call(_, c.Global() | c.Attribute(), arguments):
            return any(isinstance(given.type, t.ListType | t.MapType) for given in arguments)
    return isinstance(node, c.Comprehension)


def _may_raise(node: object) -> bool:
    """Such a call must stay behind the conditions that the spec puts before it."""
    return isinstance(node, c.Global) and (node.home == "helpers" or node.name in _MAY_RAISE)
