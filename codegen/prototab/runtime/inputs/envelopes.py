"""Takes off what a record has around its message: a header, or a compression.

No message starts like one of the headers, so each record tells for itself which it has.
"""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

from . import compression, wire
from .decoding import printable
from .parts import BadRecord

_MOST_LAYERS, _MOST_INDEX = 4, 4096
_first_byte = itemgetter(slice(1))


class Label(NamedTuple):
    """What a schema registry's header says of the message."""

    schema_id: str
    place: tuple[int, ...] | int | None
    """Its index in its file: a path for Confluent, a rank among the names for Glue."""


class Opened(NamedTuple):
    payload: bytes | None
    """None for gRPC's trailers."""
    layers: tuple[str, ...] = ()
    label: Label | None = None


def confluent_header(raw: bytes, at: int = 0) -> tuple[int, tuple[int, ...] | None]:
    """Its end and its indexes. Before them, it has a zero and the schema's id, which is not 0."""
    if raw[at] or raw[at + 1 : at + 5] == bytes(4):
        raise ValueError("it is no header")
    # A count from 8 is a message four levels deep, and far more likely the tag of a field.
    if (end := at + 5) >= len(raw) or (count := raw[end]) >= 8:
        return end, None
    if count in (5, 7) or (count % 2 and raw[at + 1]):
        raise ValueError("it is no header")
    # The numbers are in zigzag, but early clients wrote them plain.
    shift, indexes, end = 1 - count % 2, [], end + 1
    for _ in range(count >> shift):
        index, end = wire.varint(raw, end)
        if index > _MOST_INDEX:
            raise ValueError("it is no header")
        indexes.append(index >> shift)
    return end, tuple(indexes) or (0,)


def _confluent(record: bytes, is_cut: bool) -> Opened | None:
    try:
        end, index = confluent_header(record)
    except ValueError:
        return None
    if end > len(record) or (record[1] and end == len(record)):
        return None
    label = Label(str(int.from_bytes(record[1:5], "big")), index)
    return Opened(record[end:], ("Confluent's header",), label)


def _glue(record: bytes, is_cut: bool) -> Opened | None:
    """A 3, a byte for the compression, a UUID, and then the message after its index."""
    if len(record) < 19 or record[1] not in (0, 5):
        return None
    rest = compression.unpacked_record(record[18:], "zlib", is_cut) if record[1] else record[18:]
    index, at = wire.varint(rest, 0)
    digits = record[2:18].hex()
    uuid = "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))
    return Opened(rest[at:], ("AWS Glue's header",), Label(uuid, index))


def _grpc(record: bytes, is_cut: bool) -> Opened | None:
    length, flag, rest = int.from_bytes(record[1:5], "big"), record[0], record[5:]
    if len(record) < 5 or length != len(rest) or (not flag and b"" < rest[:1] < b"\x08"):
        return None
    if flag == 0x80:
        _check_trailers(rest)
        return Opened(None)
    if flag:
        rest = compression.unpacked_record(
            rest, compression.codec_of(rest) or compression.RAW_SNAPPY
        )
    return Opened(rest, ("gRPC's header",))


def _check_trailers(block: bytes) -> None:
    from urllib.parse import unquote

    lines = (line.partition(":") for line in block.decode("latin-1").splitlines())
    trailers = {name.strip().lower(): value.strip() for name, _, value in lines}
    if (status := trailers.get("grpc-status")) is None:
        raise BadRecord("the gRPC trailers have no status")
    if status != "0":
        said = f" ({printable(unquote(text))})" if (text := trailers.get("grpc-message")) else ""
        raise FailedCall(
            f"the input is incomplete: the gRPC call failed with status {printable(status)}{said}"
        )


class FailedCall(BadRecord):
    pass


_HEADERS: dict[bytes, list[Callable[[bytes, bool], Opened | None]]] = {
    b"\x00": [_grpc, _confluent],
    b"\x01": [_grpc],
    b"\x03": [_glue],
    b"\x80": [_grpc],
}
"""By their first byte."""


def may_have_any(records: Sequence[bytes]) -> bool:
    if not _HEADERS.keys().isdisjoint(starts := set(map(_first_byte, records))):
        return True
    return not starts <= _USUAL_TAGS and any(map(compression.MARKS.match, records))


_USUAL_TAGS = {b"", *(bytes([tag]) for tag in range(8, 0x1F))}
"""Those of the first fields. No compression's mark starts with one."""


def opened(record: bytes, codec: str | None = None, is_cut: bool = False) -> Opened:
    """`codec` is one without a mark that each record has. With `is_cut`, this is only its start."""
    layers: tuple[str, ...] = ()
    label = None
    for _ in range(_MOST_LAYERS):
        inner = None if label else _without_header(record, is_cut)
        if not inner and codec and compression.may_be_raw_snappy(record):
            inner, codec = Opened(compression.unpacked_record(record, codec), (codec,)), None
        if not (inner := inner or _uncompressed(record, is_cut)):
            break
        if inner.payload is None:
            return inner
        record, layers, label = inner.payload, layers + inner.layers, inner.label or label
    if codec and record:
        raise BadRecord(f"the record is not compressed with {codec}, as the others are")
    return Opened(record, layers, label)


def each_opened(records: Sequence[bytes], codec: str | None) -> list[tuple[bytes, Label | None]]:
    """The payloads and their labels. Neighbours mostly have the same header, which is read once."""
    found: list[tuple[bytes, Label | None]] = []
    header, label = b"", None
    for record in records:
        if header and record.startswith(header):
            if (rest := record[len(header) :])[:1] in _USUAL_TAGS or not compression.MARKS.match(
                rest
            ):
                found.append((rest, label))
                continue
        payload, layers, label = opened(record, codec)
        is_plain = label and isinstance(label.place, tuple) and len(layers) == 1 and not codec
        header = (
            record[: -len(payload)] if is_plain and payload and record.endswith(payload) else b""
        )
        if payload is not None:
            found.append((payload, label))
    return found


def _without_header(record: bytes, is_cut: bool) -> Opened | None:
    for read in _HEADERS.get(record[:1], ()):
        if inner := read(record, is_cut):
            return inner
    return None


def _uncompressed(record: bytes, is_cut: bool) -> Opened | None:
    if not (codec := compression.codec_of(record)):
        return None
    try:
        return Opened(compression.unpacked_record(record, codec, is_cut), (codec,))
    except compression.LibraryMissing:
        raise
    except ValueError:
        # A message's first field can spell a mark.
        if wire.is_message(record):
            return None
        raise
