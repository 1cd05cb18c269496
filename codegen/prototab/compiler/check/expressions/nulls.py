"""Unset fields that expressions do not see as null: in a test for null, and in a cell."""

import ast
from collections.abc import Mapping
from dataclasses import replace

from prototab.compiler.check.expressions.fields import follows_unset, read_if_set
from prototab.compiler.check.scope import Scope
from prototab.compiler.check.syntax import Parsed
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import cells, coercions, logic


def null_where_unset(scope: Scope, value: e.Expression) -> e.Expression:
    """The value for a cell, which shows an unset message as null, and not as an empty one."""
    if not any(isinstance(inner, t.MessageType) for inner in cells.inner_types(value.type)):
        return value
    match value:
        case e.Field(t.MessageType(), base, field) if not scope.facts.is_set(base, field):
            return read_if_set(scope, base, field)
        case e.Ref(_, variable) if variable in scope.values:
            shown = null_where_unset(scope, named := scope.values[variable])
            return value if shown == named else shown
        case e.Apply(_, logic.choose, [condition, then, otherwise]):
            yes, no = scope.assuming(condition), scope.assuming(condition, holds=False)
            return logic.choose(
                condition, null_where_unset(yes, then), null_where_unset(no, otherwise)
            )
        case e.Apply(_, coercions.tuple_of | coercions.list_of | coercions.dict_of, parts):
            return value.operation(*(null_where_unset(scope, part) for part in parts))
        case e.Comprehension(type_, clauses, element):
            for clause in clauses:
                scope = scope.assuming(clause.condition) if isinstance(clause, e.If) else scope
            element = null_where_unset(scope, element)
            if isinstance(type_, t.MapType):
                return replace(value, type=replace(type_, value=element.type), element=element)
            return replace(value, type=t.ListType(element.type), element=element)
    return value


def warn_if_never_null(scope: Scope, parsed: Parsed, node: ast.AST, value: e.Expression) -> None:
    if value.type.nullable or not (read := _unset_field(value, scope.values)):
        return
    field = read.descriptor
    if field.message_type:
        reads_as, remedy = "an empty message", ""
    elif not follows_unset(field):
        reads_as, remedy = "its default", ""
    elif read.default_if_unset:
        reads_as = "its enum's first value" if field.enum_type else f"`{field.default_value!r}`"
        remedy = ", or write `unset: null` in this spec"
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
