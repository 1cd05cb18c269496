"""Tables as aligned text. For a terminal they are cut to fit, with a note of what is hidden."""

import math
import shutil
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..runtime.outputs.markup import cell_text, counted
from ..runtime.table import AnyTable
from ..runtime.tables.shape import Column
from .console import printable, some_of
from .destination import for_standard_output
from .first_look import empty_columns
from .options import Options
from .presentation import for_people
from .reshaping import first_rows, in_text, texts_of, values_of, with_columns
from .units import bare_label, with_unit

_GAP = "  "
_ROWS_OF_ONE_TABLE, _ROWS_OF_EACH_TABLE = 20, 10
_NARROW_TEXT, _NARROWEST_TEXT = 24, 12
_MOST_LINES = 3
_DEFAULTS = frozenset(["", "0", "false"])


class _Cells(NamedTuple):
    column: Column
    texts: list[str]
    width: int


def render_tables(tables: Sequence[AnyTable], options: Options, terminal: bool) -> bytes:
    """Of tables that were made from a schema, it leaves out what is empty."""
    most = _ROWS_OF_ONE_TABLE if terminal and options.limit is None else None
    if options.sql or options.drop_empty or not options.inferred:
        shown = [in_text(first_rows(table, most)) for table in tables]
        return render(for_people(shown), options, terminal)
    shown, blank, empty = [], {}, [*options.vacant]
    for table in tables:
        table = table if most else first_rows(table, None)
        blank[table.name] = ids = [] if options.columns else empty_columns(table)
        table.count()  # The engine does so sooner than `first_rows` would.
        table = first_rows(table, most)
        if table.count() or table.left_out or options.table:
            shown.append(
                in_text(with_columns(table, [c for c in table.columns if c.id not in ids]))
            )
        else:
            empty.append(table.name)
    note = f"… {counted(len(empty), 'empty table')} left out: {some_of(empty)}"
    return render(for_people(shown), options, terminal, [note] if empty else [], blank)


def render(
    tables: Sequence[AnyTable],
    options: Options,
    terminal: bool,
    notes: Sequence[str] = (),
    blank: Mapping[str, Sequence[str]] = {},
) -> bytes:
    """`blank` has, by table, the ids of the columns that were left out for holding nothing."""
    width = shutil.get_terminal_size().columns if terminal else None
    most = None
    if terminal and options.limit is None:
        most = _ROWS_OF_ONE_TABLE if len(tables) == 1 else _ROWS_OF_EACH_TABLE
    blocks = [
        "\n".join(_table(_charted(each, tables), options, width, most, blank.get(each.name, ())))
        for each in tables
    ]
    blocks += ["\n".join(_prose(note, width)) for note in notes]
    text = "\n\n".join(blocks or ["This input gives no tables."]) + "\n"
    return for_standard_output(text) if terminal else text.encode()


def _charted(table: AnyTable, tables: Sequence[AnyTable]) -> AnyTable:
    """Tables with the same columns show the same ones, though only one may have a chart."""
    alike = (other.shape for other in [table, *tables] if other.columns == table.columns)
    return table.replace(shape=next((shape for shape in alike if shape.charts), table.shape))


def _table(
    table: AnyTable, options: Options, width: int | None, most: int | None, blank: Sequence[str]
) -> Iterator[str]:
    total = table.count() + table.left_out
    yield from _prose(table.name + (f": {counted(total, 'row')}" if table.columns else ""), width)
    properties = {} if options.columns else table.properties
    for name, value in properties.items():
        if text := _aligned_numbers([value])[0] if isinstance(value, float) else cell_text(value):
            yield from _prose(f"  {name}: {text}", width)
    shown = first_rows(table, most)
    columns = [
        _cells(
            column,
            texts_of(shown, column) or values_of(shown, column),
            bool(width and options.inferred),
        )
        for column in table.columns
        # A column with a role annotates a chart.
        if options.columns or not column.role
    ]
    if columns:
        yield from _body(table, columns, options, width)
    if blank:
        scope = "" if options.limit is None else " of these rows"
        count = counted(len(blank), "empty column")
        yield from _prose(f"… {count} left out{scope}: {some_of(blank)}", width)


def _body(
    table: AnyTable, columns: Sequence[_Cells], options: Options, width: int | None
) -> Iterator[str]:
    total = table.count() + table.left_out
    fitted = _fit(columns if options.columns else _by_interest(columns, table, options), width)
    yield from _grid([fitted[c.column.id] for c in columns if c.column.id in fitted])
    if rows := total - len(columns[0].texts):
        yield from _prose(f"… {counted(rows, 'more row')} (--limit {total} shows all)", width)
    if hidden := [cells.column.id for cells in columns if cells.column.id not in fitted]:
        note = f"… {counted(len(hidden), 'more column')} (--columns): {', '.join(hidden)}"
        yield from _prose(note, width)


