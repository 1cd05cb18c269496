"""Writes the function that streams a tool's Chrome trace."""

from itertools import takewhile

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering import lower, lower_clauses
from prototab.compiler.backends.python.statements import Body
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Tool, Trace, TraceSection
from prototab.compiler.model.variables import free_variables, needed

_EVENT_ORDER = ("pid", "tid", "name", "start", "duration", "args", "category")


def write_trace(body: Body, tool: Tool, trace: Trace) -> dict[str, str]:
    head = body.signature("_trace", tool.arguments, f"{body.module.standard('Iterator')}[bytes]")
    with body.under(lower_clauses(needed(tool.bindings, trace))):
        prelude = body.take()
    events = body.inner()
    for section in trace.sections:
        _write_section(events, section)
    keywords: dict[str, py.Expression] = {}
    if trace.metadata:
        pairs = tuple((build.text(item.name), lower(item.value)) for item in trace.metadata)
        keywords["metadata"] = py.DictOf(t.NEVER, pairs)
    if trace.trailing_placeholder:
        keywords["trailing_placeholder"] = build.boolean(True)
    stream = py.Call(t.NEVER, py.Global(t.NEVER, "here", "records"), ())
    unit = build.text(trace.display_unit)
    body.say(
        "return ", build.runtime("outputs.trace.encode_trace", t.NEVER, stream, unit, **keywords)
    )
    return {"head": head, "prelude": prelude, "events": events.take(), "result": body.take()}


def _write_section(body: Body, section: TraceSection) -> None:
    fields = {name: lower(value) for name, value in section.fields}
    # Python calls quicker by position, which tells for the many events.
    leading = takewhile(fields.__contains__, _EVENT_ORDER if section.kind == "event" else ())
    by_position = [fields.pop(name) for name in list(leading)]
    made = build.runtime(f"outputs.trace.{section.kind}", t.NEVER, *by_position, **fields)
    used_inside = list(map(build.ref, free_variables(section.children)))
    with body.under(lower_clauses(section.loop), made, used_inside):
        body.say("yield " if section.kind in ("event", "counter") else "yield from ", made)
        for child in section.children:
            _write_section(body, child)
