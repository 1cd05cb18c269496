"""Checks `spread`: a column that becomes one for each key that the data has."""

from prototab.compiler.check.expressions import fields
from prototab.compiler.check.expressions.checker import Checker
from prototab.compiler.check.scope import Scope
from prototab.compiler.check.syntax import parse_expression
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import cells, containers, logic, text
from prototab.compiler.operations.coercions import tuple_of
from prototab.compiler.operations.type_rules import Misuse, describe
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.runtime.descriptors import pair_fields
from prototab.schemas.diagnostics import fault

_KEYS = ("spread", "id", "when", "doc")
_INSERT = "{key}"


def check_pairs(scope: Scope, shape: shapes.Column, written: Scalar) -> tuple[e.Expression, t.Type]:
    """A row's list of (key, value), and the type that it holds. Messages stay whole, for the
    support code to unwrap.
    """
    for key in shape.written(*set(shapes.Column.model_fields).difference(_KEYS)):
        hint = "the data decides the types and labels of its columns"
        scope.faults.add(key.position, f"`{key}` cannot stand beside `spread`", hint)
    parsed = parse_expression(written)
    checker = Checker(parsed, scope)
    value = fields.as_container(scope, checker.value(parsed.tree), t.STR)
    with checker.at(parsed.tree):
        loop, pair = _pairs(scope, value)
        cell = cells.plain_cell(pair)
    return e.Comprehension(t.ListType(cell.type), (loop,), cell), t.ListType(pair.type)


def check_id(id_: Scalar, written: Scalar | None) -> tuple[str, str]:
    """What stands before and after the key."""
    if written is None:
        return f"{id_}.", ""
    before, insert, after = written.partition(_INSERT)
    if not insert or {"{", "}"} & set(before + after):
        hint = "to change the keys, spread a list of `(key, value)`"
        message = f"the `id` of a `spread` has `{_INSERT}` once, and no other insert"
        raise fault(written.position, message, hint)
    return before, after


def _pairs(scope: Scope, values: e.Expression) -> tuple[e.For, e.Expression]:
    match values.type:
        case t.MapType(t.StrType()):
            items = containers.items(values)
        case t.ListType():
            items = values
        case _:
            raise _misuse(values)
    assert isinstance(items.type, t.ListType)
    item = e.ref(variable := e.Variable("pair", items.type.item))
    match item.type:
        case t.TupleType([t.StrType(), _]):
            key, value = (containers.member(item, e.constant(at)) for at in range(2))
        case t.MessageType(descriptor=message) if pair := pair_fields(message):
            key = fields.read(scope, item, pair[0])
            read = fields.read_if_set if pair[1].has_presence else fields.read
            value = fields.plain_value(scope, read(scope, item, pair[1]))
        case _:
            raise _misuse(values)
    made = tuple_of(logic.fallback(key, text.EMPTY) if key.type.nullable else key, value)
    return e.For(variable, items), made


def _misuse(values: e.Expression) -> Misuse:
    return Misuse(
        f"`spread` takes keys and values, not {describe(values.type)}",
        "give a map with text keys, a list of `(key, value)`, or a list of messages that have"
        " a text `key` or `name` and a `value`",
    )
