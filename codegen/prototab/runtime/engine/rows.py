"""A table's rows from the engine. Where it declines, the generated loop goes on from that row."""

import copy
import sys
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

import orjson

from ..tables.cells import Change, Convert, for_data, for_json, for_text, shows_hex
from ..tables.source import Record, Source
from . import Plan
from .messages import json_function, parser
from .parts import Parts, Pass

_Piece = TypeVar("_Piece")
_Take = Callable[[Any], tuple[int, _Piece]]
_InPython = Callable[[Source], Iterator[_Piece]]

_GVIZ, _JSON_LINES, _CSV = range(3)
_TEXT_BYTES, _RECORDS = 2**18, 512
_ARROW_INPUT_BYTES = 2**22
_SIGNS_EXPONENTS = b"+" in orjson.dumps(1e16)


class NativeRows:
    """Each way to the rows takes the table, and what encodes a table in Python."""

    def __init__(
        self, engine: Any, plan: Plan, parts: Parts, plain: Source, again: Callable[[Any], Source]
    ) -> None:
        """`plain` is the table without the engine. `again` sets it up for another input."""
        self._engine, self._plan, self._parts = engine, plan, parts
        self._plain, self._again = plain, again

    def records(self, source: Source) -> Iterator[Record]:
        declared = source.shape.columns
        # The cell after a plan's last is null.
        cells = [at if at in source.positions else len(declared) for at in range(len(declared))]
        parsers = [(at, parse) for at, c in enumerate(declared) if (parse := parser(c.cell_type))]

        def take(run: Any) -> tuple[int, Iterator[Record]]:
            count, records = self._engine.records(run, _RECORDS)
            return count, map(partial(_parsed, parsers), records) if parsers else iter(records)

        def in_python(rest: Source) -> Iterator[Iterator[Record]]:
            yield rest.records()

        return chain.from_iterable(self._pieces(source, cells, {}, take, in_python))

    def gviz(self, source: Source, in_python: _InPython[bytes]) -> Iterator[bytes]:
        def after_a_comma(rest: Source) -> Iterator[bytes]:
            chunks = in_python(rest)
            return chain((b"," + first for first in islice(chunks, 1)), chunks)

        chunks = self._lines(source, _GVIZ, for_text, after_a_comma)
        return chain((first[1:] for first in islice(chunks, 1)), chunks)

    def json_lines(self, source: Source, in_python: _InPython[bytes]) -> Iterator[bytes]:
        return self._lines(source, _JSON_LINES, for_json, in_python)

    def csv(
        self, source: Source, separator: str, raw: bool, in_python: _InPython[str]
    ) -> Iterator[str]:
        def encoded(rest: Source) -> Iterator[bytes]:
            return map(str.encode, in_python(rest))

        chunks = self._lines(source, _CSV, for_text, encoded, separator, not raw)
        return map(bytes.decode, chunks)

    def arrow(
        self, source: Source, arrow: Any, schema: Any, size: int, in_python: _InPython[Any]
    ) -> Iterator[Any]:
        """Record batches of about `size` bytes."""
        if not hasattr(schema, "__arrow_c_schema__"):  # Before pyarrow 14.
            return in_python(self._rest(source, None, 0, 0))
        layout = schema.__arrow_c_schema__()

        def take(run: Any) -> tuple[int, Any]:
            count, array = self._engine.arrow(run, size, layout)
            return count, count and arrow.record_batch(_Exported(schema, array))

        conversions = _conversions(source, for_data, hex_fields=())
        cells = source.positions
        return self._pieces(source, cells, conversions, take, in_python, _ARROW_INPUT_BYTES)

    def _lines(
        self,
        source: Source,
        format_: int,
        change: Callable[[Any, Any], Change],
        in_python: _InPython[bytes],
        separator: str = ",",
        guards_formulas: bool = False,
    ) -> Iterator[bytes]:
        hexed = source.hex_fields
        columns = [(column.id, shows_hex(hexed, column.field)) for column in source.columns]
        style = format_, separator, guards_formulas, _SIGNS_EXPONENTS, columns

        def take(run: Any) -> tuple[int, bytes]:
            piece: tuple[int, bytes] = self._engine.lines(run, _TEXT_BYTES, *style)
            return piece

        conversions = _conversions(source, partial(change, hexed), hexed)
        return self._pieces(source, source.positions, conversions, take, in_python)

    def _pieces(
        self,
        source: Source,
        cells: Sequence[int],
        conversions: Mapping[int, Convert],
        take: _Take[_Piece],
        in_python: _InPython[_Piece],
        part_size: int = 0,
    ) -> Iterator[_Piece]:
        rest = yield from self._while_accepted(source, cells, conversions, take, part_size)
        if rest:
            yield from in_python(rest)

    def _while_accepted(
        self,
        source: Source,
        cells: Sequence[int],
        conversions: Mapping[int, Convert],
        take: _Take[_Piece],
        part_size: int,
    ) -> Generator[_Piece, None, Source | None]:
        """Ends with the table of the rows that are left to Python, if any are."""
        engine, shape = self._engine, source.shape
        places = {shape.columns[cell].id: cells.index(cell) for cell in source.positions}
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
            _note_decline(source.name, str(reason))
            return self._rest(source, pass_, done_before_part, done)
        return None

    def _rest(self, source: Source, pass_: Pass | None, done_before_part: int, done: int) -> Source:
        arrived: list[bool] = []
        replay = pass_ and pass_.replay(partial(arrived.append, True))
        rest = copy.copy(self._plain)
        rest.hex_fields = source.hex_fields
        if not (done or replay):
            return rest
        if replay:
            plain = copy.copy(self._again(replay))
            limit, plain.shape = plain.shape.limit, plain.shape._replace(limit=None)
            rows = (record for record in plain.records() if arrived)
            stop = None if limit is None else limit - done_before_part
            left = islice(rows, done - done_before_part, stop)
        else:
            left = islice(self._plain.records(), done, None)
        return rest.with_records(left.__iter__)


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
    source: Source, change: Callable[[Any], Change], hex_fields: Any
) -> dict[int, Convert]:
    """For the cells that the engine cannot write: messages, and base64 that is to be hex."""
    found: dict[int, Convert] = {}
    for at, column in enumerate(source.columns):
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
