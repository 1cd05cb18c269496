"""Encodes tables as Parquet. Each row group is first a file of its own, so that cores share the work."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import IO, Any

from ..extras import require
from ..parallel import in_order
from ..tables.rows import Writable
from . import FileRequest
from .arrow import arrow_batches, arrow_schema, in_groups, in_own_units
from .parquet_files import joined
from .time_units import common_schema, time_positions

_DICTIONARY_BYTES = 2**16
"""A column with more distinct values than fit is written plain, which is far quicker."""

_File = tuple[Any, bytes]
"""A file of one row group, after its Arrow schema."""


def encode(table: Writable) -> Iterator[bytes]:
    """If the rows decide the unit of their times, all are encoded first, and wait on disk. That is
    spared where the file can be written anew, should later rows need another unit than the first.
    """
    arrow, schema, batches = require("pyarrow", "arrow"), arrow_schema(table), arrow_batches(table)
    if table.time_unit or not time_positions(arrow, schema):
        yield from encode_groups(schema, in_groups(schema, batches))
        return
    files: Iterator[_File] = _files(in_own_units(schema, batches))
    yield (request := FileRequest())
    if request.file:
        runs = groupby(files, key=itemgetter(0))
        first_schema, alike = next(runs, (schema, iter(())))
        yield from _joined(schema, alike)
        if not (following := next(runs, None)):
            return
        yield FileRequest()
        later = chain(following[1], chain.from_iterable(run for _, run in runs))
        files = chain(_taken_back(request.file, first_schema), later)
    yield from _in_common_units(schema, files)


def _taken_back(file: IO[bytes], schema: Any) -> Iterator[_File]:
    """Each row group of a file, which is then empty."""
    written = _parquet().ParquetFile(file)
    groups = (written.read_row_group(at, use_threads=False) for at in range(written.num_row_groups))
    yield from _files(group.cast(schema) for group in groups)
    file.seek(0)
    file.truncate()


def _in_common_units(schema: Any, files: Iterable[_File]) -> Iterator[bytes]:
    from ..spool import Spool

    spool: Spool[bytes] = Spool()
    schemas: list[Any] = []
    places = []
    for own, file in files:
        schemas += [own] * (own not in schemas)
        places.append(schemas.index(own))
        spool.add(file)
        yield b""
    schema = common_schema(require("pyarrow", "arrow"), schema, schemas, lambda: map(_read, spool))

    def in_common_units(file: bytes, place: int) -> bytes:
        if schemas[place] == schema:
            return file
        return _file(_read(file).cast(schema, safe=False))[1]

    pairs = zip(spool, places, strict=True)
    works = ((partial(in_common_units, *pair), schemas[pair[1]] != schema) for pair in pairs)
    yield from joined(in_order(works) if places else [_file(schema.empty_table())[1]])


def encode_groups(schema: Any, groups: Iterable[Any]) -> Iterator[bytes]:
    return _joined(schema, _files(groups))


def _joined(schema: Any, files: Iterable[_File]) -> Iterator[bytes]:
    def one_at_least() -> Iterator[bytes]:
        file = None
        for _, file in files:
            yield file
        if file is None:
            yield _file(schema.empty_table())[1]

    return joined(one_at_least())


def _files(groups: Iterable[Any]) -> Iterator[_File]:
    _parquet()  # Its absence is to be told before any row is computed.
    return in_order(((partial(_file, group), True) for group in groups), is_long=True)


def _file(group: Any) -> _File:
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
