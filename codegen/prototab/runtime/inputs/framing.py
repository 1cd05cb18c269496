"""Cuts an input into its records, without parsing them."""

import binascii
import struct
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import TypeVar

from . import wire
from .checksum import masked_crc
from .compression import codec_of, unpacked
from .content import CHUNK, MAX_BYTES, Content, CutShort, of_bytes
from .file_kinds import text_chunks

_T = TypeVar("_T")
_BE32, _LE32, _GRPC, _TFRECORD = map(struct.Struct, (">I", "<I", ">BI", "<QI"))
_GRPC_TRAILERS = 0x80
_FIRST_LOOK = 1024
_TAKEN_ON_TRUST = 2**21
_FIELDS_LOOKED_AT = 100_000
_FIELDS_OF_A_CUT_RECORD = 256
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


class BadRecord(ValueError):
    """One record cannot be read; those after it can."""


class LostPlace(BadRecord):
    """Where the next record starts is not known."""


class Truncated(LostPlace):
    def __init__(self, cause: str, start: bytes = b"", length: int = MAX_BYTES) -> None:
        super().__init__(f"the input is truncated: {cause}")
        self.start, self.length = start, length
        """What there is of the record, and how long it should be."""


def split(framing: str, content: Content) -> Iterator[list[bytes] | BadRecord]:
    """Neighbouring records, and in the place of one that cannot be had, the reason."""
    try:
        if framing == "single":
            yield [content.whole()]
        elif framing == "base64":
            yield from grouped(_base64_lines(content), len)
        elif framing == "confluent":
            yield from grouped(_confluent_records(content), len)
        else:
            yield from _with_lengths(content, *_WITH_LENGTHS[framing])
    except LostPlace as error:
        yield error
    except CutShort as error:
        yield LostPlace(str(error))


def grouped(
    items: Iterable[_T | BadRecord], size_of: Callable[[_T], int]
) -> Iterator[list[_T] | BadRecord]:
    group: list[_T] = []
    size = 0
    try:
        for item in items:
            if not isinstance(item, BadRecord):
                group.append(item)
                size += size_of(item) + 64
                if size < 2 * CHUNK:
                    continue
            if group:
                yield group
            group, size = [], 0
            if isinstance(item, BadRecord):
                yield item
    except (LostPlace, CutShort) as error:
        yield from [group] if group else []
        yield error if isinstance(error, LostPlace) else LostPlace(str(error))
    else:
        yield from [group] if group else []


def _with_lengths(
    content: Content,
    scan: Callable[[bytes], tuple[list[bytes], int]],
    take: Callable[[Content], list[bytes]],
) -> Iterator[list[bytes] | BadRecord]:
    """`scan` finds the plain records that lie whole in some bytes; `take` reads any other one."""
    # Trying a framing takes only a few records.
    while window := content.peek(CHUNK if content.position > _FIRST_LOOK else _FIRST_LOOK):
        records, used = scan(window)
        content.read(used)
        try:
            yield records or take(content)
        except LostPlace:
            raise
        except BadRecord as error:
            yield error
    if content.cut_short:
        raise content.cut_short


def _scan_varint(raw: bytes) -> tuple[list[bytes], int]:
    records, at, size = [], 0, len(raw)
    last = size - 1
    while at < last:
        length, start = raw[at], at + 1
        if length > 127:
            if (high := raw[start]) > 127:
                break
            length, start = length - 128 + (high << 7), start + 1
        if (end := start + length) > size:
            break
        records.append(raw[start:end])
        at = end
    return records, at


def _take_varint(content: Content) -> list[bytes]:
    head = content.peek(10)
    try:
        length, width = wire.varint(head, 0)
    except ValueError:
        raise LostPlace(f"the length at byte {content.position:,} is no varint") from None
    _header(content, width)
    return [_payload(content, length)]


def _scan_fixed(layout: struct.Struct, raw: bytes) -> tuple[list[bytes], int]:
    records, at, size, unpack = [], 0, len(raw), layout.unpack_from
    while (start := at + 4) <= size and (end := start + unpack(raw, at)[0]) <= size:
        records.append(raw[start:end])
        at = end
    return records, at


def _take_fixed(layout: struct.Struct, content: Content) -> list[bytes]:
    return [_payload(content, *layout.unpack(_header(content, 4)))]


