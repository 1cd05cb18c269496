"""The tables and views of an SQLite database, which is opened only for reading."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from prototab.api.containers.sheet import Batch, Sheet, damage_named, distinct, of_rows
from prototab.api.containers.stored import Stored

_NAMES = (
    "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
)


def sheets(stored: Stored) -> list[Sheet]:
    found = []
    with _opened(stored) as database:
        for (name,) in database.execute(_NAMES).fetchall():
            # A broken view, or a table of a missing extension, is no reason to refuse the others.
            with suppress(sqlite3.OperationalError):
                described = database.execute(f"{_query(name)} LIMIT 0").description
                columns = distinct(column[0] for column in described)
                found.append(Sheet(columns, partial(_batches, stored, name, columns), name=name))
    return found


def _query(table: str) -> str:
    """The one name in any query is the database's own, quoted. Columns are picked afterwards."""
    return 'SELECT * FROM "{}"'.format(table.replace('"', '""'))


def _batches(stored: Stored, table: str, columns: list[str]) -> Iterator[Batch]:
    with _opened(stored) as database:
        yield from of_rows(columns, database.execute(_query(table)))


@contextmanager
def _opened(stored: Stored) -> Iterator[sqlite3.Connection]:
    address = f"{Path(stored.path).as_uri()}?mode=ro"
    with damage_named("SQLite database", sqlite3.Error):
        with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.text_factory = _text
            yield database


def _text(raw: bytes) -> str | bytes:
    """SQLite lets any bytes be stored as text."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw
