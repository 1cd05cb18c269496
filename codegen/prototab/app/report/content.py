"""What a report's scripts are given: each table by column, within a budget of rows."""

import heapq
import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, TypeVar

from ...runtime.outputs.markup import cell_text
from ...runtime.table import AnyTable
from ...runtime.tables.rows import held
from ...runtime.tables.shape import Chart, Column
from ...runtime.values.text import parse_float
from ..presentation import for_people, is_conclusion
from ..reshaping import texts_of, values_of
from ..units import bare_label
from .runs import run_names

ROW_BUDGET = 200_000
_LETTERS_OF_A_ROW = 300
_EXACT_IN_JAVASCRIPT = 2**53

_Key = TypeVar("_Key", bound=Hashable)


def page_content(frames: Sequence[AnyTable]) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The tables, and what stands above them."""
    shown = for_people(frames)
    files = [list(dict.fromkeys(_cells(f, f.origin))) if f.origin else [] for f in shown]
    names = _names_by_tool(files)
    weights = list(map(_row_weight, shown))
    wanted = {at: frame.count() * weights[at] for at, frame in enumerate(shown)}
    shares = _fair_shares(wanted, ROW_BUDGET)
    tables = []
    for at, frame in enumerate(shown):
        properties = _properties_by_file(frame.name, files[at], frames)
        tables.append(_table(frame, shares[at] // weights[at], names, properties))
    conclusions = dict.fromkeys(pair for frame in shown for pair in _conclusions(frame, names))
    return tables, {"runs": list(names.items()), "conclusions": list(conclusions)}


def _cells(frame: AnyTable, id_: str) -> list[Any]:
    return values_of(frame, next(column for column in frame.columns if column.id == id_))


def _names_by_tool(files: Sequence[Sequence[str]]) -> dict[str, str]:
    """A file is told only from those that it shares a table with, which are of its tool."""
    groups: list[dict[str, None]] = []
    for own in filter(None, files):
        joined = [group for group in groups if not group.keys().isdisjoint(own)]
        groups = [group for group in groups if group not in joined]
        groups.append(dict.fromkeys([*(file for group in joined for file in group), *own]))
    return {path: name for group in groups for path, name in run_names(group).items()}


def _row_weight(frame: AnyTable) -> int:
    """How many rows of the budget each one counts as, by the text that others do not repeat."""
    rows = list(islice(frame.records(), ROW_BUDGET))
    letters = sum(
        sum(map(len, set(filter(None, map(itemgetter(at), rows)))))
        for at, column in enumerate(frame.columns)
        if column.kind == "str"
    )
    return 1 + letters // (_LETTERS_OF_A_ROW * len(rows) or 1)


def _fair_shares(wanted: Mapping[_Key, int], budget: int) -> dict[_Key, int]:
    """Those that want little get it all, and the others equal parts of the rest."""
    shares: dict[_Key, int] = {}
    for key in sorted(wanted, key=wanted.__getitem__):
        shares[key] = min(wanted[key], budget // (len(wanted) - len(shares)))
        budget -= shares[key]
    return shares


def _conclusions(frame: AnyTable, names: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each with its run's name, which is empty if it holds for all."""
    for name, value in frame.properties.items():
        if is_conclusion(frame, name) and cell_text(value):
            yield "", _statement(name, value)
    if frame.of_properties and frame.origin:
        for column in frame.columns:
            values = texts_of(frame, column) or values_of(frame, column)
            for file, cell in zip(_cells(frame, frame.origin), values, strict=True):
                if is_conclusion(frame, column.id) and cell_text(cell):
                    yield names[file], _statement(column.id, cell)


def _statement(name: str, value: object) -> str:
    """A sentence speaks for itself; a number or a word needs its name."""
    text = f"{value:.6g}" if isinstance(value, float) else cell_text(value)
    return text if isinstance(value, str) and " " in text else f"{name}: {text}"


def _properties_by_file(
    name: str, files: Sequence[str], frames: Sequence[AnyTable]
) -> dict[str, Mapping[str, object]]:
    """All of a table's properties, shown or not. A table of one input has them under ""."""
    shared = next(frame.properties for frame in frames if frame.name == name)
    found: dict[str, Mapping[str, object]] = dict.fromkeys(files or [""], shared)
    for frame in frames:
        if frame.of_properties and frame.name == f"{name}.properties":
            ids = [column.id for column in frame.columns]
            for file, *values in frame.records():
                found[file] = {**shared, **dict(zip(ids[1:], values, strict=True))}
    return found


