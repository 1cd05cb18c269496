"""Checks the `trace` of a spec."""

from collections.abc import Iterator, Mapping
from typing import Literal

from prototab.compiler.check.blocks import check_loop
from prototab.compiler.check.cells import check_optional_cell, check_properties
from prototab.compiler.check.expressions.checker import Checker
from prototab.compiler.check.scope import Scope
from prototab.compiler.check.syntax import parse_expression
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Trace, TraceSection
from prototab.compiler.operations import text, traces
from prototab.compiler.operations.type_rules import describe, is_assignable
from prototab.compiler.spec import shapes
from prototab.schemas.diagnostics import fault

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
    "start": t.NUMBER,
    "duration": t.NUMBER,
    "category": t.STR,
}
_REQUIRED = {
    "process": ("pid",),
    "thread": ("pid", "tid"),
    "event": ("pid", "tid", "name", "start"),
    "counter": ("pid", "name", "start", "args"),
}
_SPOILT = e.Expression(t.NEVER)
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
    scope: Scope, parent: shapes.Trace | shapes.TraceItem, place: Mapping[str, e.Expression]
) -> Iterator[TraceSection]:
    for key in parent.written(*_SECTIONS):
        for shape in getattr(parent, key):
            yield _section(scope, _SECTIONS[key], shape, place)


def _section(
    scope: Scope, kind: _Kind, shape: shapes.TraceItem, place: Mapping[str, e.Expression]
) -> TraceSection:
    block = check_loop(scope, shape)
    loop, fields = [*block.bindings, *block.loop], dict(place)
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
            if not isinstance(value, e.Ref | e.Constant):
                variable = e.Variable(name, value.type)
                loop.append(e.Binding(variable, value))
                fields[name] = inner_place[name] = e.ref(variable)
    children = tuple(_sections(block.row, shape, inner_place))
    return TraceSection(kind, tuple(loop), tuple(fields.items()), children)


def _field(scope: Scope, name: str, shape: shapes.Cell) -> e.Expression:
    value, wanted = check_optional_cell(scope, shape), _FIELDS[name]
    if is_assignable(t.required(value.type), wanted):
        return value
    if wanted == t.STR:
        return text.as_text(value)
    raise fault(shape.position, f"`{name}` must be {describe(wanted)}, not {describe(value.type)}")


def _arguments(scope: Scope, shape: shapes.Arguments) -> e.Expression:
    if shape.whole is None:
        named = check_properties(scope, shape.named)
        pairs = ((e.constant(item.name), traces.plain(item.value)) for item in named)
        return traces.named_arguments(*(part for pair in pairs for part in pair))
    parsed = parse_expression(shape.whole)
    checker = Checker(parsed, scope)
    with checker.at(parsed.tree):
        return traces.arguments(checker.value(parsed.tree))
