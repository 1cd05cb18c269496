"""The output formats: which one is meant, and tables in each."""

import importlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..runtime.places import place_of
from ..runtime.table import AnyTable
from ..runtime.tables.rows import Encoding, Rows
from .console import UsageError, report, some_of
from .heading import Heading
from .options import Options


class Format(NamedTuple):
    endings: tuple[str, ...]
    encode: Callable[[Sequence[AnyTable], Options, Heading], Iterator[bytes]] | None = None
    """None if it is not made from tables."""
    holds_one_table: bool = False
    is_for_people: bool = False


def to_terminal(options: Options) -> bool:
    return options.output in (None, "-") and sys.stdout.isatty()


def requested_format(options: Options, formats: Mapping[str, Format]) -> str | None:
    """None if it is left to the tool and to where standard output goes."""
    if options.format or options.output in (None, "-"):
        return options.format
    if options.to_folder and "parquet" in formats:
        return "parquet"
    name = "." + place_of(str(options.output)).name.lower().removesuffix(".gz")
    for format_ in reversed(list(formats)):
        if name.endswith(formats[format_].endings):
            return format_
    raise UsageError(f"the name {options.output} implies no format; choose one with --format")


def encode_report(
    tables: Sequence[AnyTable], options: Options, heading: Heading
) -> Iterator[bytes]:
    from .report import encode

    if options.vacant and not (options.drop_empty or options.sql):
        report("note", f"tables with no rows are left out: {some_of(options.vacant)}")
    return encode(tables, heading)


def _text(tables: Sequence[AnyTable], options: Options, _: Heading) -> Iterator[bytes]:
    from .terminal import render_tables

    yield render_tables(tables, options, to_terminal(options))


def _gviz(tables: Sequence[AnyTable], options: Options, _: Heading) -> Iterator[bytes]:
    from ..runtime.outputs import gviz

    is_one = options.table or options.sql or options.to_folder
    return gviz.encode(tables[0]) if is_one else gviz.encode_list(tables)


class _Watched(Rows):
    """Notes whether there was a row, whoever makes them."""

    def __init__(self, rows: Rows) -> None:
        super().__init__(rows.records, rows.size)
        self._rows, self.are_there = rows, False

    def batches(self, encoding: Encoding[Any]) -> Iterator[Any]:
        for batch in self._rows.batches(encoding):
            self.are_there = True
            yield batch


def _of_one_table(module: str, *endings: str, takes: Sequence[str] = ()) -> Format:
    """`encode` in that module of `outputs` takes a table, and the options that `takes` names."""

    def encode(tables: Sequence[AnyTable], options: Options, _: Heading) -> Iterator[bytes]:
        writer = importlib.import_module(f"..runtime.outputs.{module}", __package__)
        table = tables[0].replace(source=(rows := _Watched(tables[0].source)))
        yield from writer.encode(table, **{name: getattr(options, name) for name in takes})
        # These formats have no place for properties, so the user is told if nothing else is there.
        if not table.columns:
            hint = "; --format json or text shows its properties" if table.properties else ""
            report("warning", f"the table {table.name} has no columns{hint}")
        elif not rows.are_there and options.limit != 0 and not options.to_folder:
            report("warning", f"the table {table.name} has no rows")

    return Format(endings, encode, holds_one_table=True)


FORMATS = {
    "text": Format((".txt",), _text, is_for_people=True),
    "json": Format((".json",), _gviz),
    "jsonl": _of_one_table("jsonl", ".jsonl", ".ndjson"),
    "csv": _of_one_table("csv", ".csv", takes=["raw"]),
    "html": Format((".html", ".htm"), encode_report, is_for_people=True),
    "parquet": _of_one_table("parquet", ".parquet", ".pq"),
    "trace": Format((".trace.json", "_trace.json", "-trace.json", ".trace")),
}
COMPARISON_FORMATS = {
    "markdown": Format((".md", ".markdown")),
    **{name: FORMATS[name] for name in ("text", "json", "csv", "html")},
}
