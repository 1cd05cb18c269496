"""A first look at tables that were made from a schema, most of which an input may not fill."""

from collections.abc import Collection, Iterator, Sequence

from ..runtime.inputs.sharing import side_by_side
from ..runtime.table import AnyTable
from ..runtime.tables.rows import Record
from .console import report, some_of
from .reshaping import first_rows, with_columns

_NOTHING: tuple[object, ...] = (None, "", b"", [], {})


def largest(tables: Sequence[AnyTable]) -> AnyTable:
    """Of equals the last, as a child's table follows its parent's and says more.

    A list of keys and values only describes the rows of another table, so it comes after those.
    """
    counts = side_by_side([table.count for table in tables])
    sizes = [count + table.left_out for count, table in zip(counts, tables, strict=True)]

    def rank(at: int) -> tuple[bool, int, int]:
        return (
            bool(sizes[at]) and not tables[at].shape.of_pairs,
            sizes[at],
            at if sizes[at] else -at,
        )

    chosen, *others = reversed(sorted(range(len(tables)), key=rank))
    but = " apart from keys and values" * (sizes[chosen] < max(sizes))
    listed = some_of([f"{tables[at].name} ({sizes[at]:,})" for at in others if sizes[at]])
    report(
        "note",
        f"taking the table {tables[chosen].name}, which has most rows{but} ({sizes[chosen]:,})"
        + (f"; --table chooses another: {listed}" if listed else ""),
    )
    return tables[chosen]


def without_empty_tables(tables: Sequence[AnyTable]) -> list[AnyTable]:
    return [table for table in tables if table.properties or table.count()]


def without_empty_columns(table: AnyTable, kept: Collection[str] = ()) -> AnyTable:
    """It takes a pass over the rows. A table that has none keeps its columns."""
    watched, empty = watching_for_empty_columns(table)
    for _ in watched.records():
        if not empty:
            return table
    dropped = {table.columns[at].id for at in empty}.difference(kept)
    columns = [column for column in table.columns if column.id not in dropped]
    return with_columns(table, columns) if dropped and table.count() else table


def with_empty_columns(table: AnyTable, most: int | None) -> tuple[AnyTable, list[str]]:
    """Its first rows, and the ids of the columns that hold nothing in any row."""
    watched, empty = watching_for_empty_columns(table)
    start = first_rows(watched, most)
    return start, [table.columns[at].id for at in empty if start.count()]


def watching_for_empty_columns(table: AnyTable) -> tuple[AnyTable, list[int]]:
    """The same table, and the positions of the columns that held nothing in the rows read so far."""
    empty = list(range(len(table.columns)))

    def watched() -> Iterator[Record]:
        for record in table.records():
            if empty:
                empty[:] = [at for at in empty if record[at] in _NOTHING]
            yield record

    return table.with_records(watched), empty
