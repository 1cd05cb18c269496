"""The output formats: which one is meant, and tables in each."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..runtime.outputs.delimited import encode_csv
from ..runtime.outputs.gviz import encode_table
from ..runtime.tables.frame import Frame
from ..runtime.tables.lazy_frame import LazyFrame
from .console import UsageError, report
from .options import Options

FORMATS = {
    "text": (".txt",),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "csv": (".csv",),
    "html": (".html", ".htm"),
    "parquet": (".parquet", ".pq"),
    "trace": (".trace.json", "_trace.json", "-trace.json", ".trace"),
}
COMPARISON_FORMATS = {
    "markdown": (".md", ".markdown"),
    **{name: FORMATS[name] for name in ("text", "json", "csv", "html")},
}
OF_ONE_TABLE = ("csv", "jsonl", "parquet")
FOR_PEOPLE = ("text", "html")


class Heading(NamedTuple):
    """What a report says of its inputs."""

    title: str
    subtitle: str
    failures: Sequence[tuple[str, str]] = ()
    """The place and the cause of each file that gave no tables."""


def to_terminal(options: Options) -> bool:
    return options.output in (None, "-") and sys.stdout.isatty()


def requested_format(
    options: Options, formats: Mapping[str, tuple[str, ...]] = FORMATS
) -> str | None:
    """None if it is left to the tool and to where standard output goes."""
    if options.format or options.output in (None, "-"):
        return options.format
    if options.to_folder and "parquet" in formats:
        return "parquet"
    name = "." + Path(str(options.output)).name.lower().removesuffix(".gz")
    for format_, endings in reversed(list(formats.items())):
        if name.endswith(endings):
            return format_
    raise UsageError(f"the name {options.output} implies no format; choose one with --format")


def encode_frames(
    frames: Sequence[LazyFrame], format_: str, options: Options, heading: Heading
) -> Iterator[bytes]:
    if format_ == "text":
        yield _text(frames, options)
    elif format_ == "html":
        yield from encode_report([frame.for_display() for frame in frames], heading)
    elif format_ in OF_ONE_TABLE:
        yield from _one_table(frames[0], format_, options)
    elif options.table or options.sql or options.to_folder:
        yield from encode_table(frames[0].source())
    else:
        yield b"["
        for position, frame in enumerate(frames):
            yield b"," if position else b""
            yield from encode_table(frame.source())
        yield b"]"


def encode_report(frames: Sequence[Frame], heading: Heading) -> Iterator[bytes]:
    from .report import Report

    page = Report(frames, *heading)
    for warning in page.warnings:
        report("warning", warning)
    return page.encode()


def _text(frames: Sequence[LazyFrame], options: Options) -> bytes:
    from .first_look import without_blanks
    from .presentation import for_people
    from .terminal import render, rows_needed

    terminal = to_terminal(options)
    most = rows_needed(options, terminal)
    if options.survey and not options.sql:
        shown, notes = without_blanks(frames, most, options)
    else:
        shown, notes = [frame.held(most).for_display() for frame in frames], []
    return render(for_people(shown), options, terminal, notes)


def _one_table(frame: LazyFrame, format_: str, options: Options) -> Iterator[bytes]:
    """These formats have no place for properties, so the user is told if nothing else is there."""
    # Each encoder gives so many chunks beside those that hold rows.
    chunks: Iterator[bytes]
    if format_ == "csv":
        chunks, rowless = map(str.encode, encode_csv(frame.source(), options.raw)), 1
    elif format_ == "jsonl":
        from ..runtime.outputs.jsonl import encode_jsonl

        chunks, rowless = encode_jsonl(frame.source()), 0
    else:
        from ..runtime.outputs.arrow import encode_parquet

        chunks, rowless = encode_parquet(frame.source()), 1
    count = 0
    for chunk in chunks:
        count += bool(chunk)
        yield chunk
    if not frame.columns:
        hint = "; --format json or text shows its properties" if frame.head.properties else ""
        report("warning", f"the table {frame.name} has no columns{hint}")
    elif count <= rowless and options.limit != 0 and not options.to_folder:
        report("warning", f"the table {frame.name} has no rows")
