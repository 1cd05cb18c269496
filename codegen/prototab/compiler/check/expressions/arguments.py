"""Matching a call's arguments to parameters."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from prototab.compiler.check.expressions.fields import from_helper
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations.coercions import expect
from prototab.compiler.operations.conversions import widen
from prototab.compiler.operations.type_rules import Misuse
from prototab.schemas.diagnostics import suggest


def match_arguments(
    function: str,
    names: Sequence[str],
    required: int,
    arguments: Sequence[e.Expression],
    keywords: Mapping[str, e.Expression],
) -> dict[str, e.Expression]:
    """The arguments by parameter, in the parameters' order."""
    usage = f"call it as `{function}({', '.join(names)})`"
    if len(arguments) > len(names):
        raise Misuse(f"too many arguments for `{function}`", usage)
    given = dict(zip(names, arguments, strict=False))
    for name, value in keywords.items():
        if name not in names:
            raise Misuse(f"`{function}` has no argument `{name}`", suggest(name, names))
        if name in given:
            raise Misuse(f"`{name}` is given twice", usage)
        given[name] = value
    for name in names[:required]:
        if name not in given:
            raise Misuse(f"`{function}` needs its argument `{name}`", usage)
    return {name: given[name] for name in names if name in given}


def call_built_in(
    name: str,
    called: Callable[..., e.Expression],
    arguments: Sequence[e.Expression],
    keywords: Mapping[str, e.Expression],
    *owner: e.Expression,
) -> e.Expression:
    """`owner` is what a method is called on."""
    parameters = _parameters(called)[len(owner) :]
    plain = [p for p in parameters if p.kind is not p.VAR_POSITIONAL]
    names = [parameter.name for parameter in plain]
    if len(plain) < len(parameters):
        if not arguments:
            raise Misuse(f"`{name}` needs an argument")
        return called(*owner, *arguments, **match_arguments(name, names, 0, [], keywords))
    required = sum(parameter.default is parameter.empty for parameter in plain)
    given = match_arguments(name, names, required, arguments, keywords)
    return called(*owner, *(given.get(p.name, p.default) for p in plain))


@cache
def _parameters(called: Callable[..., e.Expression]) -> list[inspect.Parameter]:
    declared = called.rule if isinstance(called, e.Operation) else called
    return list(inspect.signature(declared).parameters.values())


def bind(
    function: str,
    parameters: Sequence[e.Variable],
    required: int,
    arguments: Sequence[e.Expression],
    keywords: Mapping[str, e.Expression],
) -> tuple[e.Expression, ...]:
    """An argument of the right type for each parameter, or OMITTED."""
    names = [parameter.name for parameter in parameters]
    given = match_arguments(function, names, required, arguments, keywords)
    bound: list[e.Expression] = []
    for name, parameter in zip(names, parameters, strict=True):
        value = given.get(name, e.OMITTED)
        value = expect(value, parameter.type, f"`{name}` of `{function}`")
        bound.append(widen(value) if isinstance(parameter.type, t.FloatType) else value)
    return tuple(bound)


def call(
    function: e.Function | e.Helper,
    arguments: Sequence[e.Expression],
    keywords: Mapping[str, e.Expression],
) -> e.Expression:
    if isinstance(function, e.Helper):
        required, result = function.required, function.result
    else:
        required, result = len(function.parameters), function.body.value.type
    bound = bind(function.name, function.parameters, required, arguments, keywords)
    passing = e.passing_operands(e.Call(result, function, bound))
    made = e.Call(t.optional(result, any(p.type.nullable for p in passing)), function, bound)
    return from_helper(made) if isinstance(function, e.Helper) else made
