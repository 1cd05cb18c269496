"""Messages in cells. The engine hands them over still encoded."""

from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any

from ..descriptors import find_class
from ..tables.kinds.base import Convert
from ..tables.shape import CellType, ListOf, MapOf, TupleOf

_SHORT = 256
"""Values of up to so many bytes tend to repeat."""


def parser(type_: CellType) -> Convert | None:
    """What parses the messages in a cell, which may be null; None if it holds none."""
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
        case type():
            return _or_null(type_.FromString)
    return None


def _or_null(parse: Convert) -> Convert:
    return lambda cell: None if cell is None else parse(cell)


def json_function(pool: Any, name: str, hex_fields: Collection[str]) -> Callable[[Any], str]:
    """For the message of that name, or without one, for values that hold no message."""
    from ..values.nested import json_text

    if not name:
        return json_text
    class_ = find_class(pool, name)
    assert class_
    names = frozenset(hex_fields)

    def text(raw: bytes) -> str:
        return json_text(class_.FromString(raw), names)

    remembered = lru_cache(4096)(text)
    return lambda raw: text(raw) if len(raw) > _SHORT else remembered(raw)