def _scan_grpc(raw: bytes) -> tuple[list[bytes], int]:
    records, at, size = [], 0, len(raw)
    while (start := at + 5) <= size:
        flag, length = _GRPC.unpack_from(raw, at)
        if flag or (end := start + length) > size:
            break
        records.append(raw[start:end])
        at = end
    return records, at


def _take_grpc(content: Content) -> list[bytes]:
    if content.peek(1)[0] not in (0, 1, _GRPC_TRAILERS):
        raise LostPlace(f"byte {content.position:,} starts no gRPC message")
    flag, length = _GRPC.unpack(_header(content, 5))
    payload = _payload(content, length, plain=not flag)
    if flag == _GRPC_TRAILERS:
        if b"grpc-status" not in payload.lower():
            raise BadRecord("the gRPC trailers have no status")
        return []
    if not flag:
        return [payload]
    try:
        if codec := codec_of(payload):
            return [unpacked(of_bytes(payload), codec).whole()]
    except ValueError as error:
        raise BadRecord(str(error)) from error
    raise BadRecord("the gRPC message is compressed, and not with gzip, deflate or zstd")


@lru_cache(maxsize=4096)
def _length_crc(length: int) -> int:
    return masked_crc(length.to_bytes(8, "little"))


def starts_tfrecord(head: bytes) -> bool:
    if len(head) < _TFRECORD.size or any(head[4:8]):
        return False
    length, crc = _TFRECORD.unpack_from(head)
    return bool(_length_crc(length) == crc)


def _scan_tfrecord(raw: bytes) -> tuple[list[bytes], int]:
    records, at, size = [], 0, len(raw)
    while (start := at + 12) <= size:
        length, crc = _TFRECORD.unpack_from(raw, at)
        if (end := start + length) + 4 > size or crc != _length_crc(length):
            break
        record = raw[start:end]
        if masked_crc(record) != _LE32.unpack_from(raw, end)[0]:
            break
        records.append(record)
        at = end + 4
    return records, at


def _take_tfrecord(content: Content) -> list[bytes]:
    at = content.position
    length, crc = _TFRECORD.unpack(_header(content, 12))
    if crc != _length_crc(length):
        _seek_tfrecord(content)
        raise BadRecord(f"the checksum of the length at byte {at:,} is wrong")
    record = _payload(content, length, plain=False)
    if masked_crc(record) != _LE32.unpack(_header(content, 4, "checksum"))[0]:
        raise BadRecord(f"the checksum of the data at byte {at:,} is wrong")
    return [record]


def _seek_tfrecord(content: Content) -> None:
    """Goes on to the next length that has its checksum."""
    while len(window := content.peek(CHUNK)) >= 12:
        at = 3
        while (at := window.find(bytes(4), at + 1, len(window) - 4)) >= 0:
            if starts_tfrecord(window[at - 4 : at + 8]):
                content.read(at - 4)
                return
        content.read(len(window) - 11)
    content.read(CHUNK)


_WITH_LENGTHS: dict[
    str, tuple[Callable[[bytes], tuple[list[bytes], int]], Callable[[Content], list[bytes]]]
] = {
    "varint": (_scan_varint, _take_varint),
    "be32": (partial(_scan_fixed, _BE32), partial(_take_fixed, _BE32)),
    "le32": (partial(_scan_fixed, _LE32), partial(_take_fixed, _LE32)),
    "grpc": (_scan_grpc, _take_grpc),
    "tfrecord": (_scan_tfrecord, _take_tfrecord),
}


def _header(content: Content, size: int, what: str = "length") -> bytes:
    if len(header := content.read(size)) < size:
        raise Truncated(f"it ends inside a {what}, after {content.position:,} bytes")
    return header


def _payload(content: Content, length: int, plain: bool = True) -> bytes:
    """A length may lie, so a large record is read only while its start could be a message's."""
    at = content.position
    if content.size is not None and length > content.size - at:
        raise _cut(at, content.peek(CHUNK), length, content.size - at)
    if length > MAX_BYTES:
        raise LostPlace(f"the length before byte {at:,} is {length:,}, over the limit of 2 GiB")
    size = _TAKEN_ON_TRUST
    while plain and size < length and len(start := content.peek(size)) == size:
        try:
            wire.whole_fields(start, length, _FIELDS_LOOKED_AT)
        except ValueError:
            if (left := _pass_over(content, length)) < length:
                raise _cut(at, start, length, left) from None
            raise BadRecord(f"the {length:,} bytes from byte {at:,} are no message") from None
        size *= 4
    if len(record := content.read(length)) < length:
        raise _cut(at, record, length, len(record))
    return record


