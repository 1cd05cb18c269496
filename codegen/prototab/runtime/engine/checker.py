"""Has the engine check an input, in place of parsing it."""

from collections.abc import Sequence
from typing import Any

from ..inputs.spans import Spans
from .schema import schema_of


class Checker:
    def __init__(self, engine: Any, root: Any) -> None:
        self._engine, self.schema = engine, schema_of(engine, root)
        self.cut = engine.cut

    def check(self, records: Sequence[bytes]) -> int:
        return int(self._engine.check(self.schema, windows_of(records)))

    def inspect(self, records: Sequence[bytes]) -> int | None:
        try:
            return self.check(records)
        except self._engine.Declined:
            return None


def windows_of(records: Sequence[bytes]) -> tuple[object, ...]:
    """As the engine takes records."""
    if isinstance(records, Spans):
        return ((records.window, records.spans, records.census),)
    return tuple(records)
