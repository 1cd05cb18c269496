"""Checks the values that specs write as an expression, as `text` or as `html`."""

from collections.abc import Mapping
from dataclasses import replace

from prototab.compiler.check.expressions.checker import Checker
from prototab.compiler.check.expressions.nulls import null_where_unset
from prototab.compiler.check.scope import Scope
from prototab.compiler.check.syntax import Parsed, parse_expression, parse_text
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import GvizType, Property
from prototab.compiler.operations import cells, conversions, logic, text, times
from prototab.compiler.operations.type_rules import Misuse, describe, is_number, is_scalar
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.schemas.diagnostics import Faults, fault

CELL_KEYS = ("value", "text", "html", "type", "when")
_GVIZ_TYPES: dict[type[t.Type], GvizType] = {
    t.BoolType: "boolean",
    t.IntType: "number",
    t.FloatType: "number",
    t.DatetimeType: "datetime",
    t.DateType: "date",
}
_DECLARED: dict[str, t.Type] = {
    "string": t.STR,
    "number": t.FLOAT,
    "boolean": t.BOOL,
    "datetime": t.DATETIME,
}


def parse_value(shape: shapes.Value) -> Parsed:
    keys = shape.written("value", "text", "html")
    if len(keys) > 1:
        raise fault(keys[1].position, f"`{keys[1]}` cannot stand beside `{keys[0]}`", "keep one")
    if shape.value is not None:
        return parse_expression(shape.value)
    if shape.text is not None:
        return parse_text(shape.text)
    if shape.html is not None:
        return parse_text(shape.html, html=True)
    raise shape.missing(shape.position, "this needs one of `value`, `text` and `html`")


def check_value(scope: Scope, shape: shapes.Value) -> e.Expression:
    parsed = parse_value(shape)
    return Checker(parsed, scope).value(parsed.tree)


def check_text(scope: Scope, shape: shapes.Value | Scalar) -> e.Expression:
    """Any value as text, which is empty for null."""
    parsed = parse_text(shape) if isinstance(shape, Scalar) else parse_value(shape)
    checker = Checker(parsed, scope)
    with checker.at(parsed.tree):
        return text.insert(checker.value(parsed.tree), "", text.EMPTY, html=False)


def check_condition(scope: Scope, written: Scalar | None) -> e.Expression | None:
    if written is None:
        return None
    parsed = parse_expression(written)
    return Checker(parsed, scope).condition(parsed.tree)


def check_typed(scope: Scope, shape: shapes.Cell, plain: bool = False) -> e.Expression:
    """The value, converted to the shape's `type`. If `plain`, it must be able to be a property."""
    parsed = parse_value(shape)
    checker = Checker(parsed, scope)
    value = null_where_unset(scope, checker.value(parsed.tree))
    hex_fields = scope.catalog.hex_fields
    with checker.at(parsed.tree):
        if value.type == t.NULL:
            if not shape.type:
                raise Misuse("a cell that is always null needs a `type`")
            return e.Constant(t.optional(_DECLARED[shape.type]), None)
        if shape.type == "string" and not is_scalar(value.type):
            return cells.as_json(value, hex_fields)
        if shape.type == "string" or shape.type not in (None, gviz_type(value.type)):
            value = _converted(value, shape.type)
        if _is_in_zone(value, scope.values):
            scope.faults.warn(
                parsed.position(parsed.tree),
                "a cell holds its time in UTC, so `astimezone` does nothing here",
                "for the local clock write `str(...)`, or take `.date()` or `.hour`",
            )
        if not plain:
            cells.cell(value, hex_fields)  # Its faults belong to this position.
            return value
        text.require_scalar(value.type, "a property or a trace's field")
        is_text = isinstance(value.type, t.BytesType | t.DateType)
        return text.as_text(value) if is_text else cells.cell(value, hex_fields)


def _is_in_zone(value: e.Expression, lets: Mapping[e.Variable, e.Expression]) -> bool:
    if isinstance(value, e.Ref) and value.variable in lets:
        return _is_in_zone(lets[value.variable], lets)
    return isinstance(value, e.Apply) and value.operation is times.in_zone


def check_optional_cell(scope: Scope, shape: shapes.Cell) -> e.Expression:
    """A number, bool, text or datetime, and null unless its `when` is true."""
    when = None
    with scope.faults.collect():
        when = check_condition(scope, shape.when)
    if when is None:
        return check_typed(scope, shape, plain=True)
    return logic.only_if(when, check_typed(scope.assuming(when), shape, plain=True))


def check_properties(scope: Scope, written: Mapping[Scalar, shapes.Cell]) -> list[Property]:
    properties = []
    for name, shape in written.items():
        with scope.faults.collect():
            value = check_optional_cell(scope, shape)
            source = shape.source(*CELL_KEYS)
            made = Property(str(name), gviz_type(value.type), value, shape.when is not None, source)
            if isinstance(shape, shapes.Property):
                html = is_markup(scope.faults, shape, value) or shape.html is not None
                made = replace(made, show=shape.show, html=html)
            properties.append(made)
    return properties


def is_markup(faults: Faults, shape: shapes.Shown, value: e.Expression) -> bool:
    for key in shape.written("markup") if shape.markup else ():
        if not isinstance(value.type, t.StrType | t.BytesType):
            faults.add(key.position, "`markup` goes with a value that is text")
        elif shape.written("formatted"):
            faults.add(key.position, "`markup` cannot stand beside `formatted`")
    return shape.markup


def gviz_type(type_: t.Type) -> GvizType:
    return _GVIZ_TYPES.get(type(type_), "string")


def _converted(value: e.Expression, wanted: str | None) -> e.Expression:
    match wanted, value.type:
        case "string", _:
            return text.as_text(value)
        case "number", t.BoolType() | t.EnumType():
            return conversions.to_int(value)
        case "number", t.StrType():
            return conversions.to_float(value)
        case "number", t.DatetimeType():
            return times.since_1970(value)
        case "boolean", type_ if is_number(type_):
            return conversions.to_bool(value)
        case "datetime", t.IntType() | t.FloatType():
            return times.timestamp(value)
    raise Misuse(f"cannot convert {describe(value.type)} to the type `{wanted}`")
