"""Finds the operation of a method, and matches its arguments."""

from collections.abc import Callable, Mapping, Sequence

from prototab.compiler.check.expressions.arguments import call_built_in, match_arguments
from prototab.compiler.check.expressions.hints import instead_of
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import containers, text, times
from prototab.compiler.operations.type_rules import Misuse, describe
from prototab.schemas.diagnostics import suggest

_HINTS = {
    "format": "use an f-string",
    "HasField": "use `has`",
    "WhichOneof": "use `which`",
    "total_seconds": "leave it out: a duration is already its seconds",
}


def _get(
    entries: e.Expression, key: e.Expression, default: e.Expression | None = None
) -> e.Expression:
    if default is None:
        return containers.lookup(entries, key)
    return containers.lookup_or(entries, key, default)


def _join(separator: e.Expression, values: e.Expression) -> e.Expression:
    return text.join(values, separator)


_METHODS: dict[type[t.Type], dict[str, Callable[..., e.Expression]]] = {
    t.StrType: {
        **{name: method for name, method in text.METHODS.items() if name not in text.OF_BYTES},
        "join": _join,
    },
    t.BytesType: {name: text.METHODS[name] for name in text.OF_BYTES},
    t.DatetimeType: {"astimezone": times.in_zone, "date": times.date, "weekday": times.weekday},
    t.DateType: {"weekday": times.weekday},
    t.MapType: {
        "items": containers.items,
        "keys": containers.keys,
        "values": containers.values,
        "get": _get,
    },
}


def call_method(
    base: e.Expression,
    name: str,
    arguments: Sequence[e.Expression],
    keywords: Mapping[str, e.Expression],
) -> e.Expression:
    methods = next((own for kind, own in _METHODS.items() if isinstance(base.type, kind)), {})
    if name not in methods:
        hint = _HINTS.get(name) or instead_of(name) or suggest(name, methods)
        raise Misuse(f"{describe(base.type)} has no method `{name}`", hint)
    if name not in text.SIGNATURES:
        return call_built_in(name, methods[name], arguments, keywords, base)
    signature = text.SIGNATURES[name]
    given = match_arguments(name, signature.parameters, signature.required, arguments, keywords)
    if "maxsplit" in given:
        given = {"sep": e.NONE, **given}
    if list(given) != list(signature.parameters[: len(given)]):
        raise Misuse(f"`{name}` needs its arguments in order, with none left out")
    return methods[name](base, *given.values())
