"""Checks calls: of methods, of the project's functions and of the language's own."""

import ast
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from prototab.compiler.check.expressions import arguments, fields
from prototab.compiler.check.expressions.hints import instead_of
from prototab.compiler.check.expressions.methods import call_method
from prototab.compiler.check.expressions.nulls import warn_if_never_null
from prototab.compiler.check.scope import Scope
from prototab.compiler.check.syntax import Parsed, dotted_name
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import (
    FUNCTIONS,
    aggregates,
    cells,
    coercions,
    logic,
    messages,
    summaries,
)
from prototab.compiler.operations.type_rules import Misuse, describe, item_type

RESERVED = ("has", "which", "unpack", "default")
"""No project may define a function of these names. Any other of its own comes first."""
_MODULES = "math statistics itertools numpy np json datetime json_format re struct".split()


class Checker(Protocol):
    """What checks the operands of a call."""

    @property
    def parsed(self) -> Parsed: ...
    @property
    def scope(self) -> Scope: ...
    def at(self, node: ast.AST) -> AbstractContextManager[None]: ...
    def value(self, node: ast.expr) -> e.Expression: ...
    def stored(self, node: ast.expr) -> e.Expression: ...
    def arguments(self, call: ast.Call) -> tuple[list[e.Expression], dict[str, e.Expression]]: ...
    def extension(self, base: ast.expr, written: ast.expr) -> tuple[e.Expression, Any]: ...
    def with_names(self, names: dict[str, e.Variable]) -> "Checker": ...


def check_call(checker: Checker, node: ast.Call) -> e.Expression:
    scope = checker.scope
    match node.func:
        case ast.Attribute(base, name):
            return _method(checker, node, base, name)
        case ast.Name(name) if name in RESERVED or not scope.callables.defines(name):
            if name in _FORMS:
                return _FORMS[name](checker, node, name)
            if name in FUNCTIONS:
                return _function(checker, node, name)
    if isinstance(node.func, ast.Name):
        called = scope.callables.function(node.func.id)
        return arguments.call(called, *checker.arguments(node))
    checker.value(node.func)
    raise Misuse("only functions and methods can be called")


def _function(checker: Checker, node: ast.Call, name: str) -> e.Expression:
    return arguments.call_built_in(name, FUNCTIONS[name], *checker.arguments(node))


def _method(checker: Checker, node: ast.Call, base: ast.expr, name: str) -> e.Expression:
    scope, dotted = checker.scope, dotted_name(base)
    if dotted and (root := dotted.partition(".")[0]) not in scope.names and root != "tables":
        if name == "Name":
            with checker.at(base):
                enum = e.TypeName(scope.catalog.enum_named(dotted, *scope.packages))
            given = arguments.match_arguments(name, ["number"], 1, *checker.arguments(node))
            return messages.enum_name(given["number"], enum)
        if root in _MODULES and (hint := _without_module(name)):
            raise Misuse(f"expressions have no modules, such as `{root}`", hint)
    owner, given_to_method = (
        fields.as_container(scope, checker.value(base)),
        checker.arguments(node),
    )
    with checker.at(node.func):
        return call_method(owner, name, *given_to_method)


def _without_module(name: str) -> str:
    return f"write `{name}(...)`" if name in BUILT_IN else instead_of(name)


def _ask(checker: Checker, node: ast.Call, function: str) -> e.Expression:
    match node, function:
        case ast.Call(_, [ast.Subscript(ast.Attribute(base, "Extensions"), name)], []), "has":
            message, field = checker.extension(base, name)
            return fields.has_field(checker.scope, message, field)
        case ast.Call(_, [ast.Attribute(base, name) as asked], []), _:
            message = checker.stored(base)
            with checker.at(asked):
                ask = fields.has if function == "has" else fields.which
                return ask(checker.scope, message, name)
    example = "has(msg.field)" if function == "has" else "which(msg.oneof)"
    raise Misuse(f"`{function}` takes one field of a message", f"call it as `{example}`")


def _message_argument(checker: Checker, node: ast.Call, usage: str) -> e.TypeName:
    """The message that the last argument names."""
    name = dotted_name(node.args[-1]) if node.args else None
    if not name or node.keywords or len(node.args) != usage.count(",") + 1:
        raise Misuse(f"wrong arguments for `{usage.partition('(')[0]}`", f"call it as `{usage}`")
    with checker.at(node.args[-1]):
        message = checker.scope.catalog.resolve(name, *checker.scope.packages)
        if not isinstance(message, t.MessageType):
            raise Misuse(f"{describe(message)} is an enum, not a message")
    return e.TypeName(message)


def _default(checker: Checker, node: ast.Call, _: str) -> e.Expression:
    return messages.default(_message_argument(checker, node, "default(Message)"))


