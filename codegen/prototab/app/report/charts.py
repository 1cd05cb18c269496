"""What a table's charts draw, as far as the page cannot work that out from its own rows."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from operator import itemgetter
from typing import Any, NamedTuple

from ...runtime.table import AnyTable
from ...runtime.tables.rows import Record
from ...runtime.tables.shape import Chart
from ...runtime.values.text import parse_float

_MOST_BAR_PARTS = 20_000
_SQL_TOTALS = {"sum": "sum", "mean": "avg", "min": "min", "max": "max"}


class WholeBars(NamedTuple):
    records: list[Record]
    """One for each file, name and series, with their rows' totals in the columns `y`."""
    merges: list[int]
    """How many rows went into each."""


def drawable_charts(table: AnyTable) -> list[Chart]:
    """Those whose columns the table still has."""
    ids = {column.id for column in table.columns}
    return [
        chart._replace(y=tuple(y for y in chart.y if y in ids))
        for chart in table.shape.charts
        if ids >= {chart.x, chart.per or chart.x, *(match.column for match in chart.where)}
        and ids.intersection(chart.y)
    ]


def file_of(table: AnyTable) -> Callable[[Record], str]:
    """Gives a record's file, which is "" in a table of one input."""
    return _cell(table, table.origin)


def heights_of(table: AnyTable, chart: Chart) -> Callable[[Record], list[float | None]]:
    """Gives a record's `y`s, with None for what cannot be drawn."""
    places = [_place(table, y) for y in chart.y]
    return lambda record: [
        float(y) if (y := record[at]) is not None and -math.inf < y < math.inf else None
        for at in places
    ]


def charted_rows(table: AnyTable, chart: Chart) -> Iterator[tuple[int, Record]]:
    """Those that pass its `where`, with their positions."""
    tests = [(_place(table, id_), wanted, equal) for id_, wanted, equal in chart.where]
    for row, record in enumerate(table.records()):
        if not tests or all((record[at] == wanted) == equal for at, wanted, equal in tests):
            yield row, record


def roofs(chart: Chart, properties: Mapping[str, object]) -> list[tuple[str, float, float]]:
    """Those whose corner this input gives, as numbers or as their text."""
    corners = [
        (label, parse_float(str(properties.get(x))) or 0, parse_float(str(properties.get(y))) or 0)
        for label, x, y in chart.roofs
    ]
    return [(label, x, y) for label, x, y in corners if 0 < x < math.inf and 0 < y < math.inf]


def whole_bars(table: AnyTable, chart: Chart) -> WholeBars | None:
    """The bars among which the `top` are, if the chart adds rows up and they are few enough."""
    places = [_place(table, y) for y in chart.y]
    totals = [_SQL_TOTALS.get(table.columns[at].total or "") for at in places]
    if not (chart.top and chart.kind.endswith("bar") and all(totals)):
        return None
    found = _largest_bars(table, chart, list(filter(None, totals)))
    if len(found) > _MOST_BAR_PARTS:
        return None
    bars = WholeBars([], [])
    for row, record in enumerate(table.records()):
        if row in found:
            merges, *heights = found[row]
            cells = dict(zip(places, heights, strict=True))
            bars.records.append(tuple(cells.get(at, cell) for at, cell in enumerate(record)))
            bars.merges.append(merges)
    return bars


def _largest_bars(table: AnyTable, chart: Chart, totals: list[str]) -> dict[int, list[Any]]:
    """By the first row of each: how many rows it has, and their totals.

    There may be as many bars as rows, so a database on disk adds them up.
    """
    import sqlite3

    file, heights = file_of(table), heights_of(table, chart)
    name, series = _cell(table, chart.x), _cell(table, chart.by)
    ys = [f"y{at}" for at in range(len(totals))]
    merged = ", ".join(f"{total}({y}) AS {y}" for total, y in zip(totals, ys, strict=True))
    height = " + ".join(f"coalesce({y}, 0)" for y in ys)
    # Series may lie end to end or side by side. One more than `top` shows that there are more.
    names = " UNION ".join(
        f"SELECT name FROM (SELECT name, row_number() OVER"
        f" (PARTITION BY file ORDER BY {rank}({height}) DESC) AS place"
        f" FROM bars GROUP BY file, name) WHERE place <= :top + 1"
        for rank in (["sum", "max"] if chart.by else ["sum"])
    )
    parts = (
        (row, file(record), repr(name(record)), repr(series(record)), *own)
        for row, record in charted_rows(table, chart)
        if (own := heights(record)).count(None) < len(ys)
    )
    with closing(sqlite3.connect("")) as database:
        database.execute(f"CREATE TABLE parts (row, file, name, series, {', '.join(ys)})")
        database.executemany(f"INSERT INTO parts VALUES (?, ?, ?, ?{', ?' * len(ys)})", parts)
        database.execute(
            f"CREATE TABLE bars AS SELECT min(row) AS first, file, name, count(*) AS size, {merged}"
            " FROM parts GROUP BY file, name, series"
        )
        query = f"SELECT first, size, {', '.join(ys)} FROM bars WHERE name IN ({names}) LIMIT :most"
        found = database.execute(query, {"top": chart.top, "most": _MOST_BAR_PARTS + 1})
        return {first: rest for first, *rest in found}


def _place(table: AnyTable, id_: str) -> int:
    return [column.id for column in table.columns].index(id_)


def _cell(table: AnyTable, id_: str | None) -> Callable[[Record], Any]:
    present = id_ and any(column.id == id_ for column in table.columns)
    return itemgetter(_place(table, id_)) if id_ and present else lambda _: ""
