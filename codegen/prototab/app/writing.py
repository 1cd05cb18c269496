"""From an input's tables to the output that the options ask for."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..runtime.tables.lazy_frame import LazyFrame
from . import destination
from .console import CommandError, report, some_of
from .first_look import largest
from .formats import FOR_PEOPLE, FORMATS, OF_ONE_TABLE, Heading, encode_frames
from .jobs import Wanted
from .options import Options
from .selection import cut, having_columns, naming_hidden_files

_NOT_IN_NAMES = r'[\x00-\x1f\x7f/\\:*?"<>|]|^[. ]|[. ]$'
_LONGEST_NAME = 200


class Output(NamedTuple):
    format: str
    options: Options

    @property
    def holds_one_table(self) -> bool:
        """Whether one of the input's tables must be chosen."""
        return self.format in OF_ONE_TABLE and not (self.options.to_folder or self.options.sql)

    @property
    def wanted(self) -> Wanted:
        options = self.options
        choosing = self.holds_one_table and not options.table
        first = choosing and not (options.named_columns or options.survey)
        return Wanted(options.table, first, twice=choosing and options.survey)

    @property
    def rows_needed(self) -> int | None:
        """How many of each file's first rows are enough."""
        options = self.options
        needs_all = options.sort or options.sql or self.format in FOR_PEOPLE or self.wanted.twice
        return None if needs_all else options.limit

    def encode(
        self, frames: Sequence[LazyFrame], heading: Heading, files: Mapping[str, Sequence[str]] = {}
    ) -> Iterator[bytes]:
        """`files` has, for each table, those that gave it rows."""
        with self._selected(frames, files) as selected:
            if not selected and self.format in OF_ONE_TABLE:
                raise CommandError("this input gives no tables")
            yield from encode_frames(selected, self.format, self.options, heading)

    def write_folder(
        self,
        frames: Sequence[LazyFrame],
        heading: Heading,
        inputs: Sequence[Path],
        files: Mapping[str, Sequence[str]] = {},
    ) -> None:
        folder = str(self.options.output)
        with self._selected(frames, files) as selected:
            if self.format in OF_ONE_TABLE:
                if bare := [frame.name for frame in selected if not frame.columns]:
                    report("note", f"tables with no columns are left out: {some_of(bare)}")
                selected = [frame for frame in selected if frame.columns]
            if not selected:
                raise CommandError("this input gives no tables")
            outputs = {}
            for name, frame in zip(_file_names(selected), selected, strict=True):
                path = os.path.join(folder, name + FORMATS[self.format][0])
                destination.check(path, inputs)
                outputs[path] = encode_frames([frame], self.format, self.options, heading)
            destination.write_folder(outputs, folder)

    @contextmanager
    def _selected(
        self, frames: Sequence[LazyFrame], files: Mapping[str, Sequence[str]]
    ) -> Iterator[list[LazyFrame]]:
        options = self.options
        with ExitStack() as stack:
            if options.sql:
                from .sql import queried

                frames, files = [stack.enter_context(queried(frames, options.sql))], {}
            frames = having_columns(frames, options.named_columns)
            if self.holds_one_table and len(frames) > 1:
                frames = [largest(frames) if options.survey else frames[0]]
            counting = self.format in FOR_PEOPLE
            yield [
                naming_hidden_files(cut(frame, options, counting), files, options.limit)
                for frame in frames
            ]


def _file_names(frames: Sequence[LazyFrame]) -> Iterator[str]:
    """A table's name may come from the data, and some file systems ignore letter case."""
    taken: set[str] = set()
    for frame in frames:
        stem = frame.name.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore")
        name = stem = re.sub(_NOT_IN_NAMES, "_", stem)
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}_{number}"
        taken.add(name.casefold())
        yield name
