"""Picks tables, columns and rows as the options ask."""

from collections.abc import Iterator, Mapping, Sequence

from ..runtime.tables.lazy_frame import LazyFrame
from ..runtime.tables.shape import Column
from ..runtime.tables.source import Record
from .console import CommandError, did_you_mean, report, some_of
from .options import Options


def having_columns(frames: Sequence[LazyFrame], names: Sequence[str]) -> list[LazyFrame]:
    """The tables that have every column named. It is a fault if none does."""
    fitting = [frame for frame in frames if all(_find(frame, name) for name in names)]
    if frames and not fitting:
        closest = max(frames, key=lambda frame: sum(bool(_find(frame, name)) for name in names))
        for name in names:
            column_named(closest, name)
    return fitting


def column_named(frame: LazyFrame, name: str) -> Column:
    """By id or label, in any letter case."""
    if found := _find(frame, name):
        return found[0]
    ids = [column.id for column in frame.columns]
    raise CommandError(
        f"no column {name!r}{did_you_mean(name, ids)}"
        f" (the table {frame.name} has: {', '.join(ids) or 'none'})"
    )


def cut(frame: LazyFrame, options: Options, counting: bool) -> LazyFrame:
    """With the rows and columns asked for. If `counting`, it knows how many rows it leaves out."""
    order = [key._replace(column=column_named(frame, key.column).id) for key in options.sort or ()]
    if order or (counting and options.limit is not None):
        frame = frame.held(options.limit, order)
    elif options.limit is not None:
        frame = frame.first(options.limit)
    if options.columns:
        named = [column_named(frame, name) for name in options.columns]
        origin = [column for column in frame.columns if column.id == frame.head.origin]
        frame = frame.with_columns(list({c.id: c for c in [*origin, *named]}.values()))
    return frame


def naming_hidden_files(
    frame: LazyFrame, files: Mapping[str, Sequence[str]], limit: int | None
) -> LazyFrame:
    """Says so if the limit has left no row of some of the `files` that gave the table rows."""
    if not limit or frame.name not in files:
        return frame

    def records() -> Iterator[Record]:
        seen = set()
        for record in frame.records():
            seen.add(record[0])
            yield record
        if hidden := [file for file in files[frame.name] if file not in seen]:
            report(
                "note", f"--limit {limit} hides all rows of {frame.name} from: {some_of(hidden)}"
            )

    return frame.with_records(records)


def _find(frame: LazyFrame, name: str) -> list[Column]:
    folded = name.casefold()
    return [column for column in frame.columns if column.id == name] or [
        column
        for column in frame.columns
        if folded in (column.id.casefold(), column.label.casefold())
    ]
