"""The checksum of TFRecord files: CRC-32C, masked."""

import importlib
from collections.abc import Callable
from functools import cache

_POLYNOMIAL = 0x82F63B78
_ALL = 0xFFFFFFFF
# x^209 + x^144 + x^54 + x^39 + x^14 + 1 is a multiple of the polynomial, and so are its squares.
_DEGREE, _LOWER_POWERS = 209, (144, 54, 39, 14, 0)


def masked_crc(data: bytes) -> int:
    crc = _implementation()(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & _ALL


@cache
def _implementation() -> Callable[[bytes], int]:
    try:
        library = importlib.import_module("google_crc32c")
    except ImportError:
        return crc32c
    compiled: Callable[[bytes], int] = library.value
    return compiled if library.implementation == "c" else crc32c


def crc32c(data: bytes) -> int:
    crc, table = _ALL, _table()
    if len(data) > 128:
        crc, data = 0, _folded(int.from_bytes(data, "little") ^ _ALL, 8 * len(data))
    for byte in data:
        crc = table[(crc ^ byte) & 255] ^ crc >> 8
    return crc ^ _ALL


def _folded(number: int, bits: int) -> bytes:
    """A few bytes with the same remainder, by shifts of one long integer rather than a loop.

    The first bit is the highest power, and the lowest bit of `number`.
    """
    while bits > 2 * _DEGREE:
        scale = 1 << (bits * 3 // 4 // _DEGREE).bit_length() - 1
        # The rest is long enough to take this many bits at each of the lower powers.
        cut = min(bits - _DEGREE * scale, (_DEGREE - _LOWER_POWERS[0]) * scale)
        top = number & (1 << cut) - 1
        number >>= cut
        for power in _LOWER_POWERS:
            number ^= top << (_DEGREE - power) * scale - cut
        bits -= cut
    return (number << -bits % 8).to_bytes((bits + 7) // 8, "little")


@cache
def _table() -> list[int]:
    table = []
    for crc in range(256):
        for _ in range(8):
            crc = crc >> 1 ^ _POLYNOMIAL * (crc & 1)
        table.append(crc)
    return table
