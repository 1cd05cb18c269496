"""What stands above a report's tables: its files, what the run had to say, and its conclusions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...runtime.outputs.markup import cell_text
from ...runtime.table import AnyTable
from ..console import some_of, told
from ..heading import Heading
from ..presentation import is_conclusion
from ..reshaping import texts_of, values_of

_GRAVEST_FIRST = ("error", "warning", "note")


def head_content(
    heading: Heading, tables: Sequence[AnyTable], names: Mapping[str, str]
) -> dict[str, Any]:
    files = [(name, path) for path, name in names.items()] or [(heading.subtitle,) * 2]
    conclusions = dict.fromkeys(pair for table in tables for pair in _conclusions(table, names))
    notes = [*told(), *(("warning", None, text) for text in heading.warnings)]
    return {
        "files": list(heading.inputs) or files,
        "verdict": heading.verdict and heading.verdict._asdict(),
        "notes": sorted(dict.fromkeys(notes), key=lambda note: _GRAVEST_FIRST.index(note[0])),
        "conclusions": list(conclusions),
    }


def _conclusions(table: AnyTable, names: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each with the names of the runs that it holds for. A page of one input names that above."""
    runs = some_of([names[file] for file in table.files])
    for name, value in table.properties.items():
        if is_conclusion(table, name) and cell_text(value):
            yield runs, _statement(name, value)
    for column in table.columns:
        if table.of_properties and column.id != table.origin and is_conclusion(table, column.id):
            cells = texts_of(table, column) or values_of(table, column)
            for (file, *_), cell in zip(table.records(), cells, strict=True):
                if cell_text(cell):
                    yield names[file], _statement(column.id, cell)


def _statement(name: str, value: object) -> str:
    """A sentence speaks for itself; a number or a word needs its name."""
    text = f"{value:.6g}" if isinstance(value, float) else cell_text(value)
    return text if isinstance(value, str) and " " in text else f"{name}: {text}"
