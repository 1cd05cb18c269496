"""Warns of a test for null that can never be true, though its field can be unset."""

import ast
from collections.abc import Mapping

from prototab.compiler.check.scope import Scope
from prototab.compiler.check.syntax import Parsed
from prototab.compiler.model import expressions as e


def warn_if_never_null(scope: Scope, parsed: Parsed, node: ast.AST, value: e.Expression) -> None:
    if value.type.nullable or not (read := _unset_field(value, scope.values)):
        return
    field = read.descriptor
    if field.message_type:
        reads_as, remedy = "an empty message", ""
    elif field.has_default_value:
        reads_as, remedy = "its default", ""
    elif scope.format == 1:
        reads_as = "its enum's first value" if field.enum_type else f"`{field.default_value!r}`"
        remedy = ", or set `format = 2`, in which it is null"
    else:
        return  # A condition has shown that it is set.
    scope.faults.warn(
        parsed.position(node),
        f"this is never null: where `{field.full_name}` is unset, it reads as {reads_as}",
        f"ask `has(...)` whether it is set{remedy}",
    )


def _unset_field(value: e.Expression, lets: Mapping[e.Variable, e.Expression]) -> e.Field | None:
    """A field with presence whose null, if it had one, would make the value null."""
    match value:
        case e.Field(descriptor=field):
            return value if field.has_presence else None
        case e.Ref(_, variable) if variable in lets and not variable.type.nullable:
            return _unset_field(lets[variable], lets)
        case e.Apply() | e.Call():
            found = (_unset_field(operand, lets) for operand in e.passing_operands(value))
            return next((read for read in found if read and not read.descriptor.message_type), None)
    return None
