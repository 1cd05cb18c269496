"""A table's rows from the engine. What it declines of a part comes from the generated loop."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count, islice
from operator import itemgetter
from typing import Any

from ..tables.cells import Change, for_data
from ..tables.kinds.base import Convert
from ..tables.loops import Loops
from ..tables.rows import Encoding, Record, Writable
from . import Plan
from .lines import FORMATS, taking_lines
from .messages import parser
from .parts import Part, Parts, items_of

_Take = Callable[[Any], tuple[int, Any]]
"""Gives the next batch of a run, and first its number of rows."""
_Way = tuple[Mapping[int, Convert], _Take, int]
"""To write rows: what Python changes of the cells, how to take them, and a part's least size."""

_RECORDS = 512
_ARROW_INPUT_BYTES = 2**22
_NO_LIMIT = 2**62


class NativeRows(Loops):
    def __init__(
        self, like: Loops, plain: Callable[[], Loops], parts: Parts, plan: Plan | None
    ) -> None:
        """`plain` gives the generated loops, for which it may have to parse the input."""
        super().__init__(like.shape, like.positions, like.loop)
        self._plain, self._parts, self._plan, self._engine = plain, parts, plan, parts.engine

    def declared(self) -> Iterator[Record]:
        columns = self.shape.columns
        # The cell after a plan's last is null.
        cells = [at if at in self.positions else len(columns) for at in range(len(columns))]
        parsers = [(at, parse) for at, c in enumerate(columns) if (parse := parser(c.cell_type))]

        def take(run: Any) -> tuple[int, Iterator[Record]]:
            count, records = self._engine.records(run, _RECORDS)
            return count, map(partial(_parsed, parsers), records) if parsers else iter(records)

        pieces = self._pieces(cells, {}, take, 0, lambda rest: [rest.declared()])
        return chain.from_iterable(pieces)

    def batches(self, encoding: Encoding[Any]) -> Iterator[Any]:
        table, options = encoding.table, encoding.options
        if encoding.name in FORMATS:
            way = self._lines(encoding)
        # Before pyarrow 14, a schema cannot be handed over.
        elif hasattr(options.get("schema"), "__arrow_c_schema__"):
            way = self._arrow(table, **options)
        else:
            return self._plain().batches(encoding)
        return self._pieces(self.positions, *way, lambda rest: rest.batches(encoding))

    def _arrow(
        self,
        table: Writable,
        arrow: Any,
        schema: Any,
        size: int,
        refined: Callable[[Sequence[int]], Any],
    ) -> _Way:
        """`refined` gives the schema with nanoseconds in those columns."""
        layout, refines = schema.__arrow_c_schema__(), table.time_unit is None

        def take(run: Any) -> tuple[int, Any]:
            count, array, fine = self._engine.arrow(run, size, layout, refines)
            return count, count and arrow.record_batch(_Exported(refined(fine), array))

        return _conversions(table, for_data), take, _ARROW_INPUT_BYTES

    def _lines(self, encoding: Encoding[Any]) -> _Way:
        take_lines, guard = taking_lines(self._engine, encoding), encoding.options.get("guard")

        def take(run: Any) -> tuple[int, bytes]:
            count, text, guarded = take_lines(run)
            if guard:
                guard.changed += guarded
            return count, text

        return {}, take, 0

    def _pieces(
        self,
        cells: Sequence[int],
        conversions: Mapping[int, Convert],
        take: _Take,
        part_size: int,
        in_python: Callable[[Loops], Iterable[Any]],
    ) -> Iterator[Any]:
        """The engine gives a batch whole or not at all, so no row is lost or written twice."""
        engine, shape, plan = self._engine, self.shape, self._plan
        is_stream = self._parts.stream is not None
        field = plan.piecewise if plan and is_stream and not shape.order_by else None
        # The engine would have to hold a stream that Python only passes over.
        if not (plan and cells) or (is_stream and shape.streams and field is None):
            yield from in_python(self._plain())
            return
        places = {shape.columns[cell].id: cells.index(cell) for cell in self.positions}
        order = [(places[id_], descending) for id_, descending in shape.order_by if id_ in places]
        # Reading ahead of a limit could meet damage that Python never sees.
        size = part_size if shape.limit is None else 0
        parts: Iterable[Part] = [None] if field is None else self._parts.of_stream(size)
        left, before = min(_NO_LIMIT if shape.limit is None else shape.limit, _NO_LIMIT), 0
        for part in parts if left else ():
            done, limit, is_declined = 0, -1 if shape.limit is None else left, False
            try:
                run = self._parts.start(plan, part, cells, before, order, limit, conversions)
                while (taken := take(run))[0]:
                    done += taken[0]
                    yield taken[1]
                before += engine.outermost_items(run)
            except engine.Declined as reason:
                note_decline(shape.name, reason)
                is_declined = True
            if is_declined and not (part or done):
                yield from in_python(self._plain())
            elif is_declined:
                plain, items, numbers = self._plain(), items_of(part or (), field), count(done)
                rows = islice(plain.loop(items, before) if part else plain.declared(), done, left)
                counted = map(itemgetter(0), zip(rows, numbers, strict=False))
                yield from in_python(plain.with_records(counted.__iter__))
                done, before = next(numbers), before + len(items)
            if not (left := left - done):
                break


class _Exported:
    """A record batch, as Arrow's PyCapsule interface passes one."""

    def __init__(self, schema: Any, array: object) -> None:
        self._schema, self._array = schema, array

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._schema.__arrow_c_schema__(), self._array


def _conversions(table: Writable, change: Callable[[Any], Change]) -> dict[int, Convert]:
    """For the cells that the engine cannot write: those with messages that become structs."""
    found: dict[int, Convert] = {}
    for at, column in enumerate(table.columns):
        if (parse := parser(column.cell_type)) and (convert := change(column)[1]):
            found[at] = partial(_converted, parse, convert)
    return found


def _converted(parse: Convert, convert: Convert, cell: object) -> object:
    return convert(parse(cell))


def _parsed(parsers: Sequence[tuple[int, Convert]], record: Record) -> Record:
    cells = list(record)
    for at, parse in parsers:
        cells[at] = parse(cells[at])
    return tuple(cells)


def note_decline(table: str, reason: Exception) -> None:
    # Importing it takes time, and nobody listens who has not.
    if logging := sys.modules.get("logging"):
        logger = logging.getLogger("prototab.native")
        logger.debug("the table %s goes on in Python: %s", table, str(reason))
