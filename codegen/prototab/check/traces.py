"""Checks the `trace` of a spec."""

from collections.abc import Iterator, Mapping
from typing import Literal

from prototab.check.blocks import check_loop
from prototab.check.cells import check_optional_cell, check_properties
from prototab.check.expressions import build, collections, text
from prototab.check.expressions.checker import Checker
from prototab.check.scope import Scope
from prototab.check.syntax import parse_expression
from prototab.check.typing_rules import Misuse, describe, is_assignable, is_scalar
from prototab.diagnostics import fault
from prototab.model import code as c
from prototab.model import types as t
from prototab.model.tools import Trace, TraceSection
from prototab.spec import shapes

_Kind = Literal["process", "thread", "event", "counter"]
_SECTIONS: dict[str, _Kind] = {
    "processes": "process",
    "threads": "thread",
    "events": "event",
    "counters": "counter",
}
_FIELDS: dict[str, t.Type] = {
    "pid": t.INT,
    "tid": t.INT,
    "name": t.STR,
    "sort_index": t.INT,
    "start": t.FLOAT,
    "duration": t.FLOAT,
    "category": t.STR,
}
_REQUIRED = {
    "process": ("pid",),
    "thread": ("pid", "tid"),
    "event": ("pid", "tid", "name", "start"),
    "counter": ("pid", "name", "start", "args"),
}
_ARGUMENTS = t.MapType(t.STR, t.NEVER)
_SPOILT = c.Expression(t.NEVER)
"""Stands for a field whose fault has been reported."""


def check_trace(scope: Scope, shape: shapes.Trace) -> Trace:
    if not shape.written(*_SECTIONS):
        raise shape.missing(shape.position, "a trace needs `events`")
    return Trace(
        tuple(_sections(scope, shape, {})),
        shape.display_unit,
        tuple(check_properties(scope, shape.metadata)),
        shape.trailing_placeholder,
        shape.source(*shapes.Trace.model_fields),
    )


def _sections(
    scope: Scope, parent: shapes.Trace | shapes.TraceItem, place: Mapping[str, c.Expression]
) -> Iterator[TraceSection]:
    for key in parent.written(*_SECTIONS):
        for shape in getattr(parent, key):
            yield _section(scope, _SECTIONS[key], shape, place)


def _section(
    scope: Scope, kind: _Kind, shape: shapes.TraceItem, place: Mapping[str, c.Expression]
) -> TraceSection:
    block = check_loop(scope, shape)
    loop, fields = list(block.loop), dict(place)
    for key in shape.written(*_FIELDS, "args"):
        fields[str(key)] = _SPOILT
        with scope.faults.collect():
            if isinstance(written := getattr(shape, key), shapes.Arguments):
                fields[key] = _arguments(block.row, written)
            elif written is not None:
                fields[key] = _field(block.row, key, written)
    for name in _REQUIRED[kind]:
        if name not in fields:
            scope.faults.extend(shape.missing(shape.position, f"each {kind} needs its `{name}`"))
    inner_place = {name: fields.get(name, _SPOILT) for name in _REQUIRED[kind]}
    if shape.written(*_SECTIONS):
        for name, value in inner_place.items():
            if not isinstance(value, c.Ref | c.Constant):
                variable = c.Variable(name, value.type)
                loop.append(c.Binding(variable, value))
                fields[name] = inner_place[name] = build.ref(variable)
    children = tuple(_sections(block.row, shape, inner_place))
    return TraceSection(kind, block.bindings, tuple(loop), tuple(fields.items()), children)


def _field(scope: Scope, name: str, shape: shapes.Cell) -> c.Expression:
    value, wanted = check_optional_cell(scope, shape), _FIELDS[name]
    if is_assignable(t.required(value.type), wanted):
        return value
    if wanted == t.STR:
        return build.passing_null(text.as_text, value)
    raise fault(shape.position, f"`{name}` must be {describe(wanted)}, not {describe(value.type)}")


def _arguments(scope: Scope, shape: shapes.Arguments) -> c.Expression:
    if shape.whole is None:
        named = check_properties(scope, shape.named)
        pairs = tuple((build.text(item.name), _plain(item.value)) for item in named)
        made = c.DictOf(_ARGUMENTS, pairs)
        if any(value.type.nullable for _, value in pairs):
            return build.runtime("trace.without_nulls", _ARGUMENTS, made)
        return made
    parsed = parse_expression(shape.whole)
    checker = Checker(parsed, scope)
    with checker.at(parsed.tree):
        return build.passing_null(_as_dict, checker.value(parsed.tree))


def _plain(value: c.Expression) -> c.Expression:
    """JSON has no bytes and no dates."""
    if isinstance(value.type, t.BytesType | t.DatetimeType):
        return build.passing_null(text.as_text, value)
    return value


def _as_dict(entries: c.Expression) -> c.Expression:
    match entries.type:
        case t.MapType(key, item):
            if key == t.STR and is_scalar(item) and _is_json(item):
                return build.runtime("containers.map_dict", _ARGUMENTS, entries)
            pair = t.TupleType((key, item))
            return _as_dict(build.runtime("containers.map_items", t.ListType(pair), entries))
        case t.ListType(t.TupleType([key, item], nullable=False)) if _are_plain(key, item):
            name, value = c.Variable("name", key), c.Variable("value", item)
            clauses: list[c.For | c.If] = [c.For((name, value), collections.iterator(entries))]
            known = [
                c.negate(build.is_null(build.ref(v))) for v in (name, value) if v.type.nullable
            ]
            if known:
                clauses.append(c.If(build.joined("and", known)))
            shown = _plain(c.Ref(t.required(item), value))
            label = text.as_text(c.Ref(t.required(key), name))
            return c.Comprehension(_ARGUMENTS, shown, tuple(clauses), label)
    raise Misuse(
        f"`args` cannot be {describe(entries.type)}",
        "give a map of plain values, or a list of `(name, value)` pairs",
    )


def _are_plain(*types: t.Type) -> bool:
    return all(map(is_scalar, types))


def _is_json(type_: t.Type) -> bool:
    return not (type_.nullable or isinstance(type_, t.BytesType | t.DatetimeType))
