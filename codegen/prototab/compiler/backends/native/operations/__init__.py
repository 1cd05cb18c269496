"""What the engine does for each operation. One that is not here keeps its table in Python."""

from prototab.compiler.backends.native.operations import (
    json,
    lists,
    maps,
    pieces,
    plain,
    summaries,
    text,
    times,
    traces,
)
from prototab.compiler.backends.native.operations.registry import TRANSLATIONS, lacks
from prototab.compiler.backends.native.scope import Scope
from prototab.compiler.backends.native.terms import Term, literal
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.plan.costs import may_fail

__all__ = ["TRANSLATIONS", "translate"]

_REGISTERED = (json, lists, maps, pieces, plain, summaries, text, times, traces)
"""Importing each of these fills TRANSLATIONS."""


def translate(scope: Scope, node: e.Apply) -> Term:
    if isinstance(node.type, t.IntType) and node.type.low == node.type.high:
        if not node.type.nullable and not may_fail(node):
            return literal(node.type.low)
    if node.operation not in TRANSLATIONS:
        raise lacks(node)
    return TRANSLATIONS[node.operation](scope, node, *node.operands)
