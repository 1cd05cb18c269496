"""A table's rows from the engine. Where it declines, the generated loop goes on from that row."""

import sys
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

import orjson

from ..tables.cells import Change, for_data, for_json, for_text
from ..tables.kinds.base import Convert
from ..tables.kinds.text import shows_hex
from ..tables.loops import Loops
from ..tables.rows import Encoding, Record, Writable
from . import Plan
from .messages import json_function, parser
from .parts import Parts, Pass

_Piece = TypeVar("_Piece")
_Take = Callable[[Any], tuple[int, _Piece]]

_LINES = {"gviz": (0, for_text), "jsonl": (1, for_json), "csv": (2, for_text)}
"""The encodings that the engine writes as text: its number for each, and what changes cells."""
_TEXT_BYTES, _RECORDS = 2**18, 512
_ARROW_INPUT_BYTES = 2**22
_SIGNS_EXPONENTS = b"+" in orjson.dumps(1e16)


class NativeRows(Loops):
    def __init__(
        self, engine: Any, plan: Plan, parts: Parts, plain: Loops, again: Callable[[Any], Loops]
    ) -> None:
        """`plain` has the rows without the engine. `again` sets them up for another input."""
        super().__init__(plain.shape, plain.positions, plain.loop)
        self._engine, self._plan, self._parts = engine, plan, parts
        self._plain, self._again = plain, again

    def declared(self) -> Iterator[Record]:
        columns = self.shape.columns
        # The cell after a plan's last is null.
        cells = [at if at in self.positions else len(columns) for at in range(len(columns))]
        parsers = [(at, parse) for at, c in enumerate(columns) if (parse := parser(c.cell_type))]

        def take(run: Any) -> tuple[int, Iterator[Record]]:
            count, records = self._engine.records(run, _RECORDS)
            return count, map(partial(_parsed, parsers), records) if parsers else iter(records)

        def batches() -> Iterator[Iterator[Record]]:
            if rest := (yield from self._while_accepted(cells, {}, take, 0)):
                yield rest.declared()

        return chain.from_iterable(batches())

    def batches(self, encoding: Encoding[Any]) -> Iterator[Any]:
        table, rest = encoding.table, self._plain
        if encoding.name in _LINES:
            rest = yield from self._lines(table, *_LINES[encoding.name], **encoding.options)
        # Before pyarrow 14, a schema cannot be handed over.
        elif hasattr(encoding.options.get("schema"), "__arrow_c_schema__"):
            rest = yield from self._arrow(table, **encoding.options)
        if rest:
            yield from rest.batches(encoding)

    def _arrow(self, table: Writable, arrow: Any, schema: Any, size: int) -> Any:
        layout = schema.__arrow_c_schema__()

        def take(run: Any) -> tuple[int, Any]:
            count, array = self._engine.arrow(run, size, layout)
            return count, count and arrow.record_batch(_Exported(schema, array))

        conversions = _conversions(table, for_data, hex_fields=())
        return self._while_accepted(self.positions, conversions, take, _ARROW_INPUT_BYTES)

    def _lines(
        self,
        table: Writable,
        format_: int,
        change: Callable[[Any, Any], Change],
        separator: str = ",",
        guards: bool = False,
    ) -> Any:
        hexed = table.hex_fields
        columns = [(column.id, shows_hex(hexed, column.field)) for column in table.columns]
        style = format_, separator, guards, _SIGNS_EXPONENTS, columns

        def take(run: Any) -> tuple[int, bytes]:
            piece: tuple[int, bytes] = self._engine.lines(run, _TEXT_BYTES, *style)
            return piece

        conversions = _conversions(table, partial(change, hexed), hexed)
        return self._while_accepted(self.positions, conversions, take, 0)

    def _while_accepted(
        self,
        cells: Sequence[int],
        conversions: Mapping[int, Convert],
        take: _Take[_Piece],
        part_size: int,
    ) -> Generator[_Piece, None, Loops | None]:
        """Ends with the table of the rows that are left to Python, if any are."""
        engine, shape = self._engine, self.shape
        places = {shape.columns[cell].id: cells.index(cell) for cell in self.positions}
        order = [(places[id_], descending) for id_, descending in shape.order_by if id_ in places]
        pool = self._parts.input.message.DESCRIPTOR.file.pool
        json = (json_function(pool, *wanted) for wanted in self._plan.json_functions)
        functions = (*json, *conversions.values())
        converted = [(at, i) for i, at in enumerate(conversions, len(self._plan.json_functions))]
        piecewise = self._plan.piecewise and not shape.order_by
        # Reading ahead of a limit could meet damage that Python never sees.
        size = (part_size if shape.limit is None else 0) if piecewise else None
        done = done_before_part = items = 0
        pass_ = self._parts.start()
        try:
            if not cells:
                raise engine.Declined("all columns are dropped")
            if pass_.is_over_a_stream and shape.streams and not piecewise:
                raise engine.Declined("the stream would have to be held")
            plan = _parsed_plan(engine, self._plan.text)
            for part in pass_.parts(size) if shape.limit != 0 else ():
                most = -1 if shape.limit is None else min(shape.limit - done, 2**62)
                run = engine.start(plan, part, items, functions, cells, order, most, converted)
                while (taken := take(run))[0]:
                    done += taken[0]
                    yield taken[1]
                if done == shape.limit:
                    break
                done_before_part, items = done, items + engine.outermost_items(run)
        except engine.Declined as reason:
            _note_decline(shape.name, str(reason))
            return self._rest(pass_, done_before_part, done)
        return None

    def _rest(self, pass_: Pass, done_before_part: int, done: int) -> Loops:
        arrived: list[bool] = []
        replay = pass_.replay(partial(arrived.append, True))
        if not (done or replay):
            return self._plain
        if replay:
            plain = self._again(replay)
            limit, plain.shape = plain.shape.limit, plain.shape._replace(limit=None)
            rows = (record for record in plain.declared() if arrived)
            stop = None if limit is None else limit - done_before_part
            left = islice(rows, done - done_before_part, stop)
        else:
            left = islice(self._plain.declared(), done, None)
        return self._plain.with_records(left.__iter__)


class _Exported:
    """A record batch, as Arrow's PyCapsule interface passes one."""

    def __init__(self, schema: Any, array: object) -> None:
        self._schema, self._array = schema, array

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._schema.__arrow_c_schema__(), self._array


@lru_cache(1024)
def _parsed_plan(engine: Any, text: str) -> Any:
    return engine.plan(text)


def _conversions(
    table: Writable, change: Callable[[Any], Change], hex_fields: Any
) -> dict[int, Convert]:
    """For the cells that the engine cannot write: messages, and base64 that is to be hex."""
    found: dict[int, Convert] = {}
    for at, column in enumerate(table.columns):
        is_hex_text = column.kind != "bytes" and shows_hex(hex_fields, column.field)
        parse = parser(column.cell_type)
        if (is_hex_text or parse) and (convert := change(column)[1]):
            found[at] = partial(_converted, parse, convert)
    return found


def _converted(parse: Convert | None, convert: Convert, cell: object) -> object:
    return convert(parse(cell) if parse else cell)


def _parsed(parsers: Sequence[tuple[int, Convert]], record: Record) -> Record:
    cells = list(record)
    for at, parse in parsers:
        cells[at] = parse(cells[at])
    return tuple(cells)


def _note_decline(table: str, reason: str) -> None:
    # Importing it takes time, and nobody listens who has not.
    if logging := sys.modules.get("logging"):
        logger = logging.getLogger("prototab.native")
        logger.debug("the table %s goes on in Python: %s", table, reason)
