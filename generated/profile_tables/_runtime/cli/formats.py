"""The output formats: which one is meant, and computed tables in each."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..arrow import encode_parquet
from ..delimited import encode_csv
from ..frame import Frame
from ..gviz import encode_table
from ..presentation import for_people
from .console import UsageError, report
from .options import Options

FORMATS = {
    "text": (".txt",),
    "json": (".json",),
    "csv": (".csv",),
    "html": (".html", ".htm"),
    "parquet": (".parquet", ".pq"),
    "trace": (".trace.json", "_trace.json", "-trace.json", ".trace"),
}
OF_ONE_TABLE = ("csv", "parquet")


def to_terminal(options: Options) -> bool:
    return options.output in (None, "-") and sys.stdout.isatty()


def requested_format(options: Options) -> str | None:
    """None if it is left to the tool and to where standard output goes."""
    if options.format or options.output in (None, "-"):
        return options.format
    name = "." + Path(str(options.output)).name.lower().removesuffix(".gz")
    for format_ in reversed(FORMATS):
        if name.endswith(FORMATS[format_]):
            return format_
    raise UsageError(f"the name {options.output} implies no format; choose one with --format")


def encode_frames(
    frames: Sequence[Frame],
    format_: str,
    options: Options,
    title: str,
    subtitle: str,
    failures: Sequence[tuple[str, str]] = (),
) -> Iterator[bytes]:
    """`failures` are the place and the cause of each file that gave no tables."""
    if format_ == "text":
        from .terminal import render

        yield render(for_people(frames), options, to_terminal(options))
    elif format_ == "html":
        from ..report import Report

        page = Report(frames, title, subtitle, failures)
        for warning in page.warnings:
            report("warning", warning)
        yield from page.encode()
    elif format_ == "csv":
        yield from (chunk.encode() for chunk in encode_csv(frames[0].source(), options.raw))
    elif format_ == "parquet":
        yield from encode_parquet(frames[0].source())
    elif options.table:
        yield from encode_table(frames[0].source())
    else:
        yield b"["
        for position, frame in enumerate(frames):
            yield b"," if position else b""
            yield from encode_table(frame.source())
        yield b"]"
