"""What a report's scripts are given of each table: its cells by column, its charts and its links."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...runtime.outputs.markup import cell_text
from ...runtime.table import AnyTable
from ...runtime.tables.rows import held
from ...runtime.tables.shape import Chart, Column, Parent
from ..console import some_of
from ..presentation import is_conclusion
from ..reshaping import texts_of, values_of
from ..units import bare_label
from .budget import Stored, kept_rows
from .charts import charted_rows, drawable_charts, roofs, whole_bars

_EXACT_IN_JAVASCRIPT = 2**53
_PROPERTIES_DOC = "The properties in which the files differ."
_INFINITIES = {math.inf: "Infinity", -math.inf: "-Infinity"}


def table_content(
    stored: Stored, room: int, names: Mapping[str, str], tables: Sequence[AnyTable]
) -> dict[str, Any]:
    """`names` are those of the page's files. `tables` have all their properties, shown or not."""
    whole = stored.table
    table = whole.replace(source=held(kept_rows(stored, room)))
    over_budget = stored.size - table.count()
    givers = [file for file in table.files if file in stored.sizes or table.properties]
    properties = _properties_by_file(table, tables)
    return {
        "name": table.name,
        "doc": _PROPERTIES_DOC if table.of_properties else table.shape.doc,
        "size": table.count(),
        "overLimit": table.left_out,
        "overBudget": over_budget,
        "origin": table.origin,
        "only": some_of([names[file] for file in givers]) if len(givers) < len(names) else "",
        "properties": [
            (name, value if isinstance(value, float) and math.isfinite(value) else cell_text(value))
            for name, value in table.properties.items()
            if cell_text(value) and not is_conclusion(table, name)
        ],
        "columns": [
            {**_column(table, column, names), "blank": column.id in stored.blank}
            for column in table.columns
        ],
        "charts": [
            {
                **_chart(table, chart, properties),
                "whole": _whole(whole, chart, names) if over_budget else None,
            }
            for chart in drawable_charts(table)
        ],
    }


def parent_content(table: AnyTable, tables: Sequence[AnyTable]) -> dict[str, Any] | None:
    """None unless the page has the parent, and the columns that link the two."""
    if table.of_properties:
        declared, wanted = Parent(""), [table.name.removesuffix(".properties")]
    elif table.shape.parent:
        # A name may have its tool in front, and the key of its group behind.
        declared, (name, colon, key) = table.shape.parent, table.name.partition(":")
        name = name.removesuffix(table.shape.name) + declared.table
        wanted = [name, name + colon + key]
    else:
        return None
    for at, other in enumerate(tables):
        if other.name in wanted:
            linked = _has(table, declared.by) and _has(other, declared.to)
            return {"table": at, "by": declared.by, "to": declared.to} if linked else None
    return None


def _has(table: AnyTable, ids: Sequence[str]) -> bool:
    return {column.id for column in table.columns}.issuperset(ids)


def _properties_by_file(
    table: AnyTable, tables: Sequence[AnyTable]
) -> dict[str, Mapping[str, object]]:
    """A table of one input has them under ""."""
    shared = next(other.properties for other in tables if other.name == table.name)
    found: dict[str, Mapping[str, object]] = dict.fromkeys(table.files or [""], shared)
    for other in tables:
        if other.of_properties and other.name == f"{table.name}.properties":
            ids = [column.id for column in other.columns]
            for file, *values in other.records():
                found[file] = {**shared, **dict(zip(ids[1:], values, strict=True))}
    return found


def _chart(
    table: AnyTable, chart: Chart, properties: Mapping[str, Mapping[str, object]]
) -> dict[str, Any]:
    return {
        **chart._asdict(),
        "where": [row for row, _ in charted_rows(table, chart)] if chart.where else None,
        "roofs": [(file, roofs(chart, own)) for file, own in properties.items() if chart.roofs],
        "zeros": chart.zeros and chart.zeros._asdict(),
    }


def _whole(table: AnyTable, chart: Chart, names: Mapping[str, str]) -> dict[str, Any] | None:
    if not (bars := whole_bars(table, chart)):
        return None
    table = table.replace(source=held(bars.records))
    drawn = {table.origin, chart.x, chart.by, *chart.y}
    columns = [_column(table, column, names) for column in table.columns if column.id in drawn]
    for column in columns:
        if column["id"] in chart.y:
            column["texts"] = None  # They are those of a single row.
    return {"size": len(bars.records), "merges": bars.merges, "columns": columns}


def _column(table: AnyTable, column: Column, names: Mapping[str, str]) -> dict[str, Any]:
    values, texts = values_of(table, column), texts_of(table, column)
    if column.id == table.origin:
        texts = [names[path] for path in values]
    if column.type == "number":
        values = _numbers(values)
    elif column.type != "string":
        values = [cell_text(value) or None for value in values]
    return {
        "id": column.id,
        "label": bare_label(column),
        "heading": column.label,
        "type": column.type,
        "role": column.role,
        "unit": column.unit,
        "total": column.total,
        "signed": column.signed,
        "prose": column.html,
        "values": values if column.type == "number" else _packed(values),
        "texts": texts and _packed(texts),
    }


def _numbers(values: Sequence[float | None]) -> list[Any]:
    """What JSON's numbers cannot hold is text."""

    def spelt(value: float) -> float | str:
        if isinstance(value, int):
            return str(value)
        return "NaN" if math.isnan(value) else _INFINITIES.get(value, value)

    return [v if v is None or abs(v) < _EXACT_IN_JAVASCRIPT else spelt(v) for v in values]


def _packed(texts: Sequence[str | None]) -> object:
    """Text that repeats is written once."""
    distinct = dict.fromkeys(texts)
    if 2 * len(distinct) > len(texts):
        return texts
    places = {text: place for place, text in enumerate(distinct)}
    return {"distinct": list(distinct), "places": list(map(places.__getitem__, texts))}
