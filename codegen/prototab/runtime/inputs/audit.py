"""Walks a binary message with its schema, and says how well that accounts for its bytes.

It is exact and slow: it judges samples, small inputs, and what a quicker check has refused.
"""

import math
from collections import Counter
from functools import lru_cache
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError

from ..descriptors import class_of, is_closed, is_map, is_repeated, known_fields
from . import wire
from .content import MAX_BYTES
from .decoding import CONTROL, encoding_of
from .wire import FIXED32, FIXED64, GROUP, LENGTH, VARINT

TOO_DEEP = "the input's messages are nested deeper than the limit of 100 levels"
NOTHING_BETTER = "it is damaged, or another kind of file"
_MOST_DEPTH = 100
_LOOKED_AT = 256
_WIRE_TYPES = {
    **dict.fromkeys((1, 6, 16), FIXED64),
    **dict.fromkeys((2, 7, 15), FIXED32),
    **dict.fromkeys((9, 11, 12), LENGTH),
    10: GROUP,
}
"""By the numbers that descriptor.proto gives the types."""


class Field(NamedTuple):
    descriptor: Any
    wire_type: int
    inner: Any
    """Its message, if it holds one."""
    is_text: bool
    slot: object
    """What a second value would replace: the field or its oneof. None if it is repeated."""
    numbers: frozenset[int] | None
    """Those of its enum, if protobuf drops any other."""

    def takes(self, wire_type: int) -> bool:
        packable = self.slot is None and self.wire_type != GROUP
        return wire_type == self.wire_type or (wire_type == LENGTH and packable)


@lru_cache(maxsize=4096)
def fields_of(message: Any) -> dict[int, Field]:
    return {field.number: _field(field) for field in known_fields(message)}


def late_extension(message: Any, number: int) -> Field | None:
    """One that was imported after the message's fields were listed."""
    try:
        pool = message.file.pool
        return (
            _field(pool.FindExtensionByNumber(message, number)) if message.is_extendable else None
        )
    except (KeyError, OverflowError):  # A tag that is cut short may have any number.
        return None


def _field(field: Any) -> Field:
    in_map = field.containing_type.GetOptions().map_entry if field.enum_type else False
    drops = field.enum_type and is_closed(field.enum_type) and (in_map or is_repeated(field))
    return Field(
        field,
        _WIRE_TYPES.get(field.type, VARINT),
        field.message_type,
        field.type == field.TYPE_STRING,
        None if is_repeated(field) else (field.containing_oneof or field).name,
        frozenset(field.enum_type.values_by_number) if drops else None,
    )


def misfit(root: Any, field: Field) -> str:
    name = field.descriptor.full_name
    return f"the input is no {root.full_name}: {name} holds another type of value"


def appended(field: Field) -> str:
    return (
        f"{field.descriptor.full_name} comes twice, so messages seem to be appended without their"
        " lengths; write them with lengths, or merge them into one with --framing single"
    )


class Findings:
    """What sound records have that the schema lacks."""

    def __init__(self) -> None:
        self.unknown: Counter[tuple[Any, object]] = Counter()
        """Fields, by their message and their number or name."""
        self.unknown_bytes = 0
        self.enum_values: dict[tuple[Any, object], None] = {}
        """Values that are left out, each with its field."""
        self.has_odd_entries = False
        """Whether a map's entry has either. Protobuf would set all of it aside."""

    def add(self, other: "Findings") -> None:
        if other.unknown or other.enum_values:
            self.unknown.update(other.unknown)
            self.unknown_bytes += other.unknown_bytes
            self.enum_values |= other.enum_values
            self.has_odd_entries |= other.has_odd_entries

    def add_unknown(self, message: Any, name: object, size: int) -> None:
        self.unknown[message, name] += 1
        self.unknown_bytes += size

    def add_enum_value(self, field: Any, value: object) -> None:
        entry = field.containing_type
        if entry.GetOptions().map_entry:
            field = next(f for f in entry.containing_type.fields if f.message_type == entry)
            self.has_odd_entries = True
        self.enum_values[field, value] = None


