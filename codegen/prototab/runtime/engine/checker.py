"""Has the engine check an input, in place of parsing it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..inputs.audit import Findings
from ..inputs.spans import Loose, Spans
from ..inputs.unparsed import Inspection
from .schema import messages_of, schema_of


class Checker:
    def __init__(self, engine: Any, root: Any) -> None:
        self._engine, self._root, self.schema = engine, root, schema_of(engine, root)
        self.cut, self.size_of = engine.cut, engine.size_of

    def check(self, records: Sequence[bytes]) -> Inspection:
        unknown, *flags = self._engine.check(self.schema, windows_of(records))
        findings = Findings()
        for message, number, count, size in unknown:
            findings.unknown[self._messages[message - 1], number] = count
            findings.unknown_bytes += size
        return Inspection(findings, *map(bool, flags))

    @cached_property
    def _messages(self) -> list[Any]:
        return list(messages_of(self._root))

    def inspect(self, records: Sequence[bytes]) -> Inspection | None:
        try:
            return self.check(records)
        except self._engine.Declined:
            return None


def windows_of(records: Sequence[bytes]) -> tuple[object, ...]:
    """As the engine takes records."""
    if isinstance(records, Spans):
        return ((records.window, records.spans, records.census),)
    return ((records, None, records.census),) if isinstance(records, Loose) else tuple(records)
