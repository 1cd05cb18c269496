"""Values of a whole stream, which the engine computes from each part for the plans that use them."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from ..values.containers import present
from . import Plan, Plans
from .literals import spelt
from .parts import Part, Parts

_COMBINED: dict[str, Callable[[Iterable[Any]], object]] = {
    "min": lambda values: min(present(values), default=None),
    "max": lambda values: max(present(values), default=None),
    "sum": sum,
    "any": any,
    "all": all,
}
_TOTAL = re.compile(r'\(param\s+"([\w.-]+\.(\w+)\.\d+)"\)')
_PART_BYTES = 2**22


def total_name(owner: str, function: str, number: int) -> str:
    """Of a total's plan, which no table can have. `function` combines what the parts give."""
    return f"{owner}.{function}.{number}"


class Totals:
    """Its methods raise the engine's `Declined`."""

    def __init__(self, plans: Plans, parts: Parts, is_whole: bool = False) -> None:
        """With `is_whole`, the input is in memory."""
        self._plans, self._parts, self._is_whole = plans, parts, is_whole
        self._known: dict[str, str] = {}

    def filled_in(self, plan: Plan) -> Plan:
        return plan._replace(text=_TOTAL.sub(self._total, plan.text))

    def value(self, name: str, part: Part | None) -> Any:
        """What the plan of that name gives."""
        run = self._parts.start(self._plan(name), part, range(1))
        return self._parts.engine.records(run, 1)[1][0][0]

    def _plan(self, name: str) -> Plan:
        if name not in self._plans.tables:
            raise self._parts.engine.Declined("only Python can compute what it needs first")
        return self._plans.tables[name]

    def _total(self, param: re.Match[str]) -> str:
        name, function = param.groups()
        if name not in self._known:
            # One that may stop early must not read ahead, to damage that Python never sees.
            is_sound = self._parts.stream is None or self._parts.stream.is_checked
            size = 0 if function in ("any", "all") and not is_sound else _PART_BYTES
            each = [None] if self._is_whole else self._parts.of_stream(self._plan(name), size)
            self._known[name] = spelt(_COMBINED[function](map(partial(self.value, name), each)))
        return self._known[name]
