"""A trace's events from the engine. What it declines of a part comes from the generated loop."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from ..inputs.unparsed import UnparsedMessage
from ..outputs.trace import Encoder, Event, Events, Loop
from ..values.lazy import once
from . import Plan
from .fallbacks import WOULD_HOLD
from .opening import Opened
from .totals import Totals

METADATA = "trace.metadata"
"""The name of a plan. No table can have it, nor that below."""
_TEXT_BYTES = _PART_BYTES = 2**18


def section_name(place: int) -> str:
    """Of the plan for one of the outermost sections."""
    return f"trace.section.{place}"


class NativeTrace:
    """The input is parsed only if Python has to compute some of the trace."""

    def __init__(self, opened: Opened, generated: Callable[[Any], Events], is_held: bool) -> None:
        """`is_held` says whether a long stream is in memory."""
        message = opened.message
        self._is_unparsed = isinstance(message, UnparsedMessage)
        self._in_python = once(lambda: generated(message.parse() if self._is_unparsed else message))
        self._plans, self._parts = opened.plans, opened.parts
        self._engine = self._parts.engine
        self._is_whole = is_held or self._parts.stream is None
        self._totals = Totals(self._plans, self._parts, self._is_whole)

    def metadata(self) -> Mapping[str, object]:
        if self._is_unparsed:
            with suppress(self._engine.Declined):
                return dict(self._totals.value(METADATA, None))
        return self._in_python().metadata

    def section(self, place: int, encoder: Encoder) -> Iterator[bytes]:
        def loop(*part: Any) -> Iterator[Event]:
            return self._in_python().sections[place](*part)

        plan = self._plans.of(section_name(place))
        if isinstance(plan, str):
            reason = f"it {plan}"
        elif self._is_whole or plan.piecewise is not None:
            try:
                return self._pieces(self._totals.filled_in(plan), loop, encoder)
            except self._engine.Declined as error:
                reason = str(error)
        else:
            reason = f"it {WOULD_HOLD}"
        return self._parts.fallbacks.watching("the trace", reason, encoder.encoded(loop()))

    def _pieces(self, plan: Plan, loop: Loop, encoder: Encoder) -> Iterator[bytes]:
        """The engine gives a batch whole or not at all, so no event is lost or written twice."""
        for part in [None] if self._is_whole else self._parts.of_stream(plan, _PART_BYTES):
            done = 0
            try:
                run = self._parts.start(plan, part, ())
                for count, text in self._batches(run, encoder):
                    done += count
                    yield text
            except self._engine.Declined as reason:
                events = loop(part.items(), part.before) if part else loop()
                rest = encoder.encoded(islice(filter(None, events), done, None))
                size = part.size if part else None
                yield from self._parts.fallbacks.watching("the trace", str(reason), rest, size)

    def _batches(self, run: Any, encoder: Encoder) -> Iterator[tuple[int, bytes]]:
        """The engine stops to ask for the ids of a place that may have to be renumbered."""
        writer, ids = self._engine.trace_writer(run), None
        while True:
            count, text, place = self._engine.trace_events(writer, _TEXT_BYTES, ids)
            if not (count or place):
                return
            names, ids = encoder.placed(*place) if place else (b"", None)
            yield count, text + names
