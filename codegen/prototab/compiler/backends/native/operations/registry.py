"""How an operation gets its translation, and what many translations share."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from prototab.compiler.backends.native.scope import Scope, unless_null
from prototab.compiler.backends.native.terms import Name, Term, Unsupported
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations.type_rules import describe, is_scalar, item_type

_Translation = Callable[..., Term]
"""Takes the scope, the node and its operands."""
_T = TypeVar("_T", bound=_Translation)

TRANSLATIONS: dict[e.Operation, _Translation] = {}


def translates(*operations: e.Operation) -> Callable[[_T], _T]:
    def register(translation: _T) -> _T:
        TRANSLATIONS.update(dict.fromkeys(operations, translation))
        return translation

    return register


def directly(words: dict[e.Operation, str]) -> None:
    """For those that pass null on, or see it, just as the engine's operation of that word does."""
    for operation, word in words.items():
        TRANSLATIONS[operation] = partial(_directly, word)


def _directly(word: str, scope: Scope, _: e.Apply, *operands: e.Expression) -> Term:
    return (word, *map(scope.term, operands))


def lacks(node: e.Apply, operand: e.Expression | None = None) -> Unsupported:
    detail = f" on {describe(t.required(operand.type))}" if operand else ""
    return Unsupported(f"uses `{node.operation.name}`{detail}")


def of_plain_values(word: str, scope: Scope, node: e.Apply, *operands: e.Expression) -> Term:
    for operand in operands:
        if not is_plain(operand.type):
            raise lacks(node, operand)
    return (word, *map(scope.term, operands))


def is_plain(type_: t.Type) -> bool:
    return is_scalar(type_) or isinstance(type_, t.NeverType)


def key_type(pairs: e.Expression) -> t.Type:
    """Of a list of `(key, item)` pairs."""
    assert isinstance(pair := item_type(pairs.type), t.TupleType)
    return pair.items[0]


def passing_null(scope: Scope, operands: list[e.Expression], use: Callable[..., Term]) -> Term:
    """For a term that would not give null by itself."""

    def guarded(*names: Name) -> Term:
        made = use(*names)
        for operand, name in zip(operands, names, strict=True):
            made = unless_null(name, made) if operand.type.nullable else made
        return made

    terms = list(map(scope.term, operands))
    nullable = any(operand.type.nullable for operand in operands)
    return scope.naming(terms, guarded) if nullable else use(*terms)
