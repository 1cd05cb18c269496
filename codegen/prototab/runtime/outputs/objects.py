"""Nested cells as lists and dicts, made from Arrow's arrays a member at a time, which is quick."""

from collections.abc import Iterable
from itertools import pairwise, repeat
from typing import Any

from ..tables.shape import CellType, ListOf, MapOf, StructOf, TupleOf

_PLAIN = "int64", "uint64", "float", "float32", "bool", "str", "bytes"


def can_be_made(type_: CellType) -> bool:
    """Arrow has rounded a time to its column's unit."""
    match type_:
        case ListOf(item):
            return can_be_made(item)
        case MapOf(key, value):
            return can_be_made(key) and can_be_made(value)
        case TupleOf(items):
            return all(map(can_be_made, items))
        case StructOf(fields):
            return all(can_be_made(member) for _, member in fields)
    return type_ in _PLAIN


def objects(type_: CellType, array: Any) -> list[Any]:
    if not array.null_count:
        return list(_present(type_, array))
    present = iter(_present(type_, array.drop_null()))
    return [next(present) if valid else None for valid in _present("bool", array.is_valid())]


def _present(type_: CellType, array: Any) -> Iterable[Any]:
    match type_:
        case ListOf(item):
            return _cut(objects(item, array.values), array)
        case MapOf(key, value):
            keys, values = objects(key, array.keys), objects(value, array.items)
            return map(dict, map(zip, _cut(keys, array), _cut(values, array)))
        case TupleOf(items):
            return _rows(items, array)
        case StructOf(fields):
            names, rows = [name for name, _ in fields], _rows([type_ for _, type_ in fields], array)
            return map(dict, map(zip, repeat(names), rows))
        case "float32":
            array = array.cast("string").cast("float64")  # Its text has the fewest digits.
    cells: list[Any] = array.to_numpy(zero_copy_only=False).tolist()
    return cells


def _cut(items: list[Any], lists: Any) -> list[list[Any]]:
    return [items[start:end] for start, end in pairwise(lists.offsets.to_numpy().tolist())]


def _rows(types: Iterable[CellType], structs: Any) -> Iterable[tuple[Any, ...]]:
    members = list(map(objects, types, structs.flatten()))
    return zip(*members, strict=True) if members else repeat((), len(structs))
