"""The ways to take a run's rows from the engine: one for each encoding that it knows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..tables.kinds.text import shows_hex
from ..tables.members import fits_a_struct, members
from ..tables.rows import Encoding, Record
from ..tables.shape import Column, messages_in
from .messages import parser

_FORMATS = {"gviz": 0, "jsonl": 1, "csv": 2}
"""The encodings that the engine writes as text, with its number for each."""
_TEXT_BYTES, _RECORDS, _FEW_ROWS = 2**18, 512, 2**12


class Way(NamedTuple):
    take: Callable[[Any], tuple[Any, ...]]
    """Gives what a run has next, and first its number of rows. Any thread may call it."""
    finish: Callable[..., Any]
    """Makes a batch of that, when its turn has come."""
    part_size: int = 0
    """How many bytes of a stream a run is to have at least."""
    ahead: int = 0
    """How many times a run may be taken from before its turn."""
    is_timely: bool = False
    """Whether a part may be shorter when its records are slow to come."""


def way_of(engine: Any, schema: object, encoding: Encoding[Any]) -> Way | None:
    if encoding.name in _FORMATS:
        return _lines(engine, encoding)
    if encoding.name == "survey":
        options = encoding.options
        return _survey(engine, options["ids"], options["add"], options["most"])
    if encoding.name == "filled":
        return Way(
            lambda run: engine.survey(run, 0, _FEW_ROWS),
            lambda count, _, flags: (count, flags),
            2**20,
            4,
        )
    # Before pyarrow 14, a schema cannot be handed over.
    if hasattr(encoding.options.get("schema"), "__arrow_c_schema__"):
        return _arrow(engine, schema, encoding)
    return None


def to_records(engine: Any, columns: Sequence[Column], note: Callable[[int], None]) -> Way:
    """`note` gets the number of rows in each batch."""
    parsers = [(at, parse) for at, c in enumerate(columns) if (parse := parser(c.cell_type))]

    def parsed(record: Record) -> Record:
        cells = list(record)
        for at, parse in parsers:
            cells[at] = parse(cells[at])
        return tuple(cells)

    def finish(count: int, records: list[Record]) -> Iterator[Record]:
        note(count)
        return map(parsed, records) if parsers else iter(records)

    return Way(lambda run: engine.records(run, _RECORDS), finish)


def _survey(engine: Any, ids: Sequence[str], add: Callable[[Any], None], most: int) -> Way:
    def finish(count: int, tallies: Any) -> int:
        add(tallies)
        return count

    # One who asks for few rows at a time may want only the first.
    pace = (2**21, 16) if most > _FEW_ROWS else (2**18, 0)
    return Way(lambda run: engine.survey(run, len(ids), most)[:2], finish, *pace)


def _arrow(engine: Any, schema: object, encoding: Encoding[Any]) -> Way:
    table, options = encoding.table, encoding.options
    lossless = [column.lossless for column in table.columns]
    layout = options["schema"].__arrow_c_schema__()
    builder = engine.arrow_builder(schema, layout, lossless)

    def take(run: Any) -> Any:
        return engine.arrow(run, builder, options["size"], table.time_unit is None)

    def finish(_: int, array: object, fine: Sequence[int]) -> Any:
        return options["arrow"].record_batch(_Exported(options["refined"](fine), array))

    return Way(take, finish, 3 * 2**19, 8)


class _Exported:
    """A record batch, as Arrow's PyCapsule interface passes one."""

    def __init__(self, schema: Any, array: object) -> None:
        self._schema, self._array = schema, array

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._schema.__arrow_c_schema__(), self._array


def _lines(engine: Any, encoding: Encoding[Any]) -> Way:
    table, options = encoding.table, encoding.options
    hexed, guard = table.hex_fields, options.get("guard")
    columns = [
        (c.id, shows_hex(hexed, c.field), bool(guard) and c.kind != "bytes", c.lossless)
        for c in table.columns
    ]
    structs = _struct_names(table.columns) if encoding.name == "jsonl" else []
    style = _FORMATS[encoding.name], options.get("separator", ","), hexed, columns, structs

    def finish(_: int, text: bytes, guarded: int) -> bytes:
        if guard:
            guard.changed += guarded
        return text

    return Way(lambda run: engine.lines(run, _TEXT_BYTES, *style), finish, 2**20, 64, True)


def _struct_names(columns: Iterable[Column]) -> list[tuple[str, list[str]]]:
    """Each message in these columns that fits a struct, with the names of its members."""
    pending = [message for column in columns for message in messages_in(column.cell_type)]
    names: dict[str, list[str]] = {}
    for message in pending:
        if message.full_name not in names and fits_a_struct(message):
            named = members(message)
            names[message.full_name] = [name for name, _ in named]
            pending += (field.message_type for _, field in named if field.message_type)
    return list(names.items())