def _cut(at: int, start: bytes, length: int, left: int) -> LostPlace:
    cause = f"the record at byte {at:,} should have {length:,} bytes, and {left:,} are left"
    try:
        wire.whole_fields(start, length, _FIELDS_OF_A_CUT_RECORD)
    except ValueError:
        return LostPlace(f"a length is wrong, or the input is truncated: {cause}")
    return Truncated(cause, start, length)


def _pass_over(content: Content, size: int) -> int:
    done = 0
    while done < size and (chunk := content.read(min(size - done, 8 * CHUNK))):
        done += len(chunk)
    return done


def confluent_header(raw: bytes, at: int = 0) -> int:
    """Its end. It is a zero, the schema's id, and the indexes of the message in its file."""
    if raw[at]:
        raise ValueError("it does not start with a zero")
    count, end = wire.varint(raw, at + 5)
    # The count is in zigzag, but early clients wrote it plain.
    for _ in range(min(count if count & 1 else count >> 1, 100)):
        end = wire.varint(raw, end)[1]
    return end


def unwrapped(record: bytes) -> bytes:
    """A record that came on its own, without the header of Confluent or gRPC if it has one."""
    if record[:1] != b"\0" or len(record) < 5:
        return record
    number = _GRPC.unpack_from(record)[1]
    if number == len(record) - 5 and (not number or record[5] >= 8):
        return record[5:]
    if not number or _BE32.unpack_from(record)[0] == len(record) - 4:
        return record
    try:
        end = confluent_header(record)
    except ValueError:
        return record
    return record[end:] if end <= len(record) else record


def _confluent_records(content: Content) -> Iterator[bytes | BadRecord]:
    """They have no length. But no field starts with a zero, so one ends where the next starts."""
    size, first = CHUNK, None
    while raw := content.peek(size):
        at, ended = 0, len(raw) < size and not content.cut_short
        while at < len(raw):
            try:
                start = end = confluent_header(raw, at)
                while end < len(raw) and raw[end]:
                    end = wire.field_end(raw, end)[1]
            except ValueError:
                place = content.position + at
                raise LostPlace(f"there is no whole Confluent record at byte {place:,}") from None
            if end >= len(raw) and not ended:
                break
            if end > len(raw):
                raise Truncated("it ends inside a Confluent record", raw[start:])
            indexes = raw[at + 5 : start]
            first = first or indexes
            other = "its header names another message than the first record's"
            yield raw[start:end] if indexes == first else BadRecord(other)
            at = end
        if not at and size > MAX_BYTES:
            raise LostPlace("the record is larger than the limit of 2 GiB")
        if not at and content.cut_short and len(raw) < size:
            raise content.cut_short
        content.read(at)
        size = CHUNK if at else size * 4


def from_base64(line: bytes) -> bytes:
    """In either alphabet, padded or not."""
    bare = line.rstrip(b"=").translate(_FROM_URL_SAFE)
    if bare.translate(None, _ALPHABET) or len(bare) % 4 == 1 or not bare:
        raise ValueError("not base64")
    return binascii.a2b_base64(bare + b"==")


def _base64_lines(content: Content) -> Iterator[bytes | BadRecord]:
    for number, line in enumerate(_lines(content), 1):
        if line := line.strip():
            try:
                yield unwrapped(from_base64(line.encode()))
            except ValueError:
                yield BadRecord(f"line {number:,} is not base64")


def _lines(content: Content) -> Iterator[str]:
    begun: list[str] = []
    for chunk in text_chunks(content):
        # A carriage return at the end may be half of a line end.
        if begun and begun[-1].endswith("\r"):
            chunk = chunk.removeprefix("\n")
        first, *others = chunk.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        begun.append(first)
        if others:
            yield "".join(begun)
            yield from others[:-1]
            begun = [others[-1] or "\r" * chunk.endswith("\r")]
        elif len(begun) * CHUNK > MAX_BYTES:
            raise LostPlace("the line is longer than the limit of 2 GiB")
    yield "".join(begun)
