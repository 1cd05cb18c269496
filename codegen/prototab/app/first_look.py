"""A first look at tables that were made from a schema, most of which an input may not fill."""

from collections.abc import Iterator, Sequence

from ..runtime.outputs.markup import counted
from ..runtime.tables.frame import Frame
from ..runtime.tables.lazy_frame import LazyFrame
from ..runtime.tables.source import Record
from .console import report, some_of
from .options import Options

_NOTHING: tuple[object, ...] = (None, "", b"", [], {})


def largest(frames: Sequence[LazyFrame]) -> LazyFrame:
    """Of equals the last, as a child's table follows its parent's and says more."""
    sizes = [frame.row_count() + frame.head.left_out for frame in frames]
    ranked = sorted(range(len(frames)), key=lambda at: (sizes[at], at if sizes[at] else -at))
    chosen, *others = reversed(ranked)
    listed = some_of([f"{frames[at].name} ({sizes[at]:,})" for at in others if sizes[at]])
    report(
        "note",
        f"taking the table {frames[chosen].name}, which has most rows ({sizes[chosen]:,})"
        + (f"; --table chooses another: {listed}" if listed else ""),
    )
    return frames[chosen]


def without_blanks(
    frames: Sequence[LazyFrame], most: int | None, options: Options
) -> tuple[list[Frame], list[str]]:
    """The tables and columns that hold something, and a note on the other tables."""
    shown, empty = [], []
    for lazy in frames:
        frame = _filled(lazy, most, keep_columns=bool(options.columns))
        if frame.records or frame.left_out or options.table:
            shown.append(frame)
        else:
            empty.append(frame.name)
    note = f"… {counted(len(empty), 'empty table')} left out: {some_of(empty)}"
    return shown, [note] if empty else []


def _filled(frame: LazyFrame, most: int | None, keep_columns: bool) -> Frame:
    """Its first rows, without the columns that are empty in all."""
    blank = [] if keep_columns else list(range(len(frame.columns)))

    def watched() -> Iterator[Record]:
        for record in frame.records():
            if blank:
                blank[:] = [at for at in blank if record[at] in _NOTHING]
            yield record

    shown = frame.with_records(watched).held(most).for_display()
    if not shown.records:
        return shown
    ids = [frame.columns[at].id for at in blank]
    return shown.with_columns([c for c in shown.columns if c.id not in ids])._replace(blank=ids)