class Audit(Findings):
    """Of one record. `raw` may be only the start of its `length` bytes."""

    def __init__(
        self,
        root: Any,
        raw: bytes,
        length: int,
        expects_records: bool,
        is_truncated: bool = False,
        most: float = math.inf,
    ) -> None:
        """It gives up once more than `most` bytes are unknown, opaque or lost."""
        super().__init__()
        self.fields = 0
        """How many known ones it has, at any depth."""
        self.own: set[int] = set()
        """The numbers of its own known fields."""
        self.opaque = 0
        """Bytes of known fields that would fit anything, as they are neither text nor messages."""
        self.lost = 0
        """Bytes that it cannot account for."""
        self.fault = ""
        self._root, self._raw, self._is_truncated = root, raw, is_truncated
        self._most = most
        self._slots: set[object] | None = set() if expects_records else None
        self._disguised: Field | None = None
        self._walk(root, 0, length, 0)
        if self._disguised and len(self.own) == 1:
            name = self._disguised.descriptor.full_name
            self._fail(f"the input is no {root.full_name}: {name} holds a message, not text")

    def _fail(self, fault: str, lost: int = 0) -> None:
        self.fault = self.fault or fault
        self.lost += lost

    def _walk(self, message: Any, at: int, end: int, depth: int) -> None:
        raw, fields = self._raw, fields_of(message)
        stop = min(end, len(raw))
        if depth > _MOST_DEPTH:
            return self._fail(TOO_DEEP)
        while at < stop:
            if not depth and self.unknown_bytes + self.opaque + self.lost > self._most:
                self.lost += stop - at
                return None
            start, tag = at, raw[at]
            wire_type = tag & 7
            if 8 <= tag < 128 and not tag & 5 and at + 1 < stop and (short := raw[at + 1]) < 128:
                inside = at + 2 if wire_type else at + 1
                at += 2 + short if wire_type else 2
            else:
                try:
                    tag, at = wire.field_end(raw, start)
                except ValueError:
                    return self._damaged(message, None, depth, stop - start)
                inside = (
                    wire.payload_start(raw, start)
                    if wire_type == LENGTH
                    else wire.varint(raw, start)[1]
                )
            field = fields.get(tag >> 3) or late_extension(message, tag >> 3)
            fits = field is not None and (wire_type == field.wire_type or field.takes(wire_type))
            if at > end:
                if depth or not (fits or (self.fields and not field)):
                    return self._damaged(message, field if fits else None, depth, stop - start)
                self._fail(f"the input is truncated: it ends inside a field, after {end:,} bytes")
            if field is None:
                self.add_unknown(message, tag >> 3, min(at, stop) - start)
                self.has_odd_entries |= message.GetOptions().map_entry
            elif not fits:
                self._fail(misfit(self._root, field), min(at, stop) - start)
            else:
                self.fields += 1
                if not depth:
                    self._note_own(field, tag >> 3)
                if field.inner:
                    last = at
                    if wire_type == GROUP:
                        last = wire.group_stop(raw, inside) if at <= stop else MAX_BYTES
                    self._walk(field.inner, inside, last, depth + 1)
                elif wire_type == LENGTH or field.numbers is not None:
                    self._look_at(field, start, inside, at, depth)

    def _damaged(self, message: Any, field: Field | None, depth: int, lost: int) -> None:
        if field:
            cause = f"{field.descriptor.full_name} is longer than the message that holds it"
        elif depth:
            cause = f"a {message.full_name} in it has bytes that are no field"
        elif self.fields:
            cause = "after some of its fields come bytes that are no field"
        else:
            cause = NOTHING_BETTER
        self._fail(f"the input is no valid {self._root.full_name}: {cause}", lost)

    def _note_own(self, field: Field, number: int) -> None:
        self.own.add(number)
        if self._slots is not None and field.slot is not None:
            if field.slot in self._slots:
                self._fail(appended(field))
            self._slots.add(field.slot)

    def _look_at(self, field: Field, start: int, inside: int, end: int, depth: int) -> None:
        raw, is_packed = self._raw, field.wire_type != LENGTH
        if end > len(raw):
            # No length vouches for what a truncated field holds.
            if self._is_truncated or self.fault or CONTROL.search(raw, inside, inside + _LOOKED_AT):
                self.opaque += max(len(raw) - inside, 0)
            return
        if raw[start] & 7 == LENGTH and CONTROL.search(raw, inside, min(end, inside + _LOOKED_AT)):
            self.opaque += end - inside
        if field.is_text and not (value := raw[inside:end]).isascii():
            self._check_text(field, value, raw[start:end], depth)
        elif is_packed and inside < end:
            width = {FIXED32: 4, FIXED64: 8}.get(field.wire_type)
            if (end - inside) % width if width else raw[end - 1] > 127:
                return self._fail(misfit(self._root, field), end - start)
            while field.numbers is not None and inside < end:
                number, inside = wire.varint(raw, inside)
                if (number := (number + 2**31) % 2**32 - 2**31) not in field.numbers:
                    self.add_enum_value(field.descriptor, number)

    def _check_text(self, field: Field, value: bytes, whole: bytes, depth: int) -> None:
        try:
            value.decode()
            return
        except UnicodeDecodeError as error:
            byte = value[error.start]
        try:
            # Whether that is allowed depends on the syntax and on protobuf's back end.
            class_of(field.descriptor.containing_type).FromString(whole)
        except (DecodeError, UnicodeDecodeError):
            name = field.descriptor.full_name
            self._fail(
                f"{name} is not UTF-8, as it has the byte {byte:#04x}; to read it as it is,"
                " declare it as bytes"
            )
        if not (depth or encoding_of(value)) and wire.is_message(value):
            self._disguised = field


def field_twice(message: Any, raw: bytes) -> Field | None:
    """A single field of its own that a sound record has twice."""
    fields, seen, at, size = fields_of(message), set(), 0, len(raw)
    while at < size:
        # Each pass over a stream runs this for each record, so the usual fields take no call.
        tag = raw[at]
        if not tag & 135:  # A tag of one byte, and a varint.
            at += 2
            while raw[at - 1] > 127:
                at += 1
        elif tag & 135 == LENGTH and (short := raw[at + 1]) < 128:
            at += 2 + short
        elif tag & 131 == 1:  # Eight bytes, or four.
            at += 5 if tag & 4 else 9
        else:
            tag, at = wire.field_end(raw, at)
        if (field := fields.get(tag >> 3)) and (slot := field.slot) is not None:
            if slot in seen:
                return field
            seen.add(slot)
    return None


def with_plain_entries(message: Any, raw: bytes) -> bytes:
    """A sound message whose maps' entries have no unknown field, and no number that an enum lacks."""
    kept, at, fields = [], 0, fields_of(message)
    is_entry = message.GetOptions().map_entry
    while (start := at) < len(raw):
        tag, at = wire.field_end(raw, start)
        field = fields.get(tag >> 3)
        if field and field.inner and tag & 7 == LENGTH:
            inner = with_plain_entries(field.inner, raw[wire.payload_start(raw, start) : at])
            drops = is_map(field.descriptor) and fields_of(field.inner)[2].numbers is not None
            if not (drops and Audit(field.inner, inner, len(inner), False).enum_values):
                kept.append(wire.with_length(tag, inner))
        elif field or not is_entry:
            kept.append(raw[start:at])
    return b"".join(kept)
