"""Has the engine write rows as gviz JSON, JSON Lines or CSV."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..tables.kinds.text import shows_hex
from ..tables.members import fits_a_struct, members
from ..tables.rows import Encoding
from ..tables.shape import CellType, Column, ListOf, MapOf, TupleOf

FORMATS = {"gviz": 0, "jsonl": 1, "csv": 2}
"""The encodings that the engine writes as text, with its number for each."""
_BYTES = 2**18


def taking_lines(engine: Any, encoding: Encoding[Any]) -> Callable[[Any], tuple[int, bytes, int]]:
    """What gives the next rows of a run: their number, their text, and the cells that it guarded."""
    table, options = encoding.table, encoding.options
    hexed, guards = table.hex_fields, bool(options.get("guard"))
    columns = [
        (c.id, shows_hex(hexed, c.field), guards and c.kind != "bytes", c.lossless)
        for c in table.columns
    ]
    structs = _struct_names(table.columns) if encoding.name == "jsonl" else []
    style = FORMATS[encoding.name], options.get("separator", ","), hexed, columns, structs
    return lambda run: engine.lines(run, _BYTES, *style)


def _struct_names(columns: Iterable[Column]) -> list[tuple[str, list[str]]]:
    """Each message in these columns that fits a struct, with the names of its members."""
    pending = [message for column in columns for message in _messages_in(column.cell_type)]
    names: dict[str, list[str]] = {}
    for message in pending:
        if message.full_name not in names and fits_a_struct(message):
            named = members(message)
            names[message.full_name] = [name for name, _ in named]
            pending += (field.message_type for _, field in named if field.message_type)
    return list(names.items())


def _messages_in(type_: CellType) -> Iterator[Any]:
    match type_:
        case ListOf(inner) | MapOf(_, inner):
            yield from _messages_in(inner)
        case TupleOf(types):
            for inner in types:
                yield from _messages_in(inner)
        case type():
            yield type_.DESCRIPTOR
