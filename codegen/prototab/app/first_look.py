"""A first look at tables that were made from a schema, most of which an input may not fill."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from ..runtime.inputs.sharing import side_by_side
from ..runtime.table import AnyTable
from ..runtime.tables.rows import Encoding, Record, chunks
from .console import report, some_of
from .reshaping import with_columns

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
    dropped = set(empty_columns(table)).difference(kept)
    columns = [column for column in table.columns if column.id not in dropped]
    return with_columns(table, columns) if dropped else table


def empty_columns(table: AnyTable) -> list[str]:
    """The ids of those that hold nothing, in a table that has rows. It may take a pass over them."""

    def in_python(records: Iterable[Record]) -> Iterator[tuple[int, Sequence[int]]]:
        """As the engine has it: a number of rows, and whether they have something in each column."""
        for rows in chunks(records):
            yield (
                len(rows),
                [
                    at not in empty or any(row[at] not in _NOTHING for row in rows)
                    for at in range(width)
                ],
            )

    width, size = len(table.columns), 0
    empty = set(range(width))
    for count, filled in Encoding("filled", table, in_python).batches():
        size += count
        if not (empty := {at for at in empty if not filled[at]}):
            return []
    table.source.size = size
    return [table.columns[at].id for at in sorted(empty) if size]


def watching_for_empty_columns(table: AnyTable) -> tuple[AnyTable, list[int]]:
    """The same table, and the positions of the columns that held nothing in the rows read so far."""
    empty = list(range(len(table.columns)))

    def watched() -> Iterator[Record]:
        for record in table.records():
            if empty:
                empty[:] = [at for at in empty if record[at] in _NOTHING]
            yield record

    return table.with_records(watched), empty
