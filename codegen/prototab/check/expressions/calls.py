"""Checks calls: of methods, of the project's functions and of the language's own."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from prototab.check.expressions import arguments, fields
from prototab.check.expressions.methods import call_method
from prototab.check.syntax import dotted_name
from prototab.model import expressions as e
from prototab.model import types as t
from prototab.operations import FUNCTIONS, messages
from prototab.operations.type_rules import Misuse, describe

if TYPE_CHECKING:
    from prototab.check.expressions.checker import Checker

SPECIAL_FORMS = ("has", "which", "unpack", "default")
"""No project may define a function of these names."""
_BEST_KNOWN = ("len", "sum", "mean", "min", "max", "abs", "round", "int")
BUILT_IN = (*_BEST_KNOWN, *FUNCTIONS, *SPECIAL_FORMS)


def check_call(checker: Checker, node: ast.Call) -> e.Expression:
    callables = checker.scope.callables
    match node.func:
        case ast.Attribute(base, name):
            owner, given = checker.value(base), checker.arguments(node)
            with checker.at(node.func):
                return call_method(owner, name, *given)
        case ast.Name("has" | "which" as name):
            return _ask(checker, name, node)
        case ast.Name("default"):
            return messages.default(_message_argument(checker, node, "default(Message)"))
        case ast.Name("unpack"):
            message = _message_argument(checker, node, "unpack(any, Message)")
            unpacked = messages.unpack(checker.value(node.args[0]), message)
            return fields.with_plain_items(checker.scope, unpacked)
        case ast.Name(name) if name in FUNCTIONS and not callables.defines(name):
            return arguments.call_built_in(name, FUNCTIONS[name], *checker.arguments(node))
        case ast.Name(name):
            return arguments.call(callables.function(name), *checker.arguments(node))
    checker.value(node.func)
    raise Misuse("only functions and methods can be called")


def _ask(checker: Checker, function: str, node: ast.Call) -> e.Expression:
    match node:
        case ast.Call(_, [ast.Attribute(base, name) as field], []):
            message = checker.stored(base)
            with checker.at(field):
                return (fields.has if function == "has" else fields.which)(message, name)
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
