"""A table's rows from the engine. What it declines of a part comes from the generated loop."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count, islice
from operator import itemgetter
from typing import Any

from ..parallel import in_order
from ..tables.loops import Loops
from ..tables.rows import Encoding, Record
from . import Plan
from .fallbacks import WOULD_HOLD
from .parts import ANY_USE, Part, Parts, Use
from .ways import Way, to_records, way_of

_NO_LIMIT = 2**62
_WORTH_A_THREAD, _LONG_STREAM = 2**19, 2**26
_Taken = tuple[Any, ...]


class NativeRows(Loops):
    def __init__(
        self, like: Loops, plain: Callable[[], Loops], parts: Parts, plan: Plan | str
    ) -> None:
        """`plain` gives the generated loops, for which it may have to parse the input.

        In place of a plan, a text says why there is none, as the words that follow "it".
        """
        super().__init__(like.shape, like.positions, like.loop)
        shape = like.shape
        self._is_cut = isinstance(plan, Plan) and plan.piecewise is not None and not shape.order_by
        would_hold = parts.stream is not None and shape.streams and not self._is_cut
        self.plan = WOULD_HOLD if would_hold and isinstance(plan, Plan) else plan
        self.plain, self.parts, self._engine = plain, parts, parts.engine

    def declared(self) -> Iterator[Record]:
        columns = self.shape.columns
        # The cell after a plan's last is null.
        cells = [at if at in self.positions else len(columns) for at in range(len(columns))]
        way = to_records(
            self._engine, columns, partial(self.parts.fallbacks.hand_over, self.shape.name)
        )
        return chain.from_iterable(
            self._pieces(self.plan, cells, way, lambda rest: [rest.declared()])
        )

    def batches(self, encoding: Encoding[Any]) -> Iterator[Any]:
        own = {self.shape.columns[at].id: at for at in self.positions}
        ids = needed = [*(encoding.widened or own)]
        way = way_of(self._engine, self.parts.schema, encoding)
        if not (way and self.positions):
            return self.plain().batches(encoding)
        if is_partial := encoding.name == "survey":
            needed = [*encoding.options["ids"], *(key.column for key in self.shape.order_by)]
            needed += ids * encoding.options["is_thorough"]
            needed = [id_ for id_ in dict.fromkeys(needed) if id_ in ids]
        cells = [own.get(id_, len(self.shape.columns)) for id_ in needed]
        spreads = sorted((ids.index(k.column.id), k.keys, k.steps()) for k in encoding.spread)
        reshaping = encoding.first_cells, spreads, encoding.chosen, encoding.table.hex_fields
        return self._pieces(
            self.plan,
            cells,
            way,
            lambda rest: rest.batches(encoding),
            Use(is_partial, encoding.name == "arrow" and not (spreads or encoding.chosen)),
            reshaping if encoding.is_reshaped and not is_partial else None,
        )

    def _pieces(
        self,
        plan: Plan | str,
        cells: Sequence[int],
        way: Way,
        in_python: Callable[[Loops], Iterable[Any]],
        use: Use = ANY_USE,
        reshaping: tuple[object, ...] | None = None,
    ) -> Iterator[Any]:
        """The engine gives a batch whole or not at all, so no row is lost or written twice."""
        engine, shape, parts = self._engine, self.shape, self.parts
        if isinstance(plan, str):
            yield from parts.fallbacks.watching(shape.name, f"it {plan}", in_python(self.plain()))
            return
        places = {
            column.id: cells.index(at) for at, column in enumerate(shape.columns) if at in cells
        }
        order = [(places[id_], descending) for id_, descending in shape.order_by if id_ in places]
        left = min(_NO_LIMIT if shape.limit is None else shape.limit, _NO_LIMIT)
        if shape.limit is not None:  # Reading ahead could meet damage that Python never sees.
            way = way._replace(part_size=0, ahead=0)

        def natively(part: Part | None) -> Iterator[_Taken]:
            limit = -1 if shape.limit is None else left
            run = parts.start(plan, part, cells, order, limit, use)
            if reshaping:
                engine.reshape(run, *reshaping)
            while (taken := way.take(run))[0]:
                yield taken

        def work(
            part: Part | None,
        ) -> tuple[Callable[[], tuple[Part | None, Iterator[_Taken]]], bool]:
            ahead = way.ahead if part and part.size >= _WORTH_A_THREAD else 0
            return lambda: (part, _started(natively(part), ahead)), bool(ahead)

        each: Iterable[Part | None] = [None]
        if self._is_cut and parts.stream is not None:
            each = parts.of_stream(plan, way.part_size, way.is_timely)
        is_long = parts.stream is not None and parts.stream.size >= _LONG_STREAM
        for part, batches in in_order(map(work, each if left else ()), is_long, per_core=3):
            done, reason = 0, None
            try:
                for taken in batches:
                    done += taken[0]
                    yield way.finish(*taken)
            except engine.Declined as error:
                reason = str(error)
            if reason:
                rest, numbers = self.plain(), count(done)
                if part or done:
                    rows = rest.loop(part.items(), part.before) if part else rest.declared()
                    counted = zip(islice(rows, done, left), numbers, strict=False)
                    rest = rest.with_records(partial(map, itemgetter(0), counted))
                size = part.size if part else None
                yield from parts.fallbacks.watching(shape.name, reason, in_python(rest), size)
                done = next(numbers)
            if not (left := left - done):
                break


def _started(batches: Iterator[_Taken], most: int) -> Iterator[_Taken]:
    """Takes the first so many now. A failure among them waits for its turn."""
    taken: list[_Taken] = []
    failure = None
    try:
        taken.extend(islice(batches, most))
    except Exception as error:
        failure = error

    def replayed() -> Iterator[_Taken]:
        while taken:
            yield taken.pop(0)
        if failure:
            raise failure
        yield from batches

    return replayed()
