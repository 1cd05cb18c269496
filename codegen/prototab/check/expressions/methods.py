"""The methods of text, bytes and maps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from prototab.check.expressions import arithmetic, build, collections
from prototab.check.expressions.arguments import expect, match_arguments
from prototab.check.expressions.functions import FUNCTIONS
from prototab.check.typing_rules import Misuse, describe, members
from prototab.diagnostics import suggest
from prototab.model import code as c
from prototab.model import types as t


class _Method(NamedTuple):
    result: t.Type
    parameters: tuple[str, ...] = ()
    required: int = 0


_POSITION = t.IntType(-1, t.COUNT.high)
_TESTS = "alnum alpha ascii decimal digit identifier lower numeric printable space title upper"
_TEXT_METHODS = {
    name: method
    for names, method in {
        "lower upper title capitalize casefold swapcase": _Method(t.STR),
        " ".join(f"is{test}" for test in _TESTS.split()): _Method(t.BOOL),
        "strip lstrip rstrip": _Method(t.STR, ("chars",)),
        "removeprefix removesuffix": _Method(t.STR, ("text",), 1),
        "replace": _Method(t.STR, ("old", "new", "count"), 2),
        "split rsplit": _Method(t.ListType(t.STR), ("sep", "maxsplit")),
        "splitlines": _Method(t.ListType(t.STR), ("keepends",)),
        "partition rpartition": _Method(t.TupleType((t.STR,) * 3), ("sep",), 1),
        "startswith endswith": _Method(t.BOOL, ("affix", "start", "end"), 1),
        "find rfind index rindex": _Method(_POSITION, ("text", "start", "end"), 1),
        "count": _Method(t.COUNT, ("text", "start", "end"), 1),
        "zfill": _Method(t.STR, ("width",), 1),
        "ljust rjust center": _Method(t.STR, ("width", "fill"), 1),
        "expandtabs": _Method(t.STR, ("tabsize",)),
        "join": _Method(t.STR, ("values",), 1),
        "encode": _Method(t.BYTES),
    }.items()
    for name in names.split()
}
_BYTES_METHODS = {"hex": _Method(t.STR), "decode": _Method(t.STR)}
_MAP_METHODS = {
    **dict.fromkeys(("items", "keys", "values"), _Method(t.NEVER)),
    "get": _Method(t.NEVER, ("key", "default"), 1),
}
_PARAMETER_TYPES: dict[str, t.Type] = {
    **dict.fromkeys(("count", "maxsplit", "start", "end"), t.INT64),
    "width": arithmetic.SIZE,
    "tabsize": t.IntType(-1024, 1024),
    "keepends": t.BOOL,
}


def call_method(
    base: c.Expression,
    name: str,
    arguments: Sequence[c.Expression],
    keywords: Mapping[str, c.Expression],
) -> c.Expression:
    """`base` is not null."""
    methods = (
        _TEXT_METHODS
        if isinstance(base.type, t.StrType)
        else {t.BytesType: _BYTES_METHODS, t.MapType: _MAP_METHODS}.get(type(base.type), {})
    )
    if name not in methods:
        hints = {"format": "use an f-string", "HasField": "use `has`", "WhichOneof": "use `which`"}
        hint = hints.get(name) or suggest(name, methods)
        raise Misuse(f"{describe(base.type)} has no method `{name}`", hint)
    method = methods[name]
    given = match_arguments(name, method.parameters, method.required, arguments, keywords)
    if isinstance(base.type, t.MapType):
        return _map_method(base, base.type, name, given)
    if name == "join":
        return FUNCTIONS["join"]([given["values"], base], {})
    if name in ("decode", "encode"):
        return build.method(base, name, method.result, errors=build.text("replace"))
    if "maxsplit" in given:
        given = {"sep": build.NONE, **given}
    if list(given) != list(method.parameters[: len(given)]):
        raise Misuse(f"`{name}` needs its arguments in order, with none left out")
    checked = [_argument(name, parameter, value) for parameter, value in given.items()]
    return _text_method(base, name, method.result, checked)


def _argument(method: str, parameter: str, value: c.Expression) -> c.Expression:
    what = f"`{parameter}` of `{method}`"
    if value == build.NONE and parameter in ("sep", "chars") and "partition" not in method:
        return value
    if parameter == "fill" and not (isinstance(value, c.Constant) and len(str(value.value)) == 1):
        raise Misuse(f"{what} must be one character, written out")
    if parameter == "affix" and (parts := members(value.type)) is not None:
        return expect(value, t.TupleType((t.STR,) * len(parts)), what)
    checked = expect(value, _PARAMETER_TYPES.get(parameter, t.STR), what)
    return build.truthy(checked, "separator") if parameter == "sep" else checked


def _text_method(
    base: c.Expression, name: str, result: t.Type, arguments: list[c.Expression]
) -> c.Expression:
    omitted = arguments[:1] if arguments[:1] == [build.NONE] else []

    def call(*plain: c.Expression) -> c.Expression:
        if name not in ("index", "rindex"):
            return build.method(base, name, result, *omitted, *plain)
        found = build.method(base, name.replace("index", "find"), result, *plain)
        return build.within(found, t.COUNT)

    return build.passing_null(call, *arguments[len(omitted) :])


def _map_method(
    base: c.Expression, type_: t.MapType, name: str, given: dict[str, c.Expression]
) -> c.Expression:
    if name == "keys":
        return collections.iterator(base)
    if name != "get":
        item = type_.value if name == "values" else t.TupleType((type_.key, type_.value))
        return build.runtime(f"containers.map_{name}", t.ListType(item), base)
    found = collections.lookup(base, given["key"])
    if "default" not in given:
        return found
    either = FUNCTIONS["coalesce"]([found, given["default"]], {})
    match found, given["default"]:
        case c.Call(_, _, [key]), c.Constant() as default if not type_.value.nullable:
            return replace(found, type=either.type, arguments=(key, default))
    return either
