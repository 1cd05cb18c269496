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
from ..runtime.spool import Spool
from ..runtime.table import AnyTable, table_of
from ..runtime.tables.integers import fitting_kind
from ..runtime.tables.members import distinct_ids
from ..runtime.tables.rows import Record, unique_name
from .arrow_cells import cells_of_arrow, column_of, viewed
from .console import CommandError, report, some_of

_NO_DOWNLOADS = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_SEALED = (
    "SET python_enable_replacements = false; SET enable_progress_bar = false;"
    " SET TimeZone = 'UTC'; SET enable_external_access = false; SET lock_configuration = true"
)
_ROWS_AT_ONCE = 2048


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
            hint = ""
            if isinstance(error, duckdb.CatalogException):
                hint = f"\n(the tables are: {names})"
            elif "TIMESTAMP_NS" in str(error):
                hint = "\n(with --time-unit us, every time is a TIMESTAMPTZ)"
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
    if fine := [field.name for field in schema if "duration[ns]" in str(field.type)]:
        report("warning", f"SQL cuts durations to microseconds, in {table.name}: {some_of(fine)}")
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
    arrow = require("pyarrow", "sql")
    arrays = [
        viewed(column.combine_chunks(), lambda t: arrow.timestamp("ns") if t.unit == "ns" else t)
        for column in piece.columns
    ]
    return arrow.table(arrays, ids)


def _result(schema: Any, batches: Iterable[Any], tables: Sequence[AnyTable]) -> AnyTable:
    """A column of bytes that keeps its name is still hex in text."""
    known = {(c.id, c.kind): c.field for table in tables for c in table.columns if c.field}
    taken: dict[str, int] = {}
    columns = []
    for at, field in enumerate(schema):
        column = column_of(unique_name(field.name, taken), field.type)
        # A sum's kind depends on all its values, so the rows wait on disk.
        if column.kind == "int128":
            batches = batches if isinstance(batches, Spool) else _spooled(batches)
            ends = (end for batch in batches for end in _ends(batch.column(at)))
            column = column._replace(kind=fitting_kind(ends))
        columns.append(column._replace(field=known.get((column.id, column.kind), "")))

    def records() -> Iterator[Record]:
        with _naming_the_query():
            for batch in batches:
                yield from zip(*map(cells_of_arrow, batch.columns), strict=True)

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
    ends = require("pyarrow.compute", "sql").min_max(array).as_py().values()
    return [int(end) for end in ends if end is not None]
