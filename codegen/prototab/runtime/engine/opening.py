"""Reads an input for the engine, and gives each table that has a plan its way to the engine."""

import importlib
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ..inputs import Abridged, Data, Feed, Input, read
from ..slots import Slot
from ..table import Table
from ..tables.loops import Loops
from . import Plans
from .checker import Checker
from .parts import Parts
from .rows import NativeRows

_Slots = Callable[[Any], Iterable[Slot]]


class Opened:
    """One input. As far as it can, protobuf parses only what is needed to set the tables up."""

    def __init__(
        self,
        engine: Any,
        module: str,
        input_: Input,
        data: Data | Feed,
        in_batches: bool,
        copies: bool,
    ) -> None:
        """`module` is the tool's."""
        package, _, name = module.rpartition(".tools.")
        plans: Plans = importlib.import_module(f"{package}._plans.{name}").PLANS
        self._engine, self._plans, self._input = engine, plans, input_
        self._checker = Checker(engine, input_.message.DESCRIPTOR, plans.lists_needed)
        found = read(input_, data, in_batches, copies, self._checker)
        self._abridged = found if isinstance(found, Abridged) else None
        self.message = found.message if isinstance(found, Abridged) else found

    def slots(self, set_up: _Slots) -> Iterator[Slot]:
        raw, whole = None, None
        if self._abridged:
            raw = self._abridged.raw
            whole = self._abridged.whole and _Whole(set_up, self._abridged.whole)
        parts = Parts(self._engine, self._checker, self._input, self.message, raw)
        for place, slot in enumerate(set_up(self.message)):
            if isinstance(slot, Table) and isinstance(loops := slot.source, Loops):
                if whole:
                    loops = _from_other(loops, partial(whole.source, place))
                if plan := self._plans.tables.get(slot.name):
                    again = partial(_source_at, set_up, place)
                    loops = NativeRows(self._engine, plan, parts, loops, again)
                slot = slot.replace(source=loops)
            yield slot


def _from_other(own: Loops, other: Callable[[], Loops]) -> Loops:
    def fill(cells: Any) -> Iterator[None]:
        found = other().fill
        assert found
        return found(cells)

    return Loops(own.shape, own.positions, lambda: other().loop(), own.fill and fill)


def _source_at(set_up: _Slots, place: int, message: Any) -> Loops:
    return _Whole(set_up, lambda: message).source(place)


class _Whole:
    """The tables of the whole input, which is parsed when Python first needs it."""

    def __init__(self, set_up: _Slots, parse: Callable[[], Any]) -> None:
        self._set_up, self._parse = set_up, parse
        self._pending: Iterator[Slot] | None = None
        self._slots: list[Slot] = []
        self._lock = threading.Lock()

    def source(self, place: int) -> Loops:
        with self._lock:
            try:
                self._pending = self._pending or iter(self._set_up(self._parse()))
                while len(self._slots) <= place:
                    self._slots.append(next(self._pending))
            except BaseException:  # A generator cannot go on after an interrupt.
                self._pending, self._slots = None, []
                raise
            source = self._slots[place]
        assert isinstance(source, Table) and isinstance(source.source, Loops)
        return source.source
