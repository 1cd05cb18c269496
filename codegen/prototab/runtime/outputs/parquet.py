"""Encodes tables as Parquet. Each row group is first a file of its own, so that cores share the work."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from ..extras import require
from ..parallel import in_order
from ..tables.rows import Writable
from .arrow import arrow_batches, arrow_schema, in_groups, in_own_units
from .parquet_files import joined
from .time_units import common_schema, time_positions

_DICTIONARY_BYTES = 2**16
"""A column with more distinct values than fit is written plain, which is far quicker."""


def encode(table: Writable) -> Iterator[bytes]:
    """If the rows decide the unit of their times, all are encoded first, and wait on disk."""
    arrow, schema, batches = require("pyarrow", "arrow"), arrow_schema(table), arrow_batches(table)
    if table.time_unit or not time_positions(arrow, schema):
        yield from encode_groups(schema, in_groups(schema, batches))
        return
    from ..spool import Spool

    spool: Spool[bytes] = Spool()
    schemas: list[Any] = []
    places = []
    for own, file in _files(in_own_units(schema, batches)):
        schemas += [own] * (own not in schemas)
        places.append(schemas.index(own))
        spool.add(file)
        yield b""
    schema = common_schema(arrow, schema, schemas, lambda: map(_read, spool))

    def in_common_units(file: bytes, place: int) -> bytes:
        if schemas[place] == schema:
            return file
        return _file(_read(file).cast(schema, safe=False))[1]

    files = zip(spool, places, strict=True)
    works = ((partial(in_common_units, *pair), schemas[pair[1]] != schema) for pair in files)
    yield from joined(in_order(works) if places else [_file(schema.empty_table())[1]])


def encode_groups(schema: Any, groups: Iterable[Any]) -> Iterator[bytes]:
    def files() -> Iterator[bytes]:
        file = None
        for _, file in _files(groups):
            yield file
        if file is None:
            yield _file(schema.empty_table())[1]

    return joined(files())


def _files(groups: Iterable[Any]) -> Iterator[tuple[Any, bytes]]:
    _parquet()  # Its absence is to be told before any row is computed.
    return in_order(((partial(_file, group), True) for group in groups), is_long=True)


def _file(group: Any) -> tuple[Any, bytes]:
    sink = require("pyarrow", "arrow").BufferOutputStream()
    with _parquet().ParquetWriter(
        sink, group.schema, dictionary_pagesize_limit=_DICTIONARY_BYTES, write_page_index=False
    ) as writer:
        if len(group):
            writer.write_table(group)
    return group.schema, sink.getvalue().to_pybytes()


def _read(file: bytes) -> Any:
    return _parquet().ParquetFile(require("pyarrow", "arrow").BufferReader(file)).read()


def _parquet() -> Any:
    return require("pyarrow.parquet", "arrow")