def _table(
    whole: AnyTable,
    room: int,
    names: Mapping[str, str],
    properties: Mapping[str, Mapping[str, object]],
) -> dict[str, Any]:
    ids = {column.id for column in whole.columns}
    charts = [
        chart._replace(y=tuple(y for y in chart.y if y in ids))
        for chart in whole.shape.charts
        if ids >= {chart.x, *(match.column for match in chart.where)} and ids.intersection(chart.y)
    ]
    frame = whole if room == whole.count() else _cut(whole, room, charts)
    return {
        "name": frame.name,
        "doc": frame.shape.doc,
        "size": frame.count(),
        "overLimit": frame.left_out,
        "overBudget": whole.count() - frame.count(),
        "origin": frame.origin,
        "properties": [
            (name, value if isinstance(value, float) else cell_text(value))
            for name, value in frame.properties.items()
            if not is_conclusion(frame, name)
        ],
        "columns": [_column(frame, column, names) for column in frame.columns],
        "charts": [
            {
                **chart._asdict(),
                "where": _chart_rows(frame, chart) if chart.where else None,
                "roofs": [
                    (file, _roofs(chart, own)) for file, own in properties.items() if chart.roofs
                ],
            }
            for chart in charts
        ],
    }


def _cut(frame: AnyTable, room: int, charts: Sequence[Chart]) -> AnyTable:
    """Of each file, the rows that a chart's `top` draws, and then the first."""
    files = _cells(frame, frame.origin) if frame.origin else [""] * frame.count()
    rows = _grouped(range(len(files)), files)
    shares = _fair_shares({file: len(own) for file, own in rows.items()}, room)
    wanted: dict[str, list[int]] = {file: [] for file in rows}
    for chart in charts:
        if chart.top:
            heights = list(map(_height, *(_cells(frame, y) for y in chart.y)))
            for file, own in _grouped(_chart_rows(frame, chart), files).items():
                wanted[file] += heapq.nlargest(chart.top, own, key=heights.__getitem__)
    kept: list[int] = []
    for file, share in shares.items():
        kept += list(dict.fromkeys(wanted[file] + rows[file][:share]))[:share]
    records = list(frame.records())
    return frame.replace(source=held([records[row] for row in sorted(kept)]))


def _grouped(rows: Iterable[int], files: Sequence[str]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for row in rows:
        groups.setdefault(files[row], []).append(row)
    return groups


def _height(*values: float | None) -> float:
    drawn = [value for value in values if value is not None and -math.inf < value < math.inf]
    return sum(drawn) if drawn else -math.inf


def _chart_rows(frame: AnyTable, chart: Chart) -> list[int]:
    rows = list(range(frame.count()))
    for id_, wanted, equal in chart.where:
        values = _cells(frame, id_)
        rows = [row for row in rows if (values[row] == wanted) == equal]
    return rows


def _roofs(chart: Chart, properties: Mapping[str, object]) -> list[tuple[str, float, float]]:
    """Those whose corner this input gives, as numbers or as their text."""
    corners = [
        (label, parse_float(str(properties.get(x))) or 0, parse_float(str(properties.get(y))) or 0)
        for label, x, y in chart.roofs
    ]
    return [(label, x, y) for label, x, y in corners if 0 < x < math.inf and 0 < y < math.inf]


def _column(frame: AnyTable, column: Column, names: Mapping[str, str]) -> dict[str, Any]:
    values, texts = values_of(frame, column), texts_of(frame, column)
    if column.id == frame.origin:
        texts = [names[path] for path in values]
    if column.type == "number":
        if "int" in column.kind:
            values = [str(v) if v and abs(v) > _EXACT_IN_JAVASCRIPT else v for v in values]
    elif column.type != "string":
        values = [cell_text(value) or None for value in values]
    return {
        "id": column.id,
        "label": bare_label(column),
        "type": column.type,
        "role": column.role,
        "unit": column.unit,
        "prose": column.html,
        "values": values if column.type == "number" else _packed(values),
        "texts": texts and _packed(texts),
    }


def _packed(texts: Sequence[str | None]) -> object:
    """Text that repeats is written once."""
    distinct = dict.fromkeys(texts)
    if 2 * len(distinct) > len(texts):
        return texts
    places = {text: place for place, text in enumerate(distinct)}
    return {"distinct": list(distinct), "places": list(map(places.__getitem__, texts))}
