"""Values as text, and the methods of text and bytes."""

import re
from typing import NamedTuple

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Cost, Expression, Nulls, Operation, Ruling
from prototab.compiler.operations import coercions, singles, type_rules
from prototab.compiler.operations.declaring import function, giving, operation
from prototab.compiler.operations.type_rules import Misuse, describe, is_number, item_type, members

# What Python 3.10 reads, without `n`, which follows the locale, and `c`, which data can break.
FORMAT = re.compile(
    r"(?:.?[<>=^])?[-+ ]?#?0?\d{0,4}[,_]?(?P<precision>\.\d{1,3})?(?P<kind>[bdeEfFgGosxX%])?",
    re.DOTALL | re.ASCII,
)
EMPTY = e.constant("")


def require_scalar(type_: t.Type, what: str) -> None:
    if not type_rules.is_scalar(type_):
        hint = "pick one of its fields" if isinstance(type_, t.MessageType | t.RecordType) else ""
        if isinstance(type_, t.ListType | t.MapType | t.TupleType):
            hint = 'make one value of it, as with `join(values, ", ")`, `len` or `sum`'
        raise Misuse(f"{describe(type_)} cannot be {what}", hint)


@function("str")
@operation("str")
def as_text(value: Expression) -> Ruling:
    require_scalar(value.type, "text")
    return value if t.required(value.type) == t.STR else t.STR


@function("join")
@operation(cost=Cost.LINEAR)
def join(values: Expression, separator: Expression) -> Ruling:
    """Makes each value text, and skips null."""
    separator = coercions.expect(separator, t.STR, "the separator of `join`")
    require_scalar(item_type(values.type), "text")
    return t.STR, [values, separator]


def insert(value: Expression, conversion: str, format_: Expression, html: bool) -> Expression:
    """One `{value!conversion:format}`. Null gives no text."""
    if value == e.NONE:
        return EMPTY
    require_scalar(value.type, "text")
    value = singles.shorten(value)
    is_time = isinstance(value.type, t.DatetimeType | t.DateType)
    if conversion or not (is_number(value.type) or (is_time and format_ != EMPTY)):
        is_time = False
        value = value if is_number(value.type) and conversion != "s" else as_text(value)
        value = {"r": quoted, "a": quoted_ascii}.get(conversion, lambda same: same)(value)
    fixed = isinstance(format_, e.Constant) and not is_time
    shown = formatted(value, format_) if fixed else formatted_by_data(value, format_)
    if html and not (fixed and is_number(value.type)):
        shown = escape_html(shown)
    return or_empty(shown)


quoted = giving(t.STR, "repr")
quoted_ascii = giving(t.STR, "ascii")
escape_html = giving(t.STR, "escape_html")


@operation("format")
def formatted(value: Expression, format_: Expression) -> Ruling:
    """By a constant format, which must suit every value of the type."""
    assert isinstance(format_, e.Constant) and isinstance(spec := format_.value, str)
    if not spec and isinstance(value.type, t.StrType):
        return value
    sample = 0.0 if isinstance(value.type, t.FloatType) else 0 if is_number(value.type) else ""
    try:
        if not FORMAT.fullmatch(spec):
            raise ValueError
        format(sample, spec)
    except ValueError:
        example = {float: "`.2f` or `,.0f`", int: "`d`, `,` or `.1f`", str: "`>10` or `.20`"}
        raise Misuse(
            f"the format `{spec}` does not suit {describe(value.type)}",
            f"use one such as {example[type(sample)]}",
        ) from None
    return t.STR


@operation("format")
def formatted_by_data(value: Expression, format_: Expression) -> Ruling:
    """Empty if the format does not suit the value."""
    return t.STR


@operation(nulls=Nulls.SEE)
def or_empty(text: Expression) -> Ruling:
    return t.STR if text.type.nullable else text


@operation("text")
def concatenate(*parts: Expression) -> Ruling:
    merged: list[Expression] = []
    for part in parts:
        match merged[-1:], part:
            case [e.Constant(_, str(before))], e.Constant(_, str(after)):
                merged[-1] = e.constant(before + after)
            case _:
                merged.append(part)
    return (t.STR, merged) if len(merged) > 1 else merged[0] if merged else EMPTY


class Signature(NamedTuple):
    result: t.Type
    parameters: tuple[str, ...] = ()
    required: int = 0
    cost: Cost = Cost.LINEAR


_TESTS = "alnum alpha ascii decimal digit identifier lower numeric printable space title upper"
_SEARCH = ("text", "start", "end")
SIGNATURES = {
    name: signature
    for names, signature in {
        "lower upper title capitalize casefold swapcase": Signature(t.STR),
        " ".join(f"is{test}" for test in _TESTS.split()): Signature(t.BOOL),
        "strip lstrip rstrip": Signature(t.STR, ("chars",)),
        "removeprefix removesuffix": Signature(t.STR, ("text",), 1),
        "replace": Signature(t.STR, ("old", "new", "count"), 2),
        "split rsplit": Signature(t.ListType(t.STR), ("sep", "maxsplit")),
        "splitlines": Signature(t.ListType(t.STR), ("keepends",)),
        "partition rpartition": Signature(t.TupleType((t.STR,) * 3), ("sep",), 1),
        "startswith endswith": Signature(t.BOOL, ("affix", "start", "end"), 1, Cost.CONSTANT),
        "find rfind": Signature(t.IntType(-1, t.COUNT.high), _SEARCH, 1),
        "index rindex": Signature(t.optional(t.COUNT), _SEARCH, 1),
        "count": Signature(t.COUNT, _SEARCH, 1),
        "zfill": Signature(t.STR, ("width",), 1),
        "ljust rjust center": Signature(t.STR, ("width", "fill"), 1),
        "expandtabs": Signature(t.STR, ("tabsize",)),
        "encode": Signature(t.BYTES),
        "hex decode": Signature(t.STR),
    }.items()
    for name in names.split()
}
OF_BYTES = ("hex", "decode")
_PARAMETER_TYPES: dict[str, t.Type] = {
    **dict.fromkeys(("count", "maxsplit", "start", "end"), t.INT64),
    "width": coercions.SIZE,
    "tabsize": t.IntType(-1024, 1024),
    "keepends": t.BOOL,
}


def _method(name: str, signature: Signature) -> Operation:
    @operation(name, cost=signature.cost)
    def rule(base: Expression, *arguments: Expression) -> Ruling:
        pairs = zip(signature.parameters, arguments, strict=False)
        return signature.result, [base, *(_argument(name, *pair) for pair in pairs)]

    return rule


def _argument(method: str, parameter: str, value: Expression) -> Expression:
    what = f"`{parameter}` of `{method}`"
    if value == e.NONE and parameter in ("sep", "chars") and "partition" not in method:
        return e.OMITTED
    if parameter == "fill" and not (isinstance(value, e.Constant) and len(str(value.value)) == 1):
        raise Misuse(f"{what} must be one character, written out")
    if parameter == "affix" and (parts := members(value.type)) is not None:
        return coercions.expect(value, t.TupleType((t.STR,) * len(parts)), what)
    checked = coercions.expect(value, _PARAMETER_TYPES.get(parameter, t.STR), what)
    return coercions.separator(checked) if parameter == "sep" else checked


METHODS = {name: _method(name, signature) for name, signature in SIGNATURES.items()}
