"""Calls of a spec's functions and of helpers."""

from collections.abc import Sequence

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering.comparisons import as_python
from prototab.compiler.backends.python.lowering.containers import lazy
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t


def call(function: e.Function | e.Helper, arguments: Sequence[py.Expression]) -> py.Expression:
    """Null if an argument is, unless its parameter takes null."""
    called: py.Expression
    if isinstance(function, e.Helper):
        called, result = py.Global(t.NEVER, "helpers", function.name), function.result
        *containers, returned = function.containers
    else:
        called, result = py.FunctionRef(t.NEVER, function), function.body.value.type
        containers, returned = [""] * len(arguments), ""
    failures: list[py.Expression] = []
    by_position: list[py.Expression] = []
    by_name: list[tuple[str, py.Expression]] = []
    for parameter, container, value in zip(function.parameters, containers, arguments, strict=True):
        if value == build.OMITTED:
            continue
        if container in ("list", "dict"):
            value = as_python(value)
        if not parameter.type.nullable:
            found, value = build.unguard(value)
            failures += found
        if function.parameters[len(by_position)] is parameter:
            by_position.append(value)
        else:
            by_name.append((parameter.name, value))
    made = py.Call(result, called, tuple(by_position), tuple(by_name))
    return build.guard(failures, lazy(made) if returned in ("iterable", "iterator") else made)
