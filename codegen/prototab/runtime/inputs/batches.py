"""Parses a long repeated field a batch at a time, so that streaming needs little memory.

A message can be cut between any two fields, into pieces that give it again when they are merged.
The records of a stream that is read as one message are such pieces already.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError, Message

from ..descriptors import is_map
from . import binary, wire
from .content import MAX_BYTES
from .omissions import Omissions
from .request import Request
from .stream import Batch, Records, Stream
from .unparsed import encoded

WORTH_IT = 4 * 2**20
"""Smaller inputs are parsed whole."""
_BATCH_BYTES = 128 * 2**10
_SAMPLED_ITEMS = 2
_Path = tuple[str, ...]


class _View:
    """Stands in for a message of which only fields are read."""

    def __init__(self, message: Message, stand_ins: dict[_Path, Records]) -> None:
        self.__message = message
        for name in {path[0] for path in stand_ins}:
            inner = {path[1:]: items for path, items in stand_ins.items() if path[0] == name}
            vars(self)[name] = inner[()] if () in inner else _View(getattr(message, name), inner)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__message, name)


class _Merged(_View):
    """Stands in for a stream's records, merged."""

    def __init__(self, message: Message, stand_ins: dict[_Path, Records], records: Records) -> None:
        super().__init__(message, stand_ins)
        self._merged_records = records


def records_behind(message: object) -> Records | None:
    """The long stream that `read` gave, or that its result stands for."""
    if isinstance(message, _Merged):
        message = message._merged_records
    return message if isinstance(message, Records) else None


class _Piece(NamedTuple):
    start: int
    end: int
    tags: tuple[int, ...]
    """Of the fields that it lies inside, outermost first."""

    def of(self, raw: bytes) -> bytes:
        piece = raw[self.start : self.end]
        for tag in reversed(self.tags):
            piece = wire.with_length(tag, piece)
        return piece


def parse(request: Request, raw: bytes) -> Any:
    """What stands in for the message; None if parsing it whole is as good, or names a fault."""
    message, paths = request.input.message, paths_of(request)
    if not paths or len(raw) < WORTH_IT:
        return None
    try:
        pieces = list(_pieces(message.DESCRIPTOR, paths, raw, _Piece(0, len(raw), ())))
        # This parses all of it, as damage must come to light before any output is written.
        rest, holding = _without_items(message, paths, (piece.of(raw) for piece in pieces))
        findings = binary.screened(message.DESCRIPTOR, (piece.of(raw) for piece in pieces))
        if request.expects_records:
            binary.refuse_appended(message.DESCRIPTOR, [raw])
    except (ValueError, IndexError, DecodeError):
        return None
    if findings.has_odd_entries:
        return None
    Omissions(request).report_of(findings, len(raw))

    def items(path: _Path) -> Iterator[Batch]:
        for piece in map(pieces.__getitem__, holding[path]):
            yield Batch(_at(message.FromString(piece.of(raw)), path), piece.end - piece.start)

    return _View(rest, _stand_ins(paths, items))


def merge(request: Request, records: Records) -> Any:
    """What stands in for a stream's records, merged."""
    paths = paths_of(request)
    pieces = (b"".join(encoded(batch.messages)) for batch in records.batches())

    def items(path: _Path) -> Iterator[Batch]:
        for messages, size in records.batches():
            yield Batch([item for record in messages for item in _at(record, path)], size)

    rest = _without_items(request.input.message, paths, pieces)[0]
    return _Merged(rest, _stand_ins(paths, items), records)


def paths_of(request: Request) -> list[_Path]:
    """A map is left out, as a later entry replaces an earlier one."""
    root: Any = request.input.message.DESCRIPTOR

    def last_field(path: Sequence[str]) -> Any:
        holder: Any = reduce(lambda d, name: d.fields_by_name[name].message_type, path[:-1], root)
        return holder.fields_by_name[path[-1]]

    return [tuple(path) for path in request.input.batched if not is_map(last_field(path))]


def _stand_ins(
    paths: list[_Path], items: Callable[[_Path], Iterator[Batch]]
) -> dict[_Path, Records]:
    return {path: Records(Stream(items(path), partial(items, path)), Message) for path in paths}


def _at(message: Message, path: _Path) -> Any:
    return reduce(getattr, path, message)


def _without_items(
    message: type[Message], paths: list[_Path], pieces: Iterable[bytes]
) -> tuple[Message, dict[_Path, list[int]]]:
    """The pieces merged, with only the first items at each path; and which pieces have any."""
    rest, size, merged = message(), 0, 0
    holding: dict[_Path, list[int]] = {path: [] for path in paths}
    counts = dict.fromkeys(paths, 0)
    for number, piece in enumerate(pieces):
        rest.MergeFromString(piece)
        for path in paths:
            if len(items := _at(rest, path)) > counts[path]:
                holding[path].append(number)
                del items[_SAMPLED_ITEMS:]
                counts[path] = len(items)
        # A message frees no memory while it lives.
        if (merged := merged + len(piece)) > size:
            raw = rest.SerializePartialToString()
            rest, size, merged = message.FromString(raw), len(raw), 0
            if size > MAX_BYTES // 2:
                raise ValueError("the records, merged, are larger than the limit of 2 GiB")
    return rest, holding


def _pieces(descriptor: Any, paths: Sequence[_Path], raw: bytes, whole: _Piece) -> Iterator[_Piece]:
    """A long field on the way to one of the paths is cut up too."""
    ways = [descriptor.fields_by_name[path[0]] for path in paths if path[1:]]
    holders = {field.number << 3 | wire.LENGTH: field for field in ways}
    start = at = whole.start
    while at < whole.end:
        at = _skip_short_fields(raw, at, min(whole.end, start + _BATCH_BYTES))
        if at < min(whole.end, start + _BATCH_BYTES):
            tag, end = wire.field_end(raw, at)
            if tag in holders and end - at > _BATCH_BYTES and end <= whole.end:
                field, payload = holders[tag], wire.payload_start(raw, at)
                inner = [path[1:] for path in paths if path[0] == field.name]
                yield _Piece(start, at, whole.tags)
                yield from _pieces(
                    field.message_type, inner, raw, _Piece(payload, end, (*whole.tags, tag))
                )
                start = end
            at = end
        if at - start >= _BATCH_BYTES:
            yield _Piece(start, at, whole.tags)
            start = at
    if at > whole.end:
        raise ValueError("a field runs past the end of its message")
    yield _Piece(start, at, whole.tags)


_SHORT_TAGS = [tag < 128 and tag & 7 == wire.LENGTH for tag in range(256)]


def _skip_short_fields(raw: bytes, at: int, limit: int) -> int:
    """The usual case, unrolled: a tag of one byte, and a length of one or two."""
    short = _SHORT_TAGS
    while at < limit and short[raw[at]]:
        low = raw[at + 1]
        if low < 128:
            at += low + 2
        elif (high := raw[at + 2]) < 128:
            at += (high << 7) + low - 128 + 3
        else:
            break
    return at
