"""A first look at tables that were made from a schema, most of which an input may not fill."""

from collections.abc import Iterator, Sequence

from ..runtime.table import AnyTable
from ..runtime.tables.rows import Record
from .console import report, some_of
from .reshaping import first_rows

_NOTHING: tuple[object, ...] = (None, "", b"", [], {})


def largest(tables: Sequence[AnyTable]) -> AnyTable:
    """Of equals the last, as a child's table follows its parent's and says more."""
    sizes = [table.count() + table.left_out for table in tables]
    ranked = sorted(range(len(tables)), key=lambda at: (sizes[at], at if sizes[at] else -at))
    chosen, *others = reversed(ranked)
    listed = some_of([f"{tables[at].name} ({sizes[at]:,})" for at in others if sizes[at]])
    report(
        "note",
        f"taking the table {tables[chosen].name}, which has most rows ({sizes[chosen]:,})"
        + (f"; --table chooses another: {listed}" if listed else ""),
    )
    return tables[chosen]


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
