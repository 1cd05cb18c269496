"""The Python of each operation."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.model.expressions import Operation
from prototab.compiler.model.types import Type

Lowering = Callable[..., py.Expression]
"""Takes the result's type and the operands, of which those that pass null on are not null."""
_Lowering = TypeVar("_Lowering", bound=Lowering)

LOWERINGS: dict[Operation, Lowering] = {}


def lowers(*operations: Operation) -> Callable[[_Lowering], _Lowering]:
    def register(lowering: _Lowering) -> _Lowering:
        LOWERINGS.update(dict.fromkeys(operations, lowering))
        return lowering

    return register


def by_runtime(operation: Operation, name: str) -> None:
    """The operation is a call of `module.function` in the support code."""
    lowers(operation)(lambda result, *given: build.runtime(name, result, *build.given(given)))


def by_builtin(operation: Operation, name: str) -> None:
    lowers(operation)(lambda result, *given: build.builtin(name, result, *build.given(given)))


def lowers_by_name(*operations: Operation) -> Callable[[_Lowering], _Lowering]:
    """For operations that differ only in their name, which the lowering takes first."""

    def register(lowering: _Lowering) -> _Lowering:
        LOWERINGS.update({each: partial(lowering, each.name) for each in operations})
        return lowering

    return register


def by_operator(*operations: Operation) -> None:
    """Each is Python's operator of the same name, before one operand or between two."""
    lowers_by_name(*operations)(_operator)


def _operator(symbol: str, result: Type, *operands: py.Expression) -> py.Expression:
    return (py.Unary if len(operands) == 1 else py.Binary)(result, symbol, *operands)
