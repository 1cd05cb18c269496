"""From an input's tables to the output that the options ask for."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..runtime.table import AnyTable
from . import destination
from .console import CommandError, report, some_of
from .first_look import largest, without_empty_columns, without_empty_tables
from .formats import FORMATS
from .heading import Heading
from .jobs import Wanted
from .options import Options
from .reshaping import spooled
from .selection import column_named, cut, having_columns, naming_hidden_files

_NOT_IN_NAMES = r'[\x00-\x1f\x7f/\\:*?"<>|]|^[. ]|[. ]$'
_LONGEST_NAME = 200


class Output(NamedTuple):
    format: str
    options: Options

    @property
    def holds_one_table(self) -> bool:
        """Whether one of the input's tables must be chosen."""
        return FORMATS[self.format].holds_one_table and not (
            self.options.to_folder or self.options.sql
        )

    @property
    def shows_empty_tables(self) -> bool:
        options = self.options
        is_brief = FORMATS[self.format].is_for_people and not options.to_folder
        return not (is_brief or self.holds_one_table or options.drop_empty or options.sql)

    @property
    def wanted(self) -> Wanted:
        options = self.options
        choosing = self.holds_one_table and not options.table
        first = choosing and not (options.named_columns or options.inferred)
        return Wanted(
            options.table, first, twice=choosing and options.inferred, surveyed=options.drop_empty
        )

    @property
    def rows_needed(self) -> int | None:
        """How many of each file's first rows are enough."""
        options = self.options
        needs_all = (
            options.sort
            or options.sql
            or FORMATS[self.format].is_for_people
            or self.wanted.twice
            or options.drop_empty
        )
        return None if needs_all else options.limit

    def encode(
        self, tables: Sequence[AnyTable], heading: Heading, files: Mapping[str, Sequence[str]] = {}
    ) -> Iterator[bytes]:
        """`files` has, for each table, those that gave it rows."""
        with self._selected(tables, files) as selected:
            if not selected and FORMATS[self.format].holds_one_table:
                raise CommandError("this input gives no tables")
            yield from self._encoded(selected, heading)

    def write_folder(
        self,
        tables: Sequence[AnyTable],
        heading: Heading,
        inputs: Sequence[Path],
        files: Mapping[str, Sequence[str]] = {},
    ) -> None:
        folder = str(self.options.output)
        with self._selected(tables, files) as selected:
            if FORMATS[self.format].holds_one_table:
                if bare := [table.name for table in selected if not table.columns]:
                    report("note", f"tables with no columns are left out: {some_of(bare)}")
                selected = [table for table in selected if table.columns]
            if not selected:
                raise CommandError("this input gives no tables")
            outputs = {}
            for name, table in zip(_file_names(selected), selected, strict=True):
                path = os.path.join(folder, name + FORMATS[self.format].endings[0])
                destination.check(path, inputs)
                outputs[path] = self._encoded([table], heading)
            destination.write_folder(outputs, folder)

    def _encoded(self, tables: Sequence[AnyTable], heading: Heading) -> Iterator[bytes]:
        encode = FORMATS[self.format].encode
        assert encode
        return encode(tables, self.options, heading)

    @contextmanager
    def _selected(
        self, tables: Sequence[AnyTable], files: Mapping[str, Sequence[str]]
    ) -> Iterator[list[AnyTable]]:
        options = self.options
        with ExitStack() as stack:
            tables = [table.in_unit(options.time_unit) for table in tables]
            if options.sql:
                from .sql import queried

                result = stack.enter_context(queried(tables, options.sql))
                result = spooled(result) if options.drop_empty else result
                tables, files = [result.in_unit(options.time_unit)], {}
            tables = having_columns(tables, options.named_columns)
            if self.holds_one_table and len(tables) > 1:
                tables = [largest(tables) if options.inferred else tables[0]]
            if options.drop_empty:
                tables = self._without_empty(tables)
            counting = FORMATS[self.format].is_for_people
            yield [
                naming_hidden_files(cut(table, options, counting), files, options.limit)
                for table in tables
            ]

    def _without_empty(self, tables: Sequence[AnyTable]) -> list[AnyTable]:
        """What the options name is kept."""
        options = self.options
        is_named = options.table or options.sql or self.holds_one_table
        return [
            without_empty_columns(table, [column_named(table, c).id for c in options.named_columns])
            for table in (tables if is_named else without_empty_tables(tables))
        ]


def _file_names(tables: Sequence[AnyTable]) -> Iterator[str]:
    """A table's name may come from the data, and some file systems ignore letter case."""
    taken: set[str] = set()
    for table in tables:
        stem = table.name.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore")
        name = stem = re.sub(_NOT_IN_NAMES, "_", stem)
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}_{number}"
        taken.add(name.casefold())
        yield name
