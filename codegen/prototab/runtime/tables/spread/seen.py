"""The type of a key's column, from all the values that the key has."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from functools import partial
from typing import Any, NamedTuple

from google.protobuf.message import Message

from ...descriptors import class_of
from ...values.nested import json_text
from ..kinds import Kind
from ..kinds.base import Convert
from ..shape import CellType, ListOf, messages_in

_EXACT_IN_FLOATS = 2**53
_KINDS: dict[type, Kind] = {bool: "bool", str: "str", datetime: "datetime", date: "date"}
_TYPES = {type_.__name__: type_ for type_ in (*_KINDS, int, float, bytes, dict)}


class Settled(NamedTuple):
    type: CellType
    convert: Convert | None = None
    """Makes a cell of an unwrapped value that is not null."""
    steps: tuple[str, ...] = ()
    """The same for the engine, from the outside in. It ends in a kind, JSON or a message's name."""


class Seen:
    """What is known of some unwrapped values. It does not grow with their number."""

    def __init__(self) -> None:
        self.types: set[type] = set()
        """Of those that are neither null nor lists."""
        self.items: Seen | None = None
        """Of what the lists hold, if there were any."""
        self.longest = self.least = self.most = 0
        self.is_binary = False
        """Whether some bytes are not UTF-8."""

    def add(self, value: Any) -> None:
        if (type_ := type(value)) is list:
            self.items = self.items or Seen()
            self.longest = max(self.longest, len(value))
            self.items.add_all(value)
        elif value is not None:
            self.types.add(datetime if issubclass(type_, datetime) else type_)
            if type_ is int and not self.least <= value <= self.most:
                self.least, self.most = min(self.least, value), max(self.most, value)
            elif type_ is bytes and not (self.is_binary or value.isascii()):
                self.is_binary = value.decode(errors="ignore").encode() != value

    def add_all(self, values: list[Any]) -> None:
        if len(values) > 2 and (types := set(map(type, values))) in ({int}, {float}, {str}):
            values = [min(values), max(values)] if int in types else values[:1]
        for value in values:
            self.add(value)

    def settled(self, declared: Collection[Kind], hex_fields: Collection[str] = ()) -> Settled:
        """`declared` are the kinds that the schema allows, which tell the width of numbers."""
        if self.items and self.longest <= 1:
            plain = merged([self._without_lists(), self.items]).settled(declared, hex_fields)
            return Settled(
                plain.type, partial(_only_item, plain.convert), ("only item", *plain.steps)
            )
        if self.items and not self.types:
            item = self.items.settled(declared, hex_fields)
            return Settled(
                ListOf(item.type),
                item.convert and partial(_each, item.convert),
                ("each", *item.steps),
            )
        if not self.items and (found := self._plain_type(declared)):
            type_: Any = found.type
            name = type_ if isinstance(type_, str) else f".{type_.DESCRIPTOR.full_name}"
            return found._replace(steps=(name,))
        as_text = not any(level.is_binary for level in self._levels())
        if as_text:
            return Settled("str", lambda v: json_text(_decoded(v), hex_fields), ("json of text",))
        return Settled("str", lambda v: json_text(v, hex_fields), ("json",))

    def _plain_type(self, declared: Collection[Kind]) -> Settled | None:
        types = self.types
        if types == {int} and (kind := self._integer_kind(declared)):
            return Settled(kind)
        if types == {float}:
            return Settled(
                "float32" if "float32" in declared and "float" not in declared else "float"
            )
        if types == {int, float} and max(self.most, -self.least) <= _EXACT_IN_FLOATS:
            return Settled("float", float)
        if bytes in types and types <= {bytes, str} and not self.is_binary:
            return Settled("str", _decoded)
        if len(types) > 1:
            return None
        (only,) = types or {str}
        if issubclass(only, Message):
            return Settled(only)
        return Settled("bytes") if only is bytes else (kind := _KINDS.get(only)) and Settled(kind)

    def _integer_kind(self, declared: Collection[Kind]) -> Kind | None:
        fits_signed = -(2**63) <= self.least and self.most < 2**63
        fits_unsigned = self.least >= 0 and self.most < 2**64
        if fits_signed and ("int64" in declared or not fits_unsigned):
            return "int64"
        return "uint64" if fits_unsigned else None

    def _without_lists(self) -> "Seen":
        made = merged([self])
        made.items, made.longest = None, 0
        return made

    def _levels(self) -> "list[Seen]":
        return [self, *(self.items._levels() if self.items else ())]


def seen_by_engine(described: Sequence[Any], cell_type: CellType) -> Seen:
    made = Seen()
    names, items, made.longest, made.least, made.most, made.is_binary = described
    made.items = items and seen_by_engine(items, cell_type)
    for name in names:
        pools = (message.file.pool for message in messages_in(cell_type))
        made.types.add(_TYPES.get(name) or class_of(next(pools).FindMessageTypeByName(name[1:])))
    return made


def merged(parts: Iterable[Seen]) -> Seen:
    made = Seen()
    for part in parts:
        made.types |= part.types
        made.longest, made.is_binary = (
            max(made.longest, part.longest),
            made.is_binary or part.is_binary,
        )
        made.least, made.most = min(made.least, part.least), max(made.most, part.most)
        if part.items:
            made.items = merged(filter(None, [made.items, part.items]))
    return made


def _only_item(convert: Convert | None, value: Any) -> Any:
    if type(value) is list:
        value = value[0] if value else None
    return value if convert is None or value is None else convert(value)


def _each(convert: Convert, values: list[Any]) -> list[Any]:
    return [None if value is None else convert(value) for value in values]


def _decoded(value: Any) -> Any:
    if type(value) is list:
        return list(map(_decoded, value))
    return value.decode() if type(value) is bytes else value
