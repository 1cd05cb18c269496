"""Picks tables, columns and rows as the options ask."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from ..runtime.table import AnyTable
from ..runtime.tables.rows import Record
from ..runtime.tables.shape import Column
from .console import CommandError, did_you_mean, report, some_of
from .options import Options
from .reshaping import first_rows, with_columns


def having_columns(tables: Sequence[AnyTable], names: Sequence[str]) -> list[AnyTable]:
    """The tables that have every column named. It is a fault if none does."""
    fitting = [table for table in tables if all(_find(table, name) for name in names)]
    if tables and not fitting:
        closest = max(tables, key=lambda table: sum(bool(_find(table, name)) for name in names))
        for name in names:
            column_named(closest, name)
    return fitting


def column_named(table: AnyTable, name: str) -> Column:
    """By id or label, in any letter case."""
    if found := _find(table, name):
        return found[0]
    ids = [column.id for column in table.columns]
    raise CommandError(
        f"no column {name!r}{did_you_mean(name, ids)}"
        f" (the table {table.name} has: {', '.join(ids) or 'none'})"
    )


def partition_columns(table: AnyTable, options: Options) -> list[str]:
    """The ids of those that it has."""
    columns = [column for name in options.partition_by or () for column in _find(table, name)[:1]]
    for column in columns:
        if column.kind in ("nested", "bytes", "duration"):
            raise CommandError(
                f"--partition-by: the {column.kind} values of {column.id} in {table.name} cannot"
                " name folders; choose a column of text, numbers, bools, dates or times"
            )
    return list(dict.fromkeys(column.id for column in columns))


def cut(table: AnyTable, options: Options, counting: bool) -> AnyTable:
    """With the rows and columns asked for. If `counting`, it knows how many rows it leaves out."""
    order = [key._replace(column=column_named(table, key.column).id) for key in options.sort or ()]
    if order or (counting and options.limit is not None):
        table = first_rows(table, options.limit, order)
    elif options.limit is not None:
        # It reads no further, and so does not know how many rows it leaves out.
        records = table.records
        table = table.with_records(lambda: islice(records(), options.limit))
    if options.columns:
        names = [*options.columns, *partition_columns(table, options)]
        named = [column_named(table, name) for name in names]
        origin = [column for column in table.columns if column.id == table.origin]
        table = with_columns(table, list({c.id: c for c in [*origin, *named]}.values()))
    return table


def naming_hidden_files(
    table: AnyTable, files: Mapping[str, Sequence[str]], limit: int | None
) -> AnyTable:
    """Says so if the limit has left no row of some of the `files` that gave the table rows."""
    if not limit or table.name not in files:
        return table

    def records() -> Iterator[Record]:
        seen = set()
        for record in table.records():
            seen.add(record[0])
            yield record
        if hidden := [file for file in files[table.name] if file not in seen]:
            report(
                "note", f"--limit {limit} hides all rows of {table.name} from: {some_of(hidden)}"
            )

    return table.with_records(records)


def _find(table: AnyTable, name: str) -> list[Column]:
    folded = name.casefold()
    return [column for column in table.columns if column.id == name] or [
        column
        for column in table.columns
        if folded in (column.id.casefold(), column.label.casefold())
    ]
