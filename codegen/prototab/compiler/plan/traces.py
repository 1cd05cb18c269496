"""Makes each of a trace's outermost loops a section of its own, so that it can stream."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from prototab.compiler.model import expressions as e
from prototab.compiler.model.tools import Tool, TraceSection


def with_loops_outermost(tool: Tool) -> Tool:
    """A section without a loop comes before those that were inside it. Its values go to the tool."""
    bindings = list(tool.bindings)

    def opened(sections: Iterable[TraceSection]) -> Iterator[TraceSection]:
        for section in sections:
            if section.children and all(isinstance(c, e.Binding) for c in section.loop):
                bindings.extend(section.loop)
                yield replace(section, loop=(), children=())
                yield from opened(section.children)
            else:
                yield section

    if not tool.trace:
        return tool
    trace = replace(tool.trace, sections=tuple(opened(tool.trace.sections)))
    return replace(tool, bindings=tuple(bindings), trace=trace)
