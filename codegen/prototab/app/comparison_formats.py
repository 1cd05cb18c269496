"""A comparison for people, as text, Markdown or a report, and for programs, as JSON or CSV."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from ..runtime.outputs import csv
from ..runtime.outputs.gviz import dumps
from ..runtime.outputs.markup import cell_text, counted
from ..runtime.table import AnyTable, table_of
from ..runtime.tables.rows import Record, unique_name
from ..runtime.tables.shape import Chart, Column
from .comparison import Change, Comparison
from .console import path_text
from .formats import encode_report, to_terminal
from .heading import Heading
from .options import Options
from .reshaping import texts_of, values_of
from .terminal import cell_texts, render
from .units import with_unit

_ROWS_FOR_A_GLANCE = 10
_ROWS_IN_A_CHART = 20
_NUMBERS = ("old", "new", "change", "percent")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$!#@]|(?<![^\W_])_|_(?![^\W_])")


def encode_comparisons(
    comparisons: Sequence[Comparison],
    format_: str,
    options: Options,
    heading: Heading,
    fail_above: float | None,
) -> Iterator[bytes]:
    glance = options.limit is None and format_ in ("text", "markdown")
    limit = _ROWS_FOR_A_GLANCE if glance else options.limit
    comparisons = [each.first(limit) for each in comparisons]
    if format_ == "json":
        yield _json(comparisons, options, fail_above)
    elif format_ == "csv":
        yield from csv.encode(_flat(comparisons))
    else:
        tables = [_totals(comparisons), *(_rows(each) for each in comparisons if each.by)]
        if format_ == "html":
            yield from encode_report(tables, options, heading)
        elif format_ == "markdown":
            yield _markdown(tables, heading).encode()
        else:
            tables = [_without_grid_if_empty(table) for table in tables]
            yield render(tables, options._replace(limit=limit), to_terminal(options))


def complaint(comparison: Comparison, fail_above: float) -> str:
    """Says what grew, and which row added most to it."""
    old, new, _, percent = _texts(comparison.total, comparison.value)
    text = f"{comparison.value.id} of {comparison.name} grew from {old or 'nothing'} to {new}"
    if comparison.total.percent is not None:
        text += f" ({percent}), by more than {fail_above:g}%"
    if grown := next((row for row in comparison.rows if row.amount > 0), None):
        key = ", ".join(filter(None, map(cell_text, grown.key))) or "a row with no name"
        verb = "added" if comparison.value.total in (None, "sum") else "grew"
        text += f"; {key} {verb} most ({_texts(grown, comparison.value)[2]})"
    return text


def _numbers(change: Change) -> Record:
    known = change.old is not None or change.new is not None
    return change.old, change.new, change.amount if known else None, change.percent


def _key(comparison: Comparison, change: Change) -> dict[str, object]:
    return dict(zip((column.id for column in comparison.by), change.key, strict=False))


def _texts(change: Change, value: Column) -> tuple[str, str, str, str]:
    def spell(number: float | None) -> str:
        if number is None:
            return ""
        if value.unit:
            return with_unit(number, value.unit)
        return f"{round(number):,}" if 1000 <= abs(number) < 1e21 else f"{number:.4g}"

    old, new, amount, percent = _numbers(change)
    sign = "+" if change.amount > 0 else ""
    share = "" if percent is None else sign + with_unit(percent, "percent")
    if change.status in ("new", "vanished"):
        share = change.status
    return spell(old), spell(new), sign + spell(amount), share


def _shown_columns(taken: dict[str, int], unit: str | None = None) -> list[Column]:
    units = unit, unit, unit, "percent"
    number = Column("", "", "float", nullable=True, formatted=True)
    return [
        number._replace(
            id=unique_name(name, taken), label=label, unit=unit, signed=name in _NUMBERS[2:]
        )
        for name, label, unit in zip(_NUMBERS, ("Old", "New", "Change", "%"), units, strict=True)
    ]


def _totals(comparisons: Sequence[Comparison]) -> AnyTable:
    columns = [Column("table", "Table", "str"), Column("value", "Value", "str")]
    records = [
        (each.name, each.value.id, *_numbers(each.total), *_texts(each.total, each.value))
        for each in comparisons
    ]
    return table_of("Totals", columns + _shown_columns({}), records)


def _rows(comparison: Comparison) -> AnyTable:
    table, by, value = comparison.name, comparison.by, comparison.value
    numbers = _shown_columns({column.id: 1 for column in by}, value.unit)
    chart = Chart("bar", by[-1].id, (numbers[2].id,), "Largest changes", limit=_ROWS_IN_A_CHART)
    rows = table_of(
        f"Changes in {value.id} of {table}",
        [*(column._replace(role=None, total=None) for column in by), *numbers],
        [(*row.key, *_numbers(row), *_texts(row, value)) for row in comparison.rows],
        left_out=comparison.left_out,
        # These are the last to be hidden in a narrow terminal.
        sorted_by=[by[-1].id, *(column.id for column in reversed(numbers))],
    )
    return rows.replace(shape=rows.shape._replace(charts=[chart] if comparison.rows else []))


def _without_grid_if_empty(table: AnyTable) -> AnyTable:
    if table.count() or table.left_out:
        return table
    return table.replace(name=f"{table.name}: none", columns=[])


def _markdown(tables: Sequence[AnyTable], heading: Heading) -> str:
    blocks = [f"## {_escaped(heading.title)}: {_escaped(heading.subtitle)}"]
    for table in tables:
        columns = [
            [
                _escaped(column.label),
                "---:" if column.type == "number" else "---",
                *map(
                    _escaped,
                    cell_texts(column, texts_of(table, column) or values_of(table, column)),
                ),
            ]
            for column in table.columns
        ]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))
        blocks.append(f"### {_escaped(table.name)}")
        blocks += [grid] if table.count() else [] if table.left_out else ["None."]
        if table.left_out:
            blocks.append(f"{counted(table.left_out, 'more row')} changed.")
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))


def _json(comparisons: Sequence[Comparison], options: Options, fail_above: float | None) -> bytes:
    def members(change: Change) -> dict[str, object]:
        return dict(zip(_NUMBERS, _numbers(change), strict=True))

    def plain(cells: Mapping[str, object]) -> dict[str, object]:
        return {id_: cell_text(c) if isinstance(c, date) else c for id_, c in cells.items()}

    results = [
        {
            "table": each.table,
            "per": plain(each.part),
            "value": each.value.id,
            "total": each.value.total or "sum",
            "unit": each.value.unit,
            **members(each.total),
            "failed": each.fails(fail_above),
            "rows": [
                {"key": plain(_key(each, row)), "status": row.status, **members(row)}
                for row in each.rows
            ],
            "rows_left_out": each.left_out,
        }
        for each in comparisons
    ]
    old, new = map(path_text, options.inputs)
    failed = any(result["failed"] for result in results)
    head = {"version": 1, "old": old, "new": new, "fail_above": fail_above, "failed": failed}
    return dumps({**head, "comparisons": results}) + b"\n"


def _flat(comparisons: Sequence[Comparison]) -> AnyTable:
    """One table for all: each total, and then its rows."""
    ids = [column.id for each in comparisons for column in each.by]
    keys = list(dict.fromkeys([*ids, *(id_ for each in comparisons for id_ in each.part)]))
    taken: dict[str, int] = dict.fromkeys(("table", "value", "status", *_NUMBERS), 1)
    texts = ["table", "value", "status", *(unique_name(key, taken) for key in keys)]
    columns = [Column(name, name, "str", nullable=True) for name in texts]
    columns += [Column(name, name, "float", nullable=True) for name in _NUMBERS]
    records = []
    for each in comparisons:
        for row in each.total, *each.rows:
            key = {**each.part, **_key(each, row)}
            cells = [cell_text(key.get(name)) for name in keys]
            records.append((each.table, each.value.id, row.status, *cells, *_numbers(row)))
    return table_of("comparison", columns, records)
