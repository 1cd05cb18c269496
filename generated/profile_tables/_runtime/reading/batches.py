"""Parses a long repeated field a batch at a time, so that streaming needs little memory.

A run of a field's records is itself a valid encoding of the message that holds them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from google.protobuf.message import DecodeError, Message

from . import binary
from .forms import Form

WORTH_IT = 4 * 2**20
"""Smaller inputs are parsed whole."""
_BATCH_BYTES = 128 * 2**10
_Span = tuple[int, int]


class _Batches:
    """Stands in for a repeated field that is only looped over."""

    def __init__(self, holder: type[Message], field: str, raw: bytes, spans: list[_Span]) -> None:
        self._holder, self._field, self._raw, self._spans = holder, field, raw, spans

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.parsed())

    def parsed(self) -> Iterator[Sequence[Any]]:
        for start, end in self._spans:
            yield getattr(self._holder.FromString(self._raw[start:end]), self._field)


class _View:
    """Stands in for a message of which only fields are read."""

    def __init__(self, message: Message, stand_ins: dict[str, object]) -> None:
        self.__message = message
        vars(self).update(stand_ins)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__message, name)


class _Outline:
    """Where the records of the fields at `paths` are, and the bytes of everything else."""

    def __init__(
        self, descriptor: Any, paths: Sequence[Sequence[str]], raw: bytes, spans: list[_Span]
    ) -> None:
        self._raw = raw
        self._batches: dict[str, list[_Span]] = {}
        self._inner: dict[str, _Outline] = {}
        fields = {path[0]: descriptor.fields_by_name[path[0]] for path in paths}
        runs = _runs(raw, spans, {_tag(field) for field in fields.values()})
        pieces = [raw[start:end] for start, end in runs[None]]
        for name, field in fields.items():
            found = runs[_tag(field)]
            if deeper := [path[1:] for path in paths if path[0] == name and path[1:]]:
                payloads = [payload for run in found for payload in _payloads(raw, *run)]
                inner = self._inner[name] = _Outline(field.message_type, deeper, raw, payloads)
                if found:
                    pieces += [_encoded(_tag(field)), _encoded(len(inner.sample)), inner.sample]
            else:
                self._batches[name] = found
                pieces += [raw[start:end] for start, end in found[:1]]
        self.sample: bytes = b"".join(pieces)
        """The message with only the first batch of each field."""

    def view(self, message: Message) -> _View:
        """`message` is the parsed sample."""
        stand_ins: dict[str, object] = {
            name: inner.view(getattr(message, name)) for name, inner in self._inner.items()
        }
        for name, spans in self._batches.items():
            stand_ins[name] = batches = _Batches(type(message), name, self._raw, spans)
            # Damage must come to light before any output is written.
            for _ in batches.parsed():
                pass
        return _View(message, stand_ins)


def parse(form: Form, paths: Sequence[Sequence[str]], raw: bytes) -> Any:
    """What stands in for the message; None if parsing it whole is as good, or names a fault."""
    try:
        outline = _Outline(form.message.DESCRIPTOR, paths, raw, [(0, len(raw))])
        if len(raw) - len(outline.sample) < WORTH_IT // 2:
            return None
        return outline.view(binary.parse([form], outline.sample))
    except (ValueError, IndexError, DecodeError):
        return None


def _tag(field: Any) -> int:
    number: int = field.number
    return number << 3 | binary.LENGTH


def _encoded(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _encoded(number >> 7)


def _runs(raw: bytes, spans: list[_Span], tags: set[int]) -> defaultdict[int | None, list[_Span]]:
    """Stretches of neighbouring fields with one of the tags, and under None, with any other."""
    runs: defaultdict[int | None, list[_Span]] = defaultdict(list)
    for at, end in spans:
        while at < end:
            start = at
            tag, at = binary.field_end(raw, at)
            if tag < 128 and tag & 7 == binary.LENGTH:
                at = _skip_records(raw, tag, at, min(end, start + _BATCH_BYTES))
            found = runs[tag if tag in tags else None]
            if found and found[-1][1] == start and at - found[-1][0] <= _BATCH_BYTES:
                start = found.pop()[0]
            found.append((start, at))
        if at > end:
            raise ValueError("a field runs past the end of its message")
    return runs


def _skip_records(raw: bytes, tag: int, at: int, limit: int) -> int:
    """The usual case, unrolled: a tag of one byte, and a length of one or two."""
    while at < limit and raw[at] == tag:
        low = raw[at + 1]
        if low < 128:
            at += low + 2
        elif (high := raw[at + 2]) < 128:
            at += (high << 7) + low - 128 + 3
        else:
            break
    return at


def _payloads(raw: bytes, at: int, end: int) -> Iterator[_Span]:
    while at < end:
        length, start = binary.varint(raw, binary.varint(raw, at)[1])
        at = start + length
        yield start, at
