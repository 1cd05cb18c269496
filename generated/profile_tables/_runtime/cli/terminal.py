"""Tables as aligned text. For a terminal they are cut to fit, with a note of what is hidden."""

import shutil
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..frame import Frame
from ..markup import cell_text, counted
from ..shape import Column
from .console import printable
from .destination import for_standard_output
from .options import Options

_GAP = "  "
_ROWS_OF_ONE_TABLE, _ROWS_OF_EACH_TABLE = 20, 10
_NARROWEST_TEXT = 24
_HEADER_LINES = 3


class _Cells(NamedTuple):
    column: Column
    texts: list[str]
    width: int
    """What it takes to show everything."""


def render(frames: Sequence[Frame], options: Options, terminal: bool) -> bytes:
    width = shutil.get_terminal_size().columns if terminal else None
    most = None
    if terminal and options.limit is None:
        most = _ROWS_OF_ONE_TABLE if len(frames) == 1 else _ROWS_OF_EACH_TABLE
    blocks = ["\n".join(_table(frame, width, most, bool(options.columns))) for frame in frames]
    text = "\n\n".join(blocks or ["This input gives no tables."]) + "\n"
    return for_standard_output(text) if terminal else text.encode()


def _table(frame: Frame, width: int | None, most: int | None, chosen: bool) -> Iterator[str]:
    total = len(frame.records) + frame.left_out
    yield _cut(
        printable(frame.name + (f": {counted(total, 'row')}" if frame.columns else "")), width
    )
    for name, value in () if chosen else frame.properties.items():
        if text := cell_text(value):
            yield _cut(printable(f"  {name}: {_number(value) or text}"), width)
    records = frame.records[:most]
    shown = frame._replace(records=records)
    columns = [
        _cells(column, shown.texts(column) or shown.values(column))
        for column in frame.columns
        # A column with a role annotates a chart.
        if chosen or not column.role
    ]
    widths = _fit(columns, width)
    if columns:
        yield from _grid(columns[: len(widths)], widths)
    notes = []
    if total > len(records) and columns:
        notes.append(f"{counted(total - len(records), 'more row')} (--limit {total} shows all)")
    if hidden := [cells.column.id for cells in columns[len(widths) :]]:
        notes.append(f"{counted(len(hidden), 'more column')} (--columns): {', '.join(hidden)}")
    for note in notes:
        yield _cut(printable(f"… {note}"), width)


def _cells(column: Column, values: Sequence[object]) -> _Cells:
    if column.type == "number" and not column.formatted:
        texts = _aligned_numbers(values)
    else:
        texts = [printable(cell_text(value)) for value in values]
    label = printable(column.label)
    longest_word = max(map(_width, label.split()), default=1)
    width = max(longest_word, *map(_width, texts), 1)
    while len(_wrap(label, width)) > _HEADER_LINES:
        width += 1
    return _Cells(column, texts, width)


def _number(value: object) -> str:
    return _aligned_numbers([value])[0] if isinstance(value, float) else ""


def _aligned_numbers(values: Sequence[object]) -> list[str]:
    """Floats share their number of decimals, so that the points line up."""
    floats = [abs(v) for v in values if isinstance(v, float) and v - v == 0]
    largest = max(floats, default=0)
    decimals = 4 if largest < 10 else 3 if largest < 1000 else 1
    while decimals and all(round(v, decimals - 1) == round(v, decimals) for v in floats):
        decimals -= 1

    def spell(value: object) -> str:
        if not isinstance(value, float):
            return cell_text(value) + (
                "." + "0" * decimals if decimals and value is not None else ""
            )
        out_of_reach = abs(value) >= 1e15 or (value and not round(value, decimals))
        return f"{value:.3g}" if out_of_reach else f"{value:.{decimals}f}"

    return [spell(value) for value in values]


def _fit(columns: Sequence[_Cells], width: int | None) -> list[int]:
    """The widths of as many columns as fit. Only text is cut, and the longest first."""
    if width is None:
        return [cells.width for cells in columns]
    widths: list[int] = []
    for cells in columns:
        least = min(cells.width, _NARROWEST_TEXT) if cells.column.kind == "str" else cells.width
        if widths and sum(widths) + len(_GAP) * len(widths) + least > width:
            break
        widths.append(min(least, width))
    for _ in range(width - sum(widths) - len(_GAP) * (len(widths) - 1)):
        short = [at for at, given in enumerate(widths) if given < columns[at].width]
        if short:
            widths[min(short, key=widths.__getitem__)] += 1
    return widths


def _grid(columns: Sequence[_Cells], widths: Sequence[int]) -> Iterator[str]:
    labels = [
        _wrap(printable(cells.column.label), width)
        for cells, width in zip(columns, widths, strict=True)
    ]
    height = max(map(len, labels))
    stacks = [
        [
            _pad(text, width, right=cells.column.type == "number")
            for text in [*[""] * (height - len(label)), *label, "-" * width, *cells.texts]
        ]
        for cells, label, width in zip(columns, labels, widths, strict=True)
    ]
    return (_GAP.join(line).rstrip() for line in zip(*stacks, strict=True))


def _wrap(label: str, width: int) -> list[str]:
    return textwrap.wrap(label, width, break_long_words=False, break_on_hyphens=False)


def _pad(text: str, width: int, right: bool) -> str:
    if _width(text) > width:
        # Names that are paths differ at their end.
        start = _cut(text, (width + 1) // 2)
        text = start + _take(text[::-1], width - _width(start))[::-1]
    padding = " " * (width - _width(text))
    return padding + text if right else text + padding


def _cut(text: str, width: int | None) -> str:
    return text if width is None or _width(text) <= width else _take(text, width - 1) + "…"


def _take(text: str, width: int) -> str:
    for at, letter in enumerate(text):
        width -= _width(letter)
        if width < 0:
            return text[:at]
    return text


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )
