"""Runs a query on tables, in DuckDB."""

import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from ..runtime.extras import require
from ..runtime.outputs.arrow import arrow_stream
from ..runtime.outputs.time_units import with_timestamps
from ..runtime.spool import Spool
from ..runtime.table import AnyTable, table_of
from ..runtime.tables.integers import fitting_kind
from ..runtime.tables.kinds import KINDS
from ..runtime.tables.kinds.base import Convert
from ..runtime.tables.members import distinct_ids
from ..runtime.tables.rows import Record, unique_name
from ..runtime.tables.shape import CellType, Column, ListOf, MapOf, StructOf
from ..runtime.values.times import from_units
from .console import CommandError, report, some_of

_NO_DOWNLOADS = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_SEALED = (
    "SET python_enable_replacements = false; SET enable_progress_bar = false;"
    " SET TimeZone = 'UTC'; SET enable_external_access = false; SET lock_configuration = true"
)
_ROWS_AT_ONCE = 2048
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def require_duckdb() -> Any:
    require("pyarrow", "sql")
    return require("duckdb", "sql")


@contextmanager
def queried(tables: Sequence[AnyTable], query: str) -> Iterator[AnyTable]:
    """The result, whose rows can be read once. The query sees these tables, and no file."""
    duckdb = require_duckdb()
    tables = [table for table in tables if table.columns]
    named = [table for table in tables if _mentions(query, table.name)]
    with (
        tempfile.TemporaryDirectory(prefix="sql-", ignore_cleanup_errors=True) as scratch,
        closing(duckdb.connect(config={**_NO_DOWNLOADS, "temp_directory": scratch})) as database,
        ThreadPoolExecutor(1) as thread,
    ):
        run = partial(_interruptibly, database, thread)
        try:
            if not database.extract_statements(query):
                raise CommandError("--sql: the query is empty")
            for table in named or tables:
                _load(database, table)
            database.execute(_SEALED)
            if (relation := run(database.sql, query)) is None:
                raise CommandError("--sql: the query gives no table")
            read = getattr(relation, "to_arrow_reader", None) or relation.fetch_arrow_reader
            reader = run(read, _ROWS_AT_ONCE)
            yield _result(
                reader.schema, iter(partial(run, next, reader, None), None), named or tables
            )
        except duckdb.Error as error:
            names = some_of([table.name for table in tables]) or "none"
            hint = (
                f"\n(the tables are: {names})" if isinstance(error, duckdb.CatalogException) else ""
            )
            raise CommandError(f"--sql: {error}{hint}") from error


def _interruptibly(database: Any, thread: Executor, work: Callable[..., Any], *given: Any) -> Any:
    """Python handles a signal only in its main thread, and not while that waits inside DuckDB."""
    future = thread.submit(work, *given)
    try:
        return future.result()
    finally:
        while not future.done():
            database.interrupt()
            wait([future], 0.05)


def _mentions(query: str, name: str) -> bool:
    spelt = re.escape(name.replace('"', '""'))
    return re.search(rf"(?<!\w){spelt}(?!\w)", query, re.IGNORECASE) is not None


def _load(database: Any, table: AnyTable) -> None:
    """A piece at a time: DuckDB moves to disk what memory cannot hold."""
    name = '"' + table.name.replace('"', '""') + '"'
    schema, pieces = arrow_stream(table)
    database.register("incoming rows", _for_duckdb(schema.empty_table(), ids := _ids(table)))
    database.execute(f'CREATE TABLE {name} AS FROM "incoming rows"')
    for piece in pieces:
        database.register("incoming rows", _for_duckdb(piece, ids))
        database.execute(f'INSERT INTO {name} FROM "incoming rows"')
    database.unregister("incoming rows")


def _ids(table: AnyTable) -> list[str]:
    """DuckDB ignores letter case, and would give the values of `t` for `T`. So neither keeps it."""
    ids = [column.id for column in table.columns]
    counts = Counter(map(str.lower, ids))
    shared = [id_ for id_, count in counts.items() if count > 1]
    names = distinct_ids([(id_, at) for at, id_ in enumerate(ids, 1)], shared)
    if renamed := [f"{id_} is {name}" for id_, name in zip(ids, names, strict=True) if id_ != name]:
        report("note", f"SQL ignores letter case, so in {table.name}: {some_of(renamed)}")
    return names


def _for_duckdb(piece: Any, ids: Sequence[str]) -> Any:
    """DuckDB keeps nanoseconds only in a time with no zone."""
    arrow = _arrow()
    arrays = [
        _viewed(column.combine_chunks(), lambda t: arrow.timestamp("ns") if t.unit == "ns" else t)
        for column in piece.columns
    ]
    return arrow.table(arrays, ids)


