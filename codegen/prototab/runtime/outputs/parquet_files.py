"""Joins Parquet files of one schema into one, without decoding their pages.

A file is a mark, its row groups, a footer in Thrift's compact protocol, the footer's length and the
mark again. The numbers below are those of the fields in parquet.thrift.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ..inputs.wire import encoded, varint

_MARK = b"PAR1"
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_ROW_COUNT, _ROW_GROUPS = 3, 4

_Changes = Mapping[int, Any]
"""By field: the changes in a struct or in each of a list's, or else a function of an integer."""


def joined(files: Iterable[bytes]) -> Iterator[bytes]:
    """There must be one at least. They have no page index."""
    groups: list[bytes] = []
    shift, rows, footer = 0, 0, _Footer(b"")
    for number, file in enumerate(files):
        end = len(file) - 8 - int.from_bytes(file[-8:-4], "little")
        yield file[len(_MARK) * bool(number) : end]
        footer = _Footer(file[end:-8])
        groups += footer.row_groups(shift, len(groups))
        shift, rows = shift + end - len(_MARK), rows + footer.row_count
    whole = footer.with_row_groups(groups, rows)
    yield whole + len(whole).to_bytes(4, "little") + _MARK


class _Footer:
    def __init__(self, raw: bytes) -> None:
        self._raw = raw
        self._edits: list[tuple[int, int, bytes]] = []
        self._spans: dict[int, tuple[int, int]] = {}
        self.row_count = 0

    def row_groups(self, shift: int, before: int) -> list[bytes]:
        """As they are `shift` bytes further on in a file, and after so many others."""
        raw, at, field, groups = self._raw, 0, 0, []

        def moved(offset: int) -> int:
            return offset and offset + shift

        chunk = {2: moved, 3: dict.fromkeys([9, 10, 11], moved)}
        changes = {1: chunk, 5: moved, 7: lambda ordinal: min(before + ordinal, 2**15 - 1)}
        while field < _ROW_GROUPS:
            field, type_, start = _field_header(raw, at, field)
            if field == _ROW_GROUPS:
                count, _, at = _list_header(raw, start)
                for _ in range(count):
                    first, at = at, self._passed(at, _STRUCT, changes)
                    groups.append(self._edited(first, at))
            else:
                at = self._passed(start, type_, None)
            self._spans[field] = start, at
        self.row_count = varint(raw, self._spans[_ROW_COUNT][0])[0] >> 1
        return groups

    def with_row_groups(self, groups: list[bytes], rows: int) -> bytes:
        count = len(groups)
        header = bytes([min(count, 15) << 4 | _STRUCT]) + encoded(count) * (count >= 15)
        self._edits = [
            (*self._spans[_ROW_COUNT], encoded(rows << 1)),
            (*self._spans[_ROW_GROUPS], b"".join([header, *groups])),
        ]
        return self._edited(0, len(self._raw))

    def _edited(self, start: int, end: int) -> bytes:
        pieces: list[bytes] = []
        for first, last, new in self._edits:
            pieces += self._raw[start:first], new
            start = last
        self._edits = []
        return b"".join([*pieces, self._raw[start:end]])

    def _passed(self, at: int, type_: int, change: _Changes | Callable[[int], int] | None) -> int:
        """The end of the value, whose changes are noted. An integer to change is not negative."""
        raw = self._raw
        if _I16 <= type_ <= _I64:
            number, end = varint(raw, at)
            if callable(change):
                self._edits.append((at, end, encoded(change(number >> 1) << 1)))
            return end
        if type_ == _STRUCT:
            field = 0
            while raw[at]:
                field, type_, at = _field_header(raw, at, field)
                if type_ > _FALSE:  # The header of a bool is all of it.
                    at = self._passed(
                        at, type_, change.get(field) if isinstance(change, dict) else None
                    )
            return at + 1
        if type_ == _BINARY:
            return sum(varint(raw, at))
        if type_ in (_LIST, _SET):
            count, type_, at = _list_header(raw, at)
            for _ in range(count):
                at = self._passed(at, type_, change)
            return at
        return at + {_TRUE: 1, _FALSE: 1, _BYTE: 1, _DOUBLE: 8}[type_]


def _field_header(raw: bytes, at: int, previous: int) -> tuple[int, int, int]:
    """The field's number, its type, and where its value starts."""
    if step := raw[at] >> 4:
        return previous + step, raw[at] & 15, at + 1
    number, start = varint(raw, at + 1)
    return number >> 1, raw[at] & 15, start


def _list_header(raw: bytes, at: int) -> tuple[int, int, int]:
    """The number of items, their type, and where they start."""
    count, start = varint(raw, at + 1) if raw[at] >> 4 == 15 else (raw[at] >> 4, at + 1)
    return count, raw[at] & 15, start
