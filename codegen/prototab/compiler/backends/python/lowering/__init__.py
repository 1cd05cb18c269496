"""Turns checked expressions into the Python that computes them, with null spelt out as guards."""

import importlib
import pkgutil
from collections.abc import Iterable
from dataclasses import replace

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering import calls, containers, logic, messages
from prototab.compiler.backends.python.lowering.registry import LOWERINGS
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Rows, Table
from prototab.compiler.model.variables import free_variables

__all__ = ["LOWERINGS", "call_of", "lower", "lower_clauses", "lower_condition", "parameters_of"]

# Each module registers its operations as it is imported.
for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")


def lower(node: e.Expression) -> py.Expression:
    match node:
        case e.Constant(type_, value):
            return py.Constant(type_, value)
        case e.TypeName(t.MessageType() as message_type):
            return py.Declared(message_type, message_type.declaration)
        case e.TypeName(type_):
            return py.Expression(type_)
        case e.Ref(type_, e.Variable(lazy=True) as variable):
            kept = py.Call(variable.type, build.ref(variable), ())
            # mypy does not carry what a condition has shown from one call to the next.
            return kept if type_.nullable == kept.type.nullable else py.Typed(type_, kept)
        case e.Ref(type_, variable):
            return py.Ref(type_, variable)
        case e.Read(_, message):
            return build.passing_null(lambda plain: messages.read(node, plain), lower(message))
        case e.Apply():
            return _apply(node)
        case e.Call(_, function, arguments):
            return calls.call(function, list(map(_argument, function.parameters, arguments)))
        case e.Comprehension(type_, clauses, element, e.Expression() as key) if _is_fixed(
            key, node
        ):
            # ruff takes a dict comprehension with one key for a mistake.
            pair = py.TupleOf(t.TupleType((key.type, element.type)), (lower(key), lower(element)))
            pairs = py.Comprehension(t.ListType(pair.type), pair, lower_clauses(clauses), lazy=True)
            return build.builtin("dict", type_, pairs)
        case e.Comprehension(type_, clauses, element, key):
            lowered_key = lower(key) if key else None
            return py.Comprehension(type_, lower(element), lower_clauses(clauses), lowered_key)
    raise TypeError(f"no way to lower {node}")


def _is_fixed(key: e.Expression, loop: e.Comprehension) -> bool:
    return free_variables(key).keys() <= free_variables(loop).keys()


def lower_condition(node: e.Expression) -> py.Expression:
    """Code that is only good for its truth."""
    return logic.condition(lower(node))


def lower_clauses(clauses: Iterable[e.Clause]) -> tuple[py.Clause, ...]:
    return tuple(map(_clause, clauses))


def _clause(clause: e.Clause) -> py.Clause:
    match clause:
        case e.For(target, items):
            return py.For(target, containers.loop_items(lower(items)))
        case e.If(condition):
            return py.If(lower_condition(condition))
        case e.Binding(variable, Rows(type_, table)):
            call, row = call_of(table), py.Global(t.NEVER, "here", table.row_class)
            shared = build.runtime("slots.SharedTable", type_, row, call.function, *call.arguments)
            return py.Binding(variable, shared)
    variable, value = clause.variable, lower(clause.value)
    return py.Binding(
        variable, py.Once(variable.type, variable.name, value) if variable.lazy else value
    )


def _argument(parameter: e.Variable, value: e.Expression) -> py.Expression:
    return (
        build.ref(value.variable) if parameter.lazy and isinstance(value, e.Ref) else lower(value)
    )


def _apply(node: e.Apply) -> py.Expression:
    operands = list(map(lower, node.operands))
    count = node.operation.passing(len(operands))
    result = t.optional(t.required(node.type), node.partial)
    lowering = LOWERINGS[node.operation]
    return build.passing_null(
        lambda *plain: lowering(result, *plain, *operands[count:]), *operands[:count]
    )


def parameters_of(table: Table) -> dict[e.Variable, t.Type]:
    """What the function of a table takes."""
    used = free_variables(replace(table, shared_as=None))
    return dict(sorted(used.items(), key=lambda pair: (pair[0].lazy, pair[0].name != "msg")))


def call_of(table: Table) -> py.Call:
    arguments = (py.Ref(type_, variable) for variable, type_ in parameters_of(table).items())
    return py.Call(t.NEVER, py.Global(t.NEVER, "table", table.name), tuple(arguments))
