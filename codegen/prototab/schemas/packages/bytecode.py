"""Finds the constants of a `.pyc` file.

`marshal` reads only its own Python's code objects, and is not safe on files from elsewhere. This
reader steps over the format and builds no object but strings.
"""

from collections.abc import Iterator

_HEADER_BYTES = 16
_MAGIC_3_8 = 3400
_MAGIC_3_11 = 3450
_MAGIC_PYTHON_2 = 20000
_REFERENCE_FLAG = 0x80

_FIXED_BYTES = {**dict.fromkeys("0NFTS.", 0), "i": 4, "r": 4, "g": 8, "y": 16}
_LENGTH_BYTES = {**dict.fromkeys("stuaA([<>", 4), **dict.fromkeys("zZ)", 1)}
_CONTAINERS = "([<>)"


def is_bytecode(data: bytes) -> bool:
    return data[2:4] == b"\r\n" and data[5:8] == b"\0\0\0"


def constants(data: bytes) -> list[str | bytes]:
    """The strings and bytes in a module's code. Raises ValueError."""
    if data[2:4] != b"\r\n":
        raise ValueError("it is not a .pyc file")
    magic = int.from_bytes(data[:2], "little")
    if not _MAGIC_3_8 <= magic < _MAGIC_PYTHON_2:
        raise ValueError("it was compiled by a Python older than 3.8")
    try:
        return list(_Reader(data, magic).value())
    except RecursionError:
        raise ValueError("the bytecode is damaged: it nests too deeply") from None


class _Reader:
    def __init__(self, data: bytes, magic: int) -> None:
        self._data = data
        self._at = _HEADER_BYTES
        # A code object is some numbers, eight values, its first line's number, and some tables.
        self._code_numbers, self._code_tables = (6, 1) if magic < _MAGIC_3_11 else (5, 2)

    def value(self) -> Iterator[str | bytes]:
        kind = chr(self._take(1)[0] & ~_REFERENCE_FLAG)
        if kind in _FIXED_BYTES:
            self._take(_FIXED_BYTES[kind])
        elif kind in _LENGTH_BYTES:
            length = int.from_bytes(self._take(_LENGTH_BYTES[kind]), "little")
            if kind in _CONTAINERS:
                yield from self._values(length)
            else:
                content = self._take(length)
                yield content if kind == "s" else content.decode(errors="replace")
        elif kind == "l":  # an integer of any size, in two-byte digits
            self._take(2 * abs(int.from_bytes(self._take(4), "little", signed=True)))
        elif kind == ":":  # a slice, since Python 3.14
            yield from self._values(3)
        elif kind == "c":
            self._take(4 * self._code_numbers)
            yield from self._values(8)
            self._take(4)
            yield from self._values(self._code_tables)
        else:
            raise ValueError(
                f"the bytecode is damaged, or from a Python newer than 3.14 (at byte {self._at})"
            )

    def _values(self, count: int) -> Iterator[str | bytes]:
        for _ in range(count):
            yield from self.value()

    def _take(self, count: int) -> bytes:
        start, self._at = self._at, self._at + count
        if self._at > len(self._data):
            raise ValueError("the bytecode is cut short")
        return self._data[start : self._at]
