"""Values as text, and the methods of text and bytes."""

from dataclasses import replace
from functools import partial

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering.aggregates import present
from prototab.compiler.backends.python.lowering.numbers import within
from prototab.compiler.backends.python.lowering.registry import by_builtin, by_runtime, lowers
from prototab.compiler.model import types as t
from prototab.compiler.operations import cells, packed, patterns, singles, text
from prototab.compiler.operations.type_rules import is_number, item_type

by_builtin(text.quoted, "repr")
by_builtin(text.quoted_ascii, "ascii")
by_runtime(text.formatted_by_data, "values.text.format_or_empty")
by_runtime(text.escape_html, "values.text.escape_html")
by_runtime(patterns.matches, "values.patterns.matches")
by_runtime(patterns.extract, "values.patterns.extract")
by_runtime(patterns.sub, "values.patterns.sub")
by_runtime(patterns.sub_text, "values.patterns.sub_text")
by_runtime(packed.numbers, "values.packed.numbers")
by_runtime(packed.bfloat16_numbers, "values.packed.bfloat16_numbers")


@lowers(text.as_text)
def _as_text(result: t.Type, value: py.Expression) -> py.Expression:
    match value.type:
        case t.StrType():
            return replace(value, type=result)
        case t.DatetimeType():
            return build.runtime("values.times.datetime_text", result, value)
        case t.FloatType(single=True):
            value = build.runtime("values.float32.shortened", t.FLOAT, value)
        case t.BytesType(hex=True):
            return build.method(value, "hex", result)
        case t.BytesType():
            return build.runtime("values.text.base64", result, value)
    return build.builtin("str", result, value)


@lowers(text.join)
def _join(result: t.Type, values: py.Expression, separator: py.Expression) -> py.Expression:
    field = values.base if isinstance(values, py.Slice) else values
    if isinstance(field, py.Attribute) and item_type(field.type) in t.FIELD_INTEGERS:
        # A slice of a repeated field is a plain list.
        listed = py.Slice(values.type, field, (None, None, None)) if field is values else values
        joined, comma = build.runtime("values.text.with_commas", result, listed), build.text(",")
        if separator == comma:
            return joined
        return build.method(joined, "replace", result, comma, separator)
    items, type_ = present(values), t.required(item_type(values.type))
    if is_number(type_) and not singles.is_single(type_):
        items = build.builtin("map", t.NEVER, py.Global(t.NEVER, "builtins", "str"), items)
    elif not isinstance(type_, t.StrType):
        item = py.Variable("item", type_)
        shown = _as_text(t.STR, build.ref(item))
        items = py.Comprehension(t.ListType(t.STR), shown, (py.For(item, items),))
    return build.method(separator, "join", result, items)


@lowers(cells.json_text)
def _json(result: t.Type, value: py.Expression, *hex_fields: py.Expression) -> py.Expression:
    in_hex = [py.TupleOf(t.NEVER, hex_fields)] if hex_fields else []
    return build.runtime("values.nested.json_text", result, value, *in_hex)


@lowers(text.formatted)
def _formatted(result: t.Type, value: py.Expression, format_: py.Expression) -> py.Expression:
    assert isinstance(format_, py.Constant) and isinstance(spec := format_.value, str)
    parts = text.FORMAT.fullmatch(spec)
    # An int may stand in for a float, and takes no bare precision.
    if isinstance(value.type, t.FloatType) and parts and parts["precision"] and not parts["kind"]:
        value = build.builtin("float", t.FLOAT, value)
    return py.Text(result, (py.Insert(value, spec),))


@lowers(text.or_empty)
def _or_empty(result: t.Type, value: py.Expression) -> py.Expression:
    match build.unguard(value):
        case failures, py.Text(_, [py.Insert(bare, "")]) if not isinstance(bare.type, t.StrType):
            either = build.or_else(build.guard(failures, bare), build.text(""), t.NEVER)
            return py.Text(result, (py.Insert(either, ""),))
    return build.or_else(value, build.text(""), result)


@lowers(text.concatenate)
def _concatenate(result: t.Type, *values: py.Expression) -> py.Expression:
    parts: list[str | py.Insert] = []
    for value in values:
        match value:
            case py.Constant(_, str(fixed)):
                parts.append(fixed)
            case py.Text(_, inner):
                parts += inner
            case _:
                parts.append(py.Insert(value, ""))
    return py.Text(result, tuple(parts))


def _method(name: str, result: t.Type, base: py.Expression, *given: py.Expression) -> py.Expression:
    if name in ("decode", "encode"):
        return build.method(base, name, result, errors=build.text("backslashreplace"))
    if name not in ("index", "rindex"):
        return build.method(base, name, result, *given)
    found = build.method(base, name.replace("index", "find"), t.IntType(-1, t.COUNT.high), *given)
    return within(result, found, py.Expression(t.COUNT))


for _name, _operation in text.METHODS.items():
    lowers(_operation)(partial(_method, _name))
