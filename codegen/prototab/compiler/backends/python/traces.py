"""Writes the function that gives the loops of a tool's Chrome trace."""

from collections.abc import Container
from dataclasses import replace
from itertools import takewhile

from prototab.compiler.backends.escape import literal
from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python import wrapping as w
from prototab.compiler.backends.python.lowering import lower, lower_clauses
from prototab.compiler.backends.python.names import ModuleNames
from prototab.compiler.backends.python.statements import Body
from prototab.compiler.backends.python.tables import over_a_part
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Tool, Trace, TraceSection
from prototab.compiler.model.variables import free_variables, needed
from prototab.runtime.engine.trace import section_name

_EVENT_ORDER = ("pid", "tid", "name", "start", "duration", "args", "category")


def write_trace(body: Body, tool: Tool, trace: Trace, in_parts: Container[str]) -> str:
    """`in_parts` names the sections whose loops can take part of a stream."""
    module = body.module
    head = body.signature("_trace", tool.arguments, module.runtime("outputs.trace.Events"))
    result = f"{module.standard('Iterator')}[{module.runtime('outputs.trace.Event')}]"
    with body.under(lower_clauses(needed(tool.bindings, trace))):
        loops = []
        for place, section in enumerate(trace.sections):
            name = body.names.declare(py.Variable(f"{section.kind}_section", t.NEVER))
            inner, parameters = body.inner(), list[w.Doc]()
            if section_name(place) in in_parts:
                parameters, loop = over_a_part(inner, section.loop)
                section = replace(section, loop=tuple(loop))
            _write_section(inner, section)
            signature = [f"def {name}", w.listed("(", parameters, ")"), f" -> {result}:"]
            body.define(w.wrap(signature, 4).lstrip(), inner)
            loops.append(py.Global(t.NEVER, "here", name))
        pairs = tuple((build.text(item.name), lower(item.value)) for item in trace.metadata)
        metadata = {"metadata": py.DictOf(t.NEVER, pairs)} if pairs else {}
        listed = py.ListOf(t.NEVER, tuple(loops))
        body.say("return ", build.runtime("outputs.trace.Events", t.NEVER, listed, **metadata))
    return f"{head}\n{body.take()}"


def describe_trace(module: ModuleNames, trace: Trace) -> w.Doc:
    """The converter's argument."""
    parts: list[w.Doc] = ["_trace", f"sections={len(trace.sections)}"]
    parts.append(f"display_unit={literal(trace.display_unit)}")
    if trace.trailing_placeholder:
        parts.append("trailing_placeholder=True")
    if trace.passes is not None:
        parts.append(f"passes={trace.passes}")
    return [module.runtime("outputs.trace.Trace"), w.listed("(", parts, ")")]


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
