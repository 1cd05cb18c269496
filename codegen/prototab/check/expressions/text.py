"""Values as text: f-strings, `text`, `html` and `str`."""

import re
from collections.abc import Iterable
from dataclasses import replace

from prototab.check.expressions import build
from prototab.check.typing_rules import Misuse, describe, is_number, is_scalar
from prototab.model import code as c
from prototab.model import types as t

# What Python 3.10 reads, without `n`, which follows the locale, and `c`, which data can break.
_FORMAT = re.compile(
    r"(?:.?[<>=^])?[-+ ]?#?0?\d{0,4}[,_]?(?P<precision>\.\d{1,3})?(?P<kind>[bdeEfFgGosxX%])?",
    re.DOTALL | re.ASCII,
)


def as_text(value: c.Expression) -> c.Expression:
    """`str` of a value that is not null."""
    match value.type:
        case t.StrType():
            return replace(value, type=t.STR)
        case t.DatetimeType():
            return build.runtime("text.datetime_text", t.STR, value)
        case t.BytesType():
            return build.runtime("text.base64", t.STR, value)
    require_scalar(value.type, "text")
    return build.builtin("str", t.STR, value)


def require_scalar(type_: t.Type, what: str) -> None:
    if not is_scalar(type_):
        hint = "pick one of its fields" if isinstance(type_, t.MessageType | t.RecordType) else ""
        if isinstance(type_, t.ListType | t.MapType | t.TupleType):
            hint = 'make one value of it, as with `join(values, ", ")`, `len` or `sum`'
        raise Misuse(f"{describe(type_)} cannot be {what}", hint)


def insert(value: c.Expression, conversion: str, format_: c.Expression, html: bool) -> c.Insert:
    """One `{value!conversion:format}`. Null gives no text."""
    if value == build.NONE:
        return c.Insert(build.text(""), "")
    failures, plain = build.unguard(value)
    require_scalar(plain.type, "text")
    spec = format_.value if isinstance(format_, c.Constant) else None
    if conversion or not (is_number(plain.type) or (plain.type == t.DATETIME and spec != "")):
        shown = plain if is_number(plain.type) and conversion != "s" else as_text(plain)
        function = {"r": "repr", "a": "ascii"}.get(conversion)
        plain = build.builtin(function, t.STR, shown) if function else shown
    if isinstance(spec, str) and plain.type != t.DATETIME:
        made = c.Insert(_suited(plain, spec), spec)
    else:
        made = c.Insert(build.runtime("text.format_or_empty", t.STR, plain, format_), "")
    if html and not is_number(made.value.type):
        made = c.Insert(build.runtime("text.escape_html", t.STR, concatenate([made])), "")
    if failures:
        shown = concatenate([made]) if made.format else made.value
        either = t.STR if isinstance(shown.type, t.StrType) else t.NEVER
        made = c.Insert(build.or_else(build.guard(failures, shown), build.text(""), either), "")
    return made


def concatenate(parts: Iterable[str | c.Insert]) -> c.Expression:
    merged: list[str | c.Insert] = []
    for part in parts:
        if isinstance(part, str) and merged and isinstance(merged[-1], str):
            merged[-1] += part
        else:
            merged.append(part)
    match merged:
        case []:
            return build.text("")
        case [str(only)]:
            return build.text(only)
        case [c.Insert(value, "")] if isinstance(value.type, t.StrType):
            return replace(value, type=t.STR)
    return c.Text(t.STR, tuple(merged))


def _suited(value: c.Expression, spec: str) -> c.Expression:
    """Checks that the format suits every value of the type."""
    is_float = isinstance(value.type, t.FloatType)
    sample = 0.0 if is_float else 0 if is_number(value.type) else ""
    parts = _FORMAT.fullmatch(spec)
    try:
        if not parts:
            raise ValueError
        format(sample, spec)
    except ValueError:
        example = {float: "`.2f` or `,.0f`", int: "`d`, `,` or `.1f`", str: "`>10` or `.20`"}
        raise Misuse(
            f"the format `{spec}` does not suit {describe(value.type)}",
            f"use one such as {example[type(sample)]}",
        ) from None
    # An int may stand in for a float, and takes no bare precision.
    if is_float and parts["precision"] and not parts["kind"]:
        return build.builtin("float", t.FLOAT, value)
    return value
