"""Counts the fields of binary messages at every depth, with their schema or without one."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from prototab.infer.numbers.guesses import Values
from prototab.runtime.inputs import audit, wire
from prototab.runtime.inputs.wire import GROUP, LENGTH, VARINT

_MOST_GUESSED_DEPTH = 24
"""protoc takes no more than 31 levels of declarations."""
_MOST_DEPTH, _MOST_FIELDS = 100, 20_000
_RESERVED = range(19_000, 20_000)
USUAL_NUMBERS, _BEYOND_CHANCE = 2048, 4


class Guess(NamedTuple):
    type: str
    """A scalar's name, `message` or `group`. Empty if no declaration could read all the values."""
    is_packed: bool = False


class Field:
    """One field at one place, in all the records."""

    def __init__(self, number: int, known: audit.Field | None) -> None:
        self.number, self.known = number, known
        self.count = self.size = 0
        self.comes_twice = False
        self.wire_types: set[int] = set()
        self.values = Values()
        may_be_message = known is None or known.inner
        self.inner = Message(known and known.inner) if may_be_message else None
        """None once a value has been no message."""
        self.last_message = 0

    @property
    def guess(self) -> Guess:
        first, *others = sorted(self.wire_types, key=lambda each: each == LENGTH)
        if not self.can_be_declared:
            return Guess("")
        if first == GROUP:
            return Guess("group")
        if first != LENGTH:
            return Guess(self.values.number_type(first), bool(others))
        if self._holds_messages():
            return Guess("message")
        if self.values.is_text:
            return Guess("string")
        # Lists of numbers are written in one piece.
        packed = None if self.comes_twice else self.values.packed_type()
        return Guess(packed or "bytes", bool(packed))

    @property
    def samples(self) -> list[str]:
        type_ = self.guess.type
        return [] if type_ in ("message", "group") else [*self.values.samples(type_ or "bytes")]

    def _holds_messages(self) -> bool:
        fields = self.inner.fields.values() if self.inner else ()
        if not (fields and all(field.can_be_declared for field in fields)):
            return False
        if self.values.is_text:
            # Short words spell numbers by chance, but hardly ever a length that is right.
            return all(field.wire_types == {LENGTH} for field in fields)
        return self.count >= _BEYOND_CHANCE or all(f.number < USUAL_NUMBERS for f in fields)

    @property
    def can_be_declared(self) -> bool:
        kinds = self.wire_types
        is_list = len(kinds) == 2 and LENGTH in kinds and kinds - {LENGTH} <= self.values.packs
        is_plain = len(kinds) == 1 and (GROUP not in kinds or self.inner is not None)
        return self.number not in _RESERVED and (is_plain or is_list)


class Message:
    """All the messages at one place."""

    def __init__(self, descriptor: Any = None) -> None:
        self.descriptor = descriptor
        self.count = self.size = 0
        self.fields: dict[tuple[int, bool], Field] = {}
        """By their number, and whether the schema explains them."""
        self.by_tag: dict[int, Field] = {}

    @property
    def in_order(self) -> list[Field]:
        return [self.fields[key] for key in sorted(self.fields)]

    def field_of(self, tag: int) -> Field:
        number, known = tag >> 3, None
        if self.descriptor:
            known = audit.fields_of(self.descriptor).get(number)
            known = known or audit.late_extension(self.descriptor, number)
            known = known if known and known.takes(tag & 7) else None
        field = self.fields.setdefault((number, bool(known)), Field(number, known))
        field.wire_types.add(tag & 7)
        return self.by_tag.setdefault(tag, field)


class Survey:
    """Its memory does not grow with the number of records."""

    def __init__(self, descriptor: Any = None) -> None:
        self.root = Message(descriptor)
        self._room = _MOST_FIELDS

    def add(self, record: bytes) -> None:
        """The record must be whole fields, as `whole_part` gives them."""
        self._walk(self.root, record, 0, len(record), 0)

    def _walk(self, message: Message, raw: bytes, at: int, end: int, depth: int) -> None:
        message.count += 1
        message.size += end - at
        for tag, start, inside, stop, after in _fields(raw, at, end):
            if (field := message.by_tag.get(tag)) is None:
                self._room -= 1
                if self._room < 0 and depth and not message.descriptor:
                    raise ValueError("there are too many fields to guess at")
                field = message.field_of(tag)
            field.count += 1
            field.size += after - start
            field.comes_twice |= field.last_message == message.count
            field.last_message = message.count
            if not field.known and tag & 7 != GROUP:
                field.values.add(tag & 7, raw[inside:stop])
            if field.inner and tag & 7 in (LENGTH, GROUP):
                try:
                    if depth >= (_MOST_DEPTH if field.known else _MOST_GUESSED_DEPTH):
                        raise ValueError(audit.TOO_DEEP)
                    self._walk(field.inner, raw, inside, stop, depth + 1)
                except ValueError:
                    field.inner = field.inner if field.known else None


def whole_part(raw: bytes, length: int | None = None) -> tuple[int, int]:
    """How many bytes at the start are whole fields, and how many fields those are.

    If `raw` is only the start of `length` bytes, its last field may go on after it.
    """
    size = count = 0
    with suppress(ValueError):
        for *_, after in _fields(raw, 0, len(raw) if length is None else length):
            size, count = min(after, len(raw)), count + 1
    return size, count


def _fields(raw: bytes, at: int, end: int) -> Iterator[tuple[int, int, int, int, int]]:
    """Each one's tag, its start, the start and the end of its value, and its own end."""
    last = min(end, len(raw))
    while (start := at) < last:
        tag = raw[at]
        if 8 <= tag < 128 and not tag & 5 and at + 1 < last and (short := raw[at + 1]) < 128:
            inside = at + 1 if tag & 7 == VARINT else at + 2
            stop = at = at + 2 if tag & 7 == VARINT else at + 2 + short
        else:
            tag, at = wire.field_end(raw, start)
            inside = wire.varint(raw, start)[1]
            stop = wire.group_stop(raw, inside) if tag & 7 == GROUP and at <= last else at
            inside = wire.varint(raw, inside)[1] if tag & 7 == LENGTH else inside
        if at > end:
            raise ValueError("a field runs past the end of its message")
        yield tag, start, inside, stop, at
