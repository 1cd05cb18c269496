"""A gRPC body: each record after a flag and its length."""

import struct
from functools import partial

from ..compression import codec_of, unpacked
from ..content import Content, of_bytes
from ..parts import BadRecord, LostPlace
from ._lengths import header, payload, with_lengths

_GRPC, _GRPC_TRAILERS = struct.Struct(">BI"), 0x80


def _scan(raw: bytes) -> tuple[list[bytes], int]:
    records, at, size = [], 0, len(raw)
    while (start := at + 5) <= size:
        flag, length = _GRPC.unpack_from(raw, at)
        if flag or (end := start + length) > size:
            break
        records.append(raw[start:end])
        at = end
    return records, at


def _take(content: Content) -> list[bytes]:
    if content.peek(1)[0] not in (0, 1, _GRPC_TRAILERS):
        raise LostPlace(f"byte {content.position:,} starts no gRPC message")
    flag, length = _GRPC.unpack(header(content, 5))
    data = payload(content, length, plain=not flag)
    if flag == _GRPC_TRAILERS:
        if b"grpc-status" not in data.lower():
            raise BadRecord("the gRPC trailers have no status")
        return []
    if not flag:
        return [data]
    try:
        if codec := codec_of(data):
            return [unpacked(of_bytes(data), codec).whole()]
    except ValueError as error:
        raise BadRecord(str(error)) from error
    raise BadRecord("the gRPC message is compressed, and not with gzip, deflate or zstd")


split = partial(with_lengths, scan=_scan, take=_take)
