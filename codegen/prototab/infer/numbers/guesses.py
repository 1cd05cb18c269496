"""The likely type of a field. Each value rules out the types that cannot hold it."""

import math
import re
import struct
from collections.abc import Iterator

from prototab.runtime.inputs import wire
from prototab.runtime.inputs.decoding import CONTROL
from prototab.runtime.inputs.wire import FIXED32, FIXED64, LENGTH, VARINT

_SAMPLES, _SAMPLE_BYTES, _SAMPLE_ITEMS = 3, 48, 6
_FLOATS = {FIXED64: "double", FIXED32: "float"}
_FORMATS = {
    "double": "<d",
    "float": "<f",
    "fixed64": "<Q",
    "fixed32": "<I",
    "sfixed64": "<q",
    "sfixed32": "<i",
}
_USUAL_RANGE = {FIXED64: 1e40, FIXED32: 1e15}
"""Integers, read as floats, are far smaller or larger than what people measure."""
_LOOKED_AT = 256
_VARINTS = re.compile(rb"(?:[\x00-\x7f]|[\x80-\xff]{1,8}[\x01-\x7f]|[\x80-\xff]{9}\x01)*+")
_NEGATIVE = re.compile(rb"\xff\x01")


class Values:
    """What all the values of one field have in common."""

    def __init__(self) -> None:
        self.is_text = True
        self.packs = {VARINT, FIXED64, FIXED32}
        """The wire types that each value with a length could be a packed list of."""
        self._samples: dict[tuple[int, bytes], int] = {}
        self._floats = {FIXED64: 0, FIXED32: 0}
        """By how many votes the numbers of that width look like floats."""
        self._is_signed = self._is_unsigned = False

    def add(self, wire_type: int, value: bytes) -> None:
        if value and len(self._samples) < _SAMPLES:
            self._samples[wire_type, value[:_SAMPLE_BYTES]] = len(value)
        if wire_type == LENGTH:
            self._add_bytes(value)
        elif wire_type != VARINT:
            self._vote(wire_type, value)
            self._note_sign(value[-1] > 127, value[-1] == 255)
        elif len(value) == 10:
            self._note_sign(True, bool(_NEGATIVE.match(value, 8)))

    def _add_bytes(self, value: bytes) -> None:
        self.is_text = self.is_text and _is_text(value)
        if VARINT in self.packs and not _VARINTS.fullmatch(value):
            self.packs.remove(VARINT)
        for wire_type, width in (FIXED64, 8), (FIXED32, 4):
            if len(value) % width:
                self.packs.discard(wire_type)
            elif wire_type in self.packs:
                self._vote(wire_type, value[:_LOOKED_AT])

    def _vote(self, wire_type: int, raw: bytes) -> None:
        most = _USUAL_RANGE[wire_type]
        numbers = [each for (each,) in struct.iter_unpack(_FORMATS[_FLOATS[wire_type]], raw)]
        are_round_doubles = wire_type == FIXED32 and not (len(numbers) % 2 or any(numbers[::2]))
        for number in numbers:
            if number and not (math.isinf(number) or are_round_doubles):
                # A good part of all integers look like floats, and few floats look odd.
                self._floats[wire_type] += 1 if 1 / most < abs(number) < most else -4

    def _note_sign(self, has_top_bit: bool, is_small_if_negative: bool) -> None:
        self._is_signed |= has_top_bit and is_small_if_negative
        self._is_unsigned |= has_top_bit and not is_small_if_negative

    def number_type(self, wire_type: int) -> str:
        """Never bool or an enum, which would lose a number that this file happens to lack."""
        if wire_type == VARINT:
            return "uint64" if self._is_unsigned else "int64"
        if self._floats[wire_type] >= 0:
            return _FLOATS[wire_type]
        sign = "s" * (self._is_signed and not self._is_unsigned)
        return f"{sign}fixed{64 if wire_type == FIXED64 else 32}"

    def packed_type(self) -> str | None:
        """Of the numbers, if the values with a length look like lists of them."""
        floats = [each for each in (FIXED32, FIXED64) if each in self.packs]
        floats = [each for each in floats if self._floats[each] > 0]
        if floats:
            # Both halves of a double are seldom usual floats, but any two floats make a double.
            return _FLOATS[floats[0]]
        is_id = set(self._samples.values()) in ({8}, {16}, {20}, {32})
        return self.number_type(VARINT) if VARINT in self.packs and not is_id else None

    def samples(self, type_: str) -> Iterator[str]:
        """The first few, as text."""
        for (wire_type, start), length in self._samples.items():
            more = "..." * (length > len(start))
            if type_ == "string":
                yield start.decode(errors="ignore") + more
            elif type_ == "bytes":
                yield start[:16].hex() + "..." * (length > 16)
            else:
                items = list(_numbers(type_, start))
                more = ", ..." * bool(more or items[_SAMPLE_ITEMS:])
                listed = ", ".join(items[:_SAMPLE_ITEMS])
                yield f"[{listed}{more}]" if wire_type == LENGTH else listed


def _is_text(value: bytes) -> bool:
    try:
        return not CONTROL.search(value) and (value.isascii() or bool(value.decode()))
    except UnicodeDecodeError:
        return False


def _numbers(type_: str, raw: bytes) -> Iterator[str]:
    if type_ in _FORMATS:
        for (number,) in struct.iter_unpack(_FORMATS[type_], raw):
            yield f"{number:.7g}" if type_ == "float" else str(number)
        return
    number, at = wire.varint(raw, 0)
    while at <= len(raw):
        number %= 2**64
        yield str(number - 2**64 if type_ == "int64" and number >= 2**63 else number)
        number, at = wire.varint(raw, at)
