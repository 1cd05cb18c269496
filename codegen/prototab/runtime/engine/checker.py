"""Has the engine check an input, in place of parsing it."""

from collections.abc import Sequence
from typing import Any

from .schema import schema_of


class Checker:
    def __init__(self, engine: Any, root: Any) -> None:
        self._engine, self.schema = engine, schema_of(engine, root)

    def check(self, records: Sequence[bytes]) -> None:
        self._engine.check(self.schema, tuple(records))

    def inspect(self, records: Sequence[bytes]) -> int | None:
        try:
            return int(self._engine.check(self.schema, tuple(records)))
        except self._engine.Declined:
            return None
