"""Messages in cells, which the engine hands over still encoded, and durations, which come as pairs."""

from collections.abc import Callable
from typing import Any

from ..descriptors import find_class
from ..tables.kinds.base import Convert
from ..tables.shape import CellType, ListOf, MapOf, TupleOf
from ..values.durations import of_nanoseconds


def parser(type_: CellType) -> Convert | None:
    """What parses those in a cell, which may be null; None if it holds none."""
    match type_:
        case ListOf(item_type) if item := parser(item_type):
            return _or_null(lambda cell: list(map(item, cell)))
        case MapOf(_, value_type) if value := parser(value_type):
            return _or_null(lambda cell: {key: value(raw) for key, raw in cell.items()})
        case TupleOf(types) if any(map(parser, types)):
            items = [parser(member) for member in types]
            return _or_null(
                lambda cell: tuple(f(v) if f else v for f, v in zip(items, cell, strict=True))
            )
        case "duration":
            return _or_null(lambda pair: of_nanoseconds(pair[0] * 10**9 + pair[1]))
        case type():
            return _or_null(type_.FromString)
    return None


def _or_null(parse: Convert) -> Convert:
    return lambda cell: None if cell is None else parse(cell)


def any_function(pool: Any) -> Callable[[bytes, tuple[str, ...]], str]:
    """Gives an Any as JSON, with those fields in hex. The engine does not know its payload's type."""

    def text(raw: bytes, hex_fields: tuple[str, ...]) -> str:
        from ..values.nested import json_text

        class_ = find_class(pool, "google.protobuf.Any")
        assert class_
        return json_text(class_.FromString(raw), hex_fields)

    return text
