"""Little-endian numbers that lie side by side in bytes, as tensors hold them."""

import struct
from typing import Any


def numbers(data: bytes, code: str) -> list[Any] | None:
    """`code` is one of `struct`'s. Null if the last number is cut short."""
    count, rest = divmod(len(data), struct.calcsize(f"<{code}"))
    return None if rest else list(struct.unpack(f"<{count}{code}", data))


def bfloat16_numbers(data: bytes) -> list[float] | None:
    """Each is the upper half of a float32."""
    if len(data) % 2:
        return None
    wide = bytearray(2 * len(data))
    wide[2::4], wide[3::4] = data[::2], data[1::2]
    return numbers(bytes(wide), "f")
