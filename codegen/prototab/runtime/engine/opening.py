"""Reads an input for the engine, and gives each table that has a plan its way to the engine."""

import importlib
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ..inputs import Data, Feed, Input, read
from ..inputs.batches import records_behind
from ..inputs.sharing import alone
from ..inputs.unparsed import UnparsedMessage
from ..slots import PLACEHOLDER, Entry, limited, new_table
from ..table import Table
from ..tables.shape import Shape
from ..values.lazy import once
from . import Plan, Plans
from .checker import Checker
from .fallbacks import Fallbacks, log_decline
from .parts import Part, Parts
from .rows import NativeRows
from .totals import Totals


class Opened:
    """One input. A message that the engine has checked is parsed when Python first needs it."""

    def __init__(
        self,
        engine: Any,
        module: str,
        input_: Input,
        data: Data | Feed,
        in_batches: bool,
        copies: bool,
        params: Mapping[str, object],
    ) -> None:
        """`module` is the tool's."""
        package, _, name = module.rpartition(".tools.")
        self.plans: Plans = importlib.import_module(f"{package}._plans.{name}").PLANS
        checker = Checker(engine, input_.message.DESCRIPTOR)
        self.message = read(input_, data, in_batches, copies, checker)
        warn = data.tell_of_speed if isinstance(data, Feed) else None
        fallbacks = Fallbacks(partial(_size_of, self.message), warn)
        self._is_long_list = input_.many and records_behind(self.message) is not None
        self.parts = Parts(engine, checker, input_, self.message, params, fallbacks)

    def entries(
        self, generated: Callable[[Any], Iterable[Entry]], shapes: Sequence[Shape]
    ) -> Iterator[Entry]:
        message, lock = self.message, threading.Lock()
        is_unparsed = isinstance(message, UnparsedMessage)
        listed = once(lambda: list(generated(message.parse() if is_unparsed else message)))

        def in_python(place: int) -> Any:
            with lock, alone():
                return listed()[place]()

        by_name = {shape.name: shape for shape in shapes}
        for place, (name, set_up) in enumerate(self.plans.set_ups):
            entry = partial(in_python, place)
            is_totalled = isinstance(set_up, Plan) and self._is_long_list
            if not (set_up and (is_unparsed or is_totalled)):
                yield partial(self._in_python, entry)
            elif name in by_name:
                yield partial(self._in_engine, by_name[name], set_up, entry)
            else:  # It has no columns.
                yield lambda: PLACEHOLDER

    def _in_python(self, entry: Callable[[], Any]) -> Any:
        slot = entry()
        return self._with_rows(slot, entry) if isinstance(slot, Table) else slot

    def _in_engine(self, shape: Shape, plan: Plan | bool, entry: Callable[[], Any]) -> Any:
        """A plan gives one row, or none if `when` drops the table."""
        engine = self.parts.engine
        rows: Any = [((), (), (), ())]
        try:
            if isinstance(plan, Plan):
                # Of a stream it needs only totals, and no records.
                part = Part((), 0, None, 0) if self._is_long_list else None
                plan = Totals(self.plans, self.parts).filled_in(plan)
                rows = engine.records(self.parts.start(plan, part, range(4)), 1)[1]
        except engine.Declined as reason:
            log_decline(shape.name, reason)
            return self._in_python(entry)
        if not rows:
            return PLACEHOLDER if shape.name in self.plans.placeholders else None
        shown, series, named, limit = rows[0]
        table = new_table(
            limited(shape, **dict(limit)) if limit else shape,
            lambda: entry().source.loop(),
            shown=dict(shown),
            series=dict(series),
            properties={name: value for name, value in named if value is not None},
        )
        return self._with_rows(table, entry)

    def _with_rows(self, table: Any, entry: Callable[[], Any]) -> Any:
        plan = self.plans.of(table.name)
        rows = NativeRows(table.source, lambda: entry().source, self.parts, plan)
        return table.replace(source=rows)


def _size_of(message: object) -> int:
    """How much of the input has been read, if it is large."""
    if (records := records_behind(message)) is not None:
        return records.size
    return len(message.raw) if isinstance(message, UnparsedMessage) else 0