def _prose(text: str, width: int | None) -> list[str]:
    if width is None:
        return [printable(text)]
    indent = " " * min(4, width // 4)
    lines = textwrap.wrap(
        printable(text), width, subsequent_indent=indent, max_lines=_MOST_LINES, placeholder="…"
    )
    return [_cut(line, width) for line in lines]


def _by_interest(columns: Sequence[_Cells], table: AnyTable, options: Options) -> list[_Cells]:
    """After the first column, those that the rows were sorted by or that a chart draws.

    A table made from a schema starts with positions, and has many fields at their defaults. They
    come last.
    """
    lead = columns[0].column.id
    first = [*([] if options.inferred and lead != table.origin else [lead]), *table.sorted_by]
    for chart in table.shape.charts[:1]:
        first += [chart.x, *chart.y]

    def rank(cells: _Cells) -> int:
        if cells.column.id in first:
            return first.index(cells.column.id)
        if options.inferred and _DEFAULTS.issuperset(cells.texts):
            return len(first) + 2
        return len(first) + bool(options.inferred and cells.column.id.endswith("_index"))

    return sorted(columns, key=rank)


def cell_texts(column: Column, values: Sequence[Any]) -> list[str]:
    """`values` are the column's texts, if it has any."""
    if column.type != "number" or column.formatted:
        return [printable(cell_text(value)) for value in values]
    if column.unit:
        return ["" if value is None else with_unit(value, column.unit) for value in values]
    return _aligned_numbers(values)


def _cells(column: Column, values: Sequence[object], fold_ids: bool) -> _Cells:
    texts = cell_texts(column, values)
    label = bare_label(column)
    if fold_ids and len(label) > max([_NARROW_TEXT, *map(_width, texts)]):
        label = _folded(label)
    column = column._replace(label=label)
    label = printable(column.label)
    longest_word = max(map(_width, label.split()), default=1)
    width = max(longest_word, *map(_width, texts), 1)
    while len(_wrap(label, width)) > _MOST_LINES:
        width += 1
    return _Cells(column, texts, width)


def _folded(id_: str) -> str:
    """With spaces after some of its underscores, where it can then be wrapped."""
    width = max(_NARROWEST_TEXT, len(id_) // _MOST_LINES)
    while len(lines := _wrap(id_.replace("_", "_ "), width)) > _MOST_LINES:
        width += 1
    return " ".join(lines)


def _aligned_numbers(values: Sequence[object]) -> list[str]:
    """Floats share their number of decimals, so that the points line up."""
    floats = [abs(v) for v in values if isinstance(v, float) and math.isfinite(v)]
    largest = max(floats, default=0)
    decimals = 4 if largest < 10 else 3 if largest < 1000 else 1
    while decimals and all(round(v, decimals - 1) == round(v, decimals) for v in floats):
        decimals -= 1

    def spell(value: object) -> str:
        if not isinstance(value, float):
            return "" if value is None else f"{value}.{'0' * decimals}".rstrip(".")
        if not math.isfinite(value):
            return cell_text(value)
        out_of_reach = abs(value) >= 1e15 or (value and not round(value, decimals))
        return f"{value:.3g}" if out_of_reach else f"{value:.{decimals}f}"

    return [spell(value) for value in values]


def _fit(columns: Sequence[_Cells], width: int | None) -> dict[str, _Cells]:
    """As many columns as fit, by id, with the widths that they get. Only text is cut."""
    if width is None:
        return {cells.column.id: cells for cells in columns}
    # Text is cut harder if that spares hiding any column.
    widths = _least_widths(columns, width, _NARROWEST_TEXT)
    if len(widths) < len(columns):
        widths = _least_widths(columns, width, _NARROW_TEXT)
    for _ in range(width - sum(widths) - len(_GAP) * (len(widths) - 1)):
        if short := [at for at, given in enumerate(widths) if given < columns[at].width]:
            widths[min(short, key=widths.__getitem__)] += 1
    return {c.column.id: c._replace(width=w) for c, w in zip(columns, widths, strict=False)}


def _least_widths(columns: Sequence[_Cells], width: int, for_text: int) -> list[int]:
    """Of the first columns, as far as they fit."""
    widths: list[int] = []
    for cells in columns:
        least = min(cells.width, for_text) if cells.column.kind == "str" else cells.width
        if widths and sum(widths) + len(_GAP) * len(widths) + least > width:
            break
        widths.append(min(least, width))
    return widths


def _grid(columns: Sequence[_Cells]) -> Iterator[str]:
    labels = [_wrap(printable(cells.column.label), cells.width) for cells in columns]
    height = max(map(len, labels))
    stacks = [
        [
            _pad(text, width, right=column.type == "number")
            for text in [*[""] * (height - len(label)), *label, "-" * width, *texts]
        ]
        for (column, texts, width), label in zip(columns, labels, strict=True)
    ]
    return (_GAP.join(line).rstrip() for line in zip(*stacks, strict=True))


def _wrap(label: str, width: int) -> list[str]:
    lines = textwrap.wrap(label, width, break_long_words=False, break_on_hyphens=False)
    return [line.replace("_ ", "_") for line in lines]


def _pad(text: str, width: int, right: bool) -> str:
    if _width(text) > width:
        # Names that are paths differ at their end.
        start = _cut(text, (width + 1) // 2)
        text = start + _take(text[::-1], width - _width(start))[::-1]
    padding = " " * (width - _width(text))
    return padding + text if right else text + padding


def _cut(text: str, width: int) -> str:
    return text if _width(text) <= width else _take(text, width - 1) + "…"


def _take(text: str, width: int) -> str:
    for at, letter in enumerate(text):
        width -= _width(letter)
        if width < 0:
            return text[:at]
    return text


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    letters = (letter for letter in text if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)