def _result(schema: Any, batches: Iterable[Any], tables: Sequence[AnyTable]) -> AnyTable:
    """A column of bytes that keeps its name is still hex in text."""
    known = {(c.id, c.kind): c.field for table in tables for c in table.columns if c.field}
    taken: dict[str, int] = {}
    columns, converts = [], []
    for at, field in enumerate(schema):
        type_, convert = _cells(field.type)
        if convert is int:  # A sum's kind depends on all its values, so the rows wait on disk.
            batches = batches if isinstance(batches, Spool) else _spooled(batches)
            type_ = fitting_kind(end for batch in batches for end in _ends(batch.column(at)))
        id_ = unique_name(field.name, taken)
        column = Column(id_, id_, type_ if isinstance(type_, str) else "nested", nullable=True)
        column = column._replace(nested=None if isinstance(type_, str) else type_)
        columns.append(column._replace(field=known.get((id_, column.kind), "")))
        converts.append(convert)

    def records() -> Iterator[Record]:
        with _naming_the_query():
            for batch in batches:
                cells = map(_each, converts, (_values(array) for array in batch.columns))
                yield from zip(*cells, strict=True)

    hex_fields = {name for table in tables for name in table.hex_fields}
    return table_of("result", columns, ()).with_records(records, hex_fields=hex_fields)


@contextmanager
def _naming_the_query() -> Iterator[None]:
    try:
        yield
    except (OSError, OverflowError, ValueError) as error:
        raise CommandError(f"--sql: {error}") from error


def _spooled(batches: Iterable[Any]) -> Spool[Any]:
    spool: Spool[Any] = Spool()
    with _naming_the_query():
        for batch in batches:
            spool.add(batch)
    return spool


def _ends(array: Any) -> list[Any]:
    return _each(int, list(require("pyarrow.compute", "sql").min_max(array).as_py().values()))


def _values(array: Any) -> list[Any]:
    """Times come as counts: pyarrow needs pandas for their nanoseconds."""
    values: list[Any] = _viewed(array, lambda _: _arrow().int64()).to_pylist()
    return values


def _viewed(array: Any, change: Callable[[Any], Any]) -> Any:
    """The same bytes, with another type for each timestamp."""
    type_ = with_timestamps(_arrow(), array.type, change)
    return array if type_ == array.type else array.view(type_)


def _arrow() -> Any:
    return require("pyarrow", "sql")


def _cells(type_: Any) -> tuple[CellType, Convert | None]:
    """What cells the values of an Arrow type become, and how."""
    arrow = _arrow()
    types = arrow.types
    if types.is_map(type_):
        (key, to_key), (value, to_value) = _cells(type_.key_type), _cells(type_.item_type)
        return MapOf(key, value), lambda pairs: {
            _one(to_key, key): _one(to_value, value) for key, value in pairs
        }
    if types.is_list(type_) or types.is_large_list(type_) or types.is_fixed_size_list(type_):
        item, to_item = _cells(type_.value_type)
        return ListOf(item), to_item and partial(_each, to_item)
    if types.is_struct(type_):
        members = {field.name: _cells(field.type) for field in type_}
        return StructOf(tuple((name, made) for name, (made, _) in members.items())), lambda cell: {
            name: _one(convert, cell[name]) for name, (_, convert) in members.items()
        }
    if types.is_decimal(type_):
        # DuckDB's sums of integers have 128 bits.
        return ("float", float) if type_.scale else ("int64", int)
    if types.is_timestamp(type_):
        return "datetime", partial(from_units, nanoseconds_each=_NANOSECONDS[type_.unit])
    if types.is_interval(type_):
        return "float", _seconds
    for kind, column_type in KINDS.items():
        if column_type.is_arrow(arrow, type_):
            return kind, column_type.of_arrow()
    return "str", str


def _seconds(interval: Any) -> float:
    """As DuckDB's own `epoch` counts them."""
    years, months = divmod(abs(interval.months), 12)
    days = (365.25 * years + 30 * months) * (-1 if interval.months < 0 else 1) + interval.days
    return float(days * 86400 + interval.nanoseconds / 1e9)


def _one(convert: Convert | None, value: Any) -> Any:
    return value if convert is None or value is None else convert(value)


def _each(convert: Convert | None, values: list[Any]) -> list[Any]:
    return [value if value is None else convert(value) for value in values] if convert else values
