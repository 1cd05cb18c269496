"""Encodes tables as Parquet."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..extras import require
from ..tables.rows import Writable
from .arrow import arrow_stream


def encode(table: Writable) -> Iterator[bytes]:
    yield from encode_groups(*arrow_stream(table))


def encode_groups(schema: Any, groups: Iterable[Any]) -> Iterator[bytes]:
    sink = _Sink()
    with require("pyarrow.parquet", "arrow").ParquetWriter(sink, schema) as writer:
        for group in groups:
            writer.write_table(group)
            del group
            yield sink.taken()
    yield sink.taken()


class _Sink:
    """Stands in for the file that Parquet is written to."""

    closed = False

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: bytes) -> None:
        self._chunks.append(bytes(data))

    def taken(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)
