"""Matching a call's arguments to parameters."""

from collections.abc import Mapping, Sequence

from prototab.check.expressions import build, collections
from prototab.check.scope import Parameter, Signature
from prototab.check.typing_rules import Misuse, describe, is_assignable
from prototab.diagnostics import suggest
from prototab.model import code as c
from prototab.model import types as t


def match_arguments(
    function: str,
    names: Sequence[str],
    required: int,
    arguments: Sequence[c.Expression],
    keywords: Mapping[str, c.Expression],
) -> dict[str, c.Expression]:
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


def expect(value: c.Expression, declared: t.Type, what: str) -> c.Expression:
    """Checks the type, leaving aside whether the value itself may be null."""
    if isinstance(declared, t.EnumType):
        value = collections.enum_literal(value, declared)
    if isinstance(declared, t.IntType) and isinstance(value.type, t.BoolType):
        return build.passing_null(lambda plain: build.builtin("int", t.IntType(0, 1), plain), value)
    if value.type == t.NULL and not declared.nullable:
        raise Misuse(f"{what} must be {describe(declared)}, not `None`")
    if not is_assignable(value.type, t.optional(declared)):
        alike = describe(value.type) == describe(declared)
        raise Misuse(
            f"{what} must be {describe(declared)}, not "
            + ("one that may hold null" if alike else describe(value.type)),
            "declare the items with `| None`, or use `coalesce`" if alike else "",
        )
    return build.within(value, declared) if isinstance(declared, t.IntType) else value


def bind(
    function: str,
    parameters: Sequence[Parameter],
    arguments: Sequence[c.Expression],
    keywords: Mapping[str, c.Expression],
) -> dict[Parameter, c.Expression]:
    names = [parameter.name for parameter in parameters]
    required = sum(not parameter.has_default for parameter in parameters)
    given = match_arguments(function, names, required, arguments, keywords)
    return {
        parameter: expect(
            given[parameter.name], parameter.type, f"`{parameter.name}` of `{function}`"
        )
        for parameter in parameters
        if parameter.name in given
    }


def call(
    signature: Signature, arguments: Sequence[c.Expression], keywords: Mapping[str, c.Expression]
) -> c.Expression:
    """Null if an argument is, unless its parameter takes null."""
    failures: list[c.Expression] = []
    by_position: list[c.Expression] = []
    by_name: list[tuple[str, c.Expression]] = []
    for parameter, value in bind(signature.name, signature.parameters, arguments, keywords).items():
        if parameter.copy_as and value != build.NONE:
            value = _copy(parameter.copy_as, value)
        if not parameter.type.nullable:
            found, value = build.unguard(value)
            failures += found
        if signature.parameters[len(by_position)] == parameter:
            by_position.append(value)
        else:
            by_name.append((parameter.name, value))
    made = c.Call(signature.result, signature.function, tuple(by_position), tuple(by_name))
    return build.guard(failures, c.Lazy(made.type, made) if signature.lazy else made)


def _copy(container: str, value: c.Expression) -> c.Expression:
    if isinstance(value, c.Comprehension | c.Lazy | c.ListOf | c.DictOf):
        return value
    return build.passing_null(lambda plain: build.builtin(container, plain.type, plain), value)
