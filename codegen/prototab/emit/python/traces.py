"""Writes the function that streams a tool's Chrome trace."""

from dataclasses import replace

from prototab.emit.python import syntax as py
from prototab.emit.python.expressions import ExpressionWriter
from prototab.emit.python.reuse import reuse_reads
from prototab.emit.python.statements import Body
from prototab.emit.python.variables import needed
from prototab.model import types as t
from prototab.model.tools import Input, Tool, Trace, TraceSection


def write_trace(
    writer: ExpressionWriter, tool: Tool, input_: Input, trace: Trace
) -> dict[str, str]:
    module, message = writer.module, input_.variable
    head = writer.signature(
        "_trace", {message: message.type}, f"{module.standard('Iterator')}[bytes]"
    )
    body = Body(writer)
    body.bind(
        *needed(tool.bindings, [_used(section) for section in trace.sections], trace.metadata)
    )
    prelude = body.take()
    events = body.inner()
    for section in trace.sections:
        _write_section(events, section)
    keywords: list[tuple[str, py.Expression]] = []
    if trace.metadata:
        pairs = tuple((py.Constant(t.STR, item.name), item.value) for item in trace.metadata)
        keywords.append(("metadata", py.DictOf(t.NEVER, pairs)))
    if trace.trailing_placeholder:
        keywords.append(("trailing_placeholder", py.Constant(t.BOOL, True)))
    stream = py.Call(t.NEVER, py.Global(t.NEVER, "here", "records"), ())
    unit = py.Constant(t.STR, trace.display_unit)
    body.say("return ", py.Call(t.NEVER, _runtime("encode_trace"), (stream, unit), tuple(keywords)))
    return {"head": head, "prelude": prelude, "events": events.take(), "result": body.take()}


def _runtime(name: str) -> py.Expression:
    return py.Global(t.NEVER, "runtime", f"trace.{name}")


def _inside(section: TraceSection) -> tuple[object, ...]:
    return section.fields, *map(_used, section.children)


def _used(section: TraceSection) -> tuple[object, ...]:
    """The code of the section that is written."""
    inside = _inside(section)
    return needed((*section.bindings, *section.loop), inside), inside


def _write_section(body: Body, section: TraceSection) -> None:
    loop, fields = reuse_reads(section.loop, section.fields)
    section = replace(section, loop=loop, fields=fields)
    with body.under((*section.bindings, *section.loop), _inside(section)):
        made = py.Call(t.NEVER, _runtime(section.kind), (), section.fields)
        body.say("yield " if section.kind in ("event", "counter") else "yield from ", made)
        for child in section.children:
            _write_section(body, child)
