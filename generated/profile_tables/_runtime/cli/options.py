"""What the user asks of `convert`, and the part of it that picks tables, columns and rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..frame import Frame
from ..shape import Column, SortKey
from .console import CommandError, did_you_mean


class Options(NamedTuple):
    inputs: Sequence[str]
    tool: str | None
    table: str | None
    format: str | None
    output: str | None
    columns: Sequence[str] | None
    sort: Sequence[SortKey] | None
    limit: int | None
    raw: bool
    jobs: int | None
    settings: Sequence[tuple[str, str]]

    @property
    def named_columns(self) -> list[str]:
        return [*(self.columns or ()), *(key.column for key in self.sort or ())]

    @property
    def selects(self) -> bool:
        return bool(self.table or self.named_columns or self.limit is not None)


def column_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def sort_keys(text: str) -> list[SortKey]:
    """`a desc` as in specs, or `a:desc` or `-a`, which need no quotes."""
    keys = []
    for part in column_names(text):
        if match := re.fullmatch(r"(.+?)[\s:]+(asc|desc)", part, re.IGNORECASE):
            keys.append(SortKey(match[1], match[2].lower() == "desc"))
        else:
            keys.append(SortKey(part.removeprefix("-"), part.startswith("-")))
    return keys


def select(frames: Sequence[Frame], options: Options) -> list[Frame]:
    """The tables that have every column named, each sorted and cut as asked."""
    names = options.named_columns
    fitting = [frame for frame in frames if all(_find(frame, name) for name in names)]
    if frames and not fitting:
        closest = max(frames, key=lambda frame: sum(bool(_find(frame, name)) for name in names))
        missing = next(name for name in names if not _find(closest, name))
        ids = [column.id for column in closest.columns]
        raise CommandError(
            f"no column {missing!r}{did_you_mean(missing, ids)}"
            f" (the table {closest.name} has: {', '.join(ids) or 'none'})"
        )
    return [_cut(frame, options) for frame in fitting]


def _cut(frame: Frame, options: Options) -> Frame:
    if options.sort:
        keys = [key._replace(column=_find(frame, key.column)[0].id) for key in options.sort]
        frame = frame.sorted(keys)
    if options.limit is not None:
        left_out = max(len(frame.records) - options.limit, 0)
        frame = frame._replace(records=frame.records[: options.limit], left_out=left_out)
    if options.columns:
        named = [_find(frame, name)[0] for name in options.columns]
        origin = [column for column in frame.columns if column.id == frame.origin]
        frame = frame.with_columns(list(dict.fromkeys([*origin, *named])))
    return frame


def _find(frame: Frame, name: str) -> list[Column]:
    folded = name.casefold()
    return [column for column in frame.columns if column.id == name] or [
        column
        for column in frame.columns
        if folded in (column.id.casefold(), column.label.casefold())
    ]
