"""Finds fields without which a loop gives nothing. The engine knows which fields an input lacks."""

from collections.abc import Sequence

from google.protobuf.descriptor import FieldDescriptor

from prototab.compiler.backends.native.scope import Scope
from prototab.compiler.backends.native.terms import Term
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import logic, sequences


def guard(
    scope: Scope, clauses: Sequence[e.Clause], test: e.Expression | None = None
) -> list[Term]:
    """A clause that spares nested loops which can have no pass, or none with a true `test`.

    There is none unless Python would only go through messages, with no warning and no error.
    """
    fields: list[FieldDescriptor] = []
    loops = 0
    for clause in clauses:
        if isinstance(clause, e.Binding) and (clause.variable.lazy or _is_path(clause.value)):
            continue
        if not (isinstance(clause, e.For) and _is_path(items := _unnumbered(clause.items))):
            break
        loops += 1
        if isinstance(items, e.Field):
            fields = [items.descriptor]
    else:
        fields = (_asked_for(test) if test else []) or fields
    if not fields or loops < 2:
        return []
    tests = list(map(_occurs, fields))
    condition = ("or", *tests) if len(tests) > 1 else tests[0]
    return [("where", scope.constant(f"{fields[0].name}?", condition))]


def _occurs(field: FieldDescriptor) -> Term:
    assert field.containing_type
    return ("occurs", ("empty", field.containing_type.full_name), str(field.number))


def _unnumbered(items: e.Expression) -> e.Expression:
    match items:
        case e.Apply(_, sequences.numbered, [values, e.Constant()]):
            return values
    return items


def _is_path(value: e.Expression) -> bool:
    """Whether it only goes from message to message."""
    match value:
        case e.Field(t.MessageType() | t.ListType(t.MessageType()), message):
            return _is_path(message)
    return isinstance(value, e.Ref) and not value.variable.lazy


def _asked_for(test: e.Expression) -> list[FieldDescriptor]:
    """Fields of which one must be set for the test to be true; none if it is no such test."""
    match test:
        case e.Has(_, message, FieldDescriptor() as field) if _is_path(message):
            return [field]
        case e.Apply(_, logic.truth, [inner]):
            return _asked_for(inner)
        case e.Apply(_, logic.or_else, operands) if all(parts := list(map(_asked_for, operands))):
            return [field for part in parts for field in part]
    return []
