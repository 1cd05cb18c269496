"""A trace's events from the engine. What it declines of a part comes from the generated loop."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from ..inputs.unparsed import UnparsedMessage
from ..outputs.trace import Encoder, Event, Events, Loop
from ..values.containers import present
from ..values.lazy import once
from . import Plan
from .literals import spelt
from .opening import Opened
from .parts import Part, items_of
from .rows import note_decline

METADATA = "trace.metadata"
"""The name of a plan. No table can have it, nor those below."""
_TOTAL = re.compile(r'\(param\s+"(trace\.(min|max|sum)\.\d+)"\)')
_TEXT_BYTES = _PART_BYTES = 2**18


def section_name(place: int) -> str:
    """Of the plan for one of the outermost sections."""
    return f"trace.section.{place}"


def total_name(number: int, function: str) -> str:
    """Of the plan for a total of a stream. `function` combines what it gives for each part."""
    return f"trace.{function}.{number}"


class NativeTrace:
    """The input is parsed only if Python has to compute some of the trace."""

    def __init__(self, opened: Opened, generated: Callable[[Any], Events], is_held: bool) -> None:
        """`is_held` says whether a long stream is in memory."""
        message = opened.message
        self._is_unparsed = isinstance(message, UnparsedMessage)
        self._in_python = once(lambda: generated(message.parse() if self._is_unparsed else message))
        self._plans, self._parts = opened.plans.tables, opened.parts
        self._engine = self._parts.engine
        self._is_whole = is_held or self._parts.stream is None
        self._totals: dict[str, str] = {}

    def metadata(self) -> Mapping[str, object]:
        if self._is_unparsed:
            with suppress(self._engine.Declined):
                return dict(self._value(METADATA, None))
        return self._in_python().metadata

    def section(self, place: int, encoder: Encoder) -> Iterator[bytes]:
        def loop(*part: Any) -> Iterator[Event]:
            return self._in_python().sections[place](*part)

        plan = self._plans.get(section_name(place))
        # The engine would have to hold a stream that Python only passes over.
        if plan and (self._is_whole or plan.piecewise is not None):
            try:
                plan = plan._replace(text=_TOTAL.sub(self._total, plan.text))
                return self._pieces(plan, loop, encoder)
            except self._engine.Declined as reason:
                note_decline("trace", reason)
        return encoder.encoded(loop())

    def _value(self, name: str, part: Part) -> Any:
        if name not in self._plans:
            raise self._engine.Declined("only Python can compute what it needs first")
        run = self._parts.start(self._plans[name], part, range(1))
        return self._engine.records(run, 1)[1][0][0]

    def _total(self, param: re.Match[str]) -> str:
        name, function = param.groups()
        if name not in self._totals:
            values = present(self._value(name, part) for part in self._each_part())
            pick = min if function == "min" else max
            self._totals[name] = spelt(
                sum(values) if function == "sum" else pick(values, default=None)
            )
        return self._totals[name]

    def _each_part(self) -> Iterable[Part]:
        return [None] if self._is_whole else self._parts.of_stream(_PART_BYTES)

    def _pieces(self, plan: Plan, loop: Loop, encoder: Encoder) -> Iterator[bytes]:
        """The engine gives a batch whole or not at all, so no event is lost or written twice."""
        before = 0
        for part in self._each_part():
            done = 0
            try:
                run = self._parts.start(plan, part, (), before)
                for count, text in self._batches(run, encoder):
                    done += count
                    yield text
                before += self._engine.outermost_items(run)
            except self._engine.Declined as reason:
                note_decline("trace", reason)
                items = items_of(part or (), plan.piecewise)
                events = loop(items, before) if part else loop()
                yield from encoder.encoded(islice(filter(None, events), done, None))
                before += len(items)

    def _batches(self, run: Any, encoder: Encoder) -> Iterator[tuple[int, bytes]]:
        """The engine stops to ask for the ids of a place that may have to be renumbered."""
        writer, ids = self._engine.trace_writer(run), None
        while True:
            count, text, place = self._engine.trace_events(writer, _TEXT_BYTES, ids)
            if not (count or place):
                return
            names, ids = encoder.placed(*place) if place else (b"", None)
            yield count, text + names