def _unpack(checker: Checker, node: ast.Call, _: str) -> e.Expression:
    message = _message_argument(checker, node, "unpack(any, Message)")
    unpacked = messages.unpack(checker.value(node.args[0]), message)
    return fields.with_plain_items(checker.scope, unpacked)


def _descendants(checker: Checker, node: ast.Call, _: str) -> e.Expression:
    message = _message_argument(checker, node, "descendants(message, Message)")
    return messages.descendants(checker.value(node.args[0]), message)


def _json(checker: Checker, node: ast.Call, name: str) -> e.Expression:
    value = arguments.match_arguments(name, ["value"], 1, *checker.arguments(node))["value"]
    return cells.as_json(value, checker.scope.catalog.hex_fields)


def _len(checker: Checker, node: ast.Call, name: str) -> e.Expression:
    given, named = checker.arguments(node)
    given = [fields.as_container(checker.scope, value) for value in given]
    return arguments.call_built_in(name, FUNCTIONS[name], given, named)


def _with_literals(checker: Checker, node: ast.Call, name: str) -> e.Expression:
    """A function that needs a literal takes the name of one too."""
    (given, named), literal = checker.arguments(node), checker.scope.written_out
    named = {key: literal(value) for key, value in named.items()}
    return arguments.call_built_in(name, FUNCTIONS[name], [*map(literal, given)], named)


def _coalesce(checker: Checker, node: ast.Call, name: str) -> e.Expression:
    given, named = checker.arguments(node)
    for written, value in zip(node.args[:-1], given, strict=False):
        warn_if_never_null(checker.scope, checker.parsed, written, value)
    return arguments.call_built_in(name, FUNCTIONS[name], given, named)


def _accumulate(checker: Checker, node: ast.Call, _: str) -> e.Expression:
    match node:
        case ast.Call(_, [values], []) | ast.Call(_, [values, ast.Name("sum")], []):
            return summaries.running_total(checker.value(values))
        case ast.Call(_, [values, ast.Name("max" | "min" as pick)], []):
            running = summaries.running_max if pick == "max" else summaries.running_min
            return running(checker.value(values))
    hint = "call it as `accumulate(values)`, `accumulate(values, max)` or `accumulate(values, min)`"
    raise Misuse("wrong arguments for `accumulate`", hint)


def _ordering(checker: Checker, node: ast.Call, name: str) -> e.Expression:
    """`min`, `max` and `sorted`, which may have a `key`."""
    key = next((keyword.value for keyword in node.keywords if keyword.arg == "key"), None)
    if key is None:
        return _function(checker, node, name)
    others = [keyword for keyword in node.keywords if keyword.arg != "key"]
    given, named = checker.arguments(ast.Call(node.func, node.args, others))
    if name != "sorted" and len(given) > 1:
        given = [coercions.list_of(*given)]
    option = "reverse" if name == "sorted" else "default"
    values, *more = arguments.match_arguments(name, ["values", option], 1, given, named).values()
    pairs = _keyed_pairs(checker, key, values)
    if name == "sorted":
        return logic.unless_null(values, aggregates.in_order_by(pairs, *more or [e.OMITTED]))
    found = (aggregates.least_by if name == "min" else aggregates.greatest_by)(pairs)
    return logic.coalesce(found, *more)


def _keyed_pairs(checker: Checker, key: ast.expr, values: e.Expression) -> e.Expression:
    body: ast.expr
    match key:
        case ast.Lambda(ast.arguments([], [ast.arg(name)], None, [], [], None, []), body):
            pass
        case ast.Name():
            name = "item"
            argument = ast.copy_location(ast.Name(name), key)
            body = ast.copy_location(ast.Call(key, [argument], []), key)
        case _:
            hint = "write it as `key=lambda item: item.size`"
            raise checker.parsed.fault(key, "`key` takes a lambda of one argument", hint)
    item = e.Variable(name, item_type(values.type))
    inside = checker.with_names({name: item})
    pair = coercions.tuple_of(inside.value(body), e.ref(item))
    return e.Comprehension(t.ListType(pair.type), (e.For(item, values),), pair)


_FORMS: dict[str, Callable[[Checker, ast.Call, str], e.Expression]] = {
    **dict.fromkeys(("has", "which"), _ask),
    **dict.fromkeys(("min", "max", "sorted"), _ordering),
    **dict.fromkeys(("matches", "extract", "sub", "numbers"), _with_literals),
    "accumulate": _accumulate,
    "coalesce": _coalesce,
    "default": _default,
    "descendants": _descendants,
    "json": _json,
    "len": _len,
    "unpack": _unpack,
}
"""Functions whose arguments are not just values, or that depend on the scope."""
_BEST_KNOWN = ("len", "sum", "mean", "min", "max", "abs", "round", "int")
BUILT_IN = (*_BEST_KNOWN, *FUNCTIONS, *_FORMS)
