"""JSON cells."""

from prototab.compiler.backends.native.operations.registry import lacks, translates
from prototab.compiler.backends.native.scope import Scope
from prototab.compiler.backends.native.terms import Term
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import cells


@translates(cells.json_text)
def _json(scope: Scope, node: e.Apply, value: e.Expression, *hex_fields: e.Expression) -> Term:
    if any(isinstance(part, t.RecordType) for part in cells.inner_types(value.type)):
        raise lacks(node, value)
    names = scope.constant("hex_fields", ("list", *map(scope.term, hex_fields)))
    return ("json", scope.term(value), names)
