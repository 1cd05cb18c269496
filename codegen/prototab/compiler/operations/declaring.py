"""How an operation is declared, and how it becomes a function that specs can call."""

from collections.abc import Callable
from typing import TypeVar

from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Cost, Expression, Nulls, Operation, Ruling
from prototab.compiler.operations.type_rules import Misuse, describe, is_number

_Callable = TypeVar("_Callable", bound=Callable[..., Expression])

OPERATIONS: list[Operation] = []
FUNCTIONS: dict[str, Callable[..., Expression]] = {}
"""By their names in specs. The parameters of each, or of its rule, are those that specs see."""


def operation(
    name: str = "",
    *,
    nulls: Nulls = Nulls.PASS,
    cost: Cost = Cost.CONSTANT,
    fails: bool = False,
    branches: bool = False,
) -> Callable[[Callable[..., Ruling]], Operation]:
    """Makes an operation of its rule. `name` is for people, and defaults to the rule's."""

    def declare(rule: Callable[..., Ruling]) -> Operation:
        declared = Operation(name or rule.__name__, rule, nulls, cost, fails, branches)
        OPERATIONS.append(declared)
        return declared

    return declare


def giving(result: t.Type, name: str) -> Operation:
    """An operation on one value that has been checked already, whose result has a fixed type."""
    return operation(name)(lambda value: result)


def function(name: str) -> Callable[[_Callable], _Callable]:
    """Lets specs call an operation, or a function that picks and combines operations."""

    def register(called: _Callable) -> _Callable:
        FUNCTIONS[name] = called
        return called

    return register


def wrong(name: str, wanted: str, found: t.Type, hint: str = "") -> Misuse:
    return Misuse(f"`{name}` takes {wanted}, not {describe(found)}", hint)


def require_number(name: str, value: Expression) -> None:
    if not is_number(value.type):
        many = isinstance(value.type, t.ListType)
        hint = f"for each item, write `[{name}(x) for x in items]`" if many else ""
        raise wrong(name, "a number", value.type, hint or "convert it with `float`")
