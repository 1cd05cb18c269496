"""The Python of each operation."""

from collections.abc import Callable
from typing import TypeVar

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.model.expressions import Operation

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
