"""Writes records in each framing and compression, with none of the code that reads them."""

import base64
import bz2
import gzip
import lzma
import struct

import pytest


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def _step(crc):
    for _ in range(8):
        crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc


_STEPS = [_step(byte) for byte in range(256)]


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = _STEPS[crc & 255 ^ byte] ^ crc >> 8
    return crc ^ 0xFFFFFFFF


def _with_checksum(data):
    crc = crc32c(data)
    return data + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


FRAMES = {
    "varint": lambda record: varint(len(record)) + record,
    "be32": lambda record: struct.pack(">I", len(record)) + record,
    "le32": lambda record: struct.pack("<I", len(record)) + record,
    "be16": lambda record: struct.pack(">H", len(record)) + record,
    "grpc": lambda record: struct.pack(">BI", 0, len(record)) + record,
    "confluent": lambda record: struct.pack(">BIB", 0, 7, 0) + record,
    "tfrecord": lambda record: (
        _with_checksum(struct.pack("<Q", len(record))) + _with_checksum(record)
    ),
    "base64": lambda record: base64.b64encode(record) + b"\n",
    "hex": lambda record: record.hex().encode() + b"\n",
}


def framed(framing, records):
    """Each record is bytes or a message."""
    encoded = (r if isinstance(r, bytes) else r.SerializeToString() for r in records)
    return b"".join(map(FRAMES[framing], encoded))


def _zstd(data):
    try:
        from compression import zstd
    except ImportError:
        zstd = pytest.importorskip("backports.zstd")
    return zstd.compress(data)


COMPRESSIONS = {
    "gzip": lambda data: gzip.compress(data, 1),
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": _zstd,
}
