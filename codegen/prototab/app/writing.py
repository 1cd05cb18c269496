"""From an input's tables to the output that the options ask for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

from ..runtime.inputs.sharing import side_by_side, stop_if_asked
from ..runtime.places import Place, place_of
from ..runtime.table import AnyTable
from . import destination
from .atomic import Steps, drafting, finish
from .console import CommandError, report, some_of
from .first_look import largest, without_empty_columns, without_empty_tables
from .formats import FORMATS, to_terminal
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
        surveyed = options.drop_empty or self._is_first_look
        return Wanted(options.table, first, twice=choosing and options.inferred, surveyed=surveyed)

    @property
    def _is_first_look(self) -> bool:
        """Whether a few rows are shown of tables that the engine can count and look over."""
        options = self.options
        is_brief = options.limit is not None or to_terminal(options)
        return self.format == "text" and is_brief and options.inferred and not options.sql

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
        inputs: Sequence[Place],
        declared: Sequence[str],
        files: Mapping[str, Sequence[str]] = {},
    ) -> None:
        """`declared` are the names of all the tables that some input could give."""
        options = self.options
        with self._selected(tables, files) as selected:
            selected = self.fit_for_files(selected)
            named = dict(zip(file_names([t.name for t in selected]), selected, strict=True))
            if options.partition_by:
                from .data_sets import check_columns, replacing_data_sets

                check_columns(selected, options)
                with replacing_data_sets(options, inputs, file_names(declared)) as data_sets:
                    finish_all([data_sets.writing(name, table) for name, table in named.items()])
                return
            folder, steps = place_of(str(options.output)), []
            with drafting(folder) as drafts:
                for name, table in named.items():
                    path = folder / (name + FORMATS[self.format].endings[0])
                    destination.check(str(path), inputs)
                    chunks = self._encoded([table], heading)
                    steps.append(drafts.writing(destination.target_of(path), chunks))
                finish_all(steps)

    def fit_for_files(self, tables: Sequence[AnyTable]) -> list[AnyTable]:
        if FORMATS[self.format].holds_one_table:
            if bare := [table.name for table in tables if not table.columns]:
                report("note", f"tables with no columns are left out: {some_of(bare)}")
            tables = [table for table in tables if table.columns]
        if not tables:
            raise CommandError("this input gives no tables")
        return list(tables)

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
            if not (self.holds_one_table or options.sql):
                side_by_side([partial(getattr, table, "columns") for table in tables])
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
            if self._is_first_look and options.limit is not None and not options.sort:
                side_by_side([table.count for table in tables])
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


def finish_all(tables: Sequence[Steps]) -> None:
    """Writes the tables of one input. They share their passes over it."""
    side_by_side([partial(finish, steps, stop_if_asked) for steps in tables])


def file_names(tables: Sequence[str]) -> list[str]:
    """A table's name may come from the data, and some file systems ignore letter case."""
    taken: dict[str, str] = {}
    for table in tables:
        stem = table.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore")
        name = stem = re.sub(_NOT_IN_NAMES, "_", stem)
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}_{number}"
        taken[name.casefold()] = name
    return list(taken.values())
