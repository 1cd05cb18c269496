"""A column of records as the input of a tool."""

from collections.abc import Iterator, Sequence
from itertools import chain, starmap
from typing import Any

from prototab.api.columns import rows
from prototab.api.columns.joining import beside
from prototab.api.columns.naming import column_named
from prototab.api.columns.siblings import Siblings
from prototab.api.containers import sheets_of
from prototab.api.containers.sheet import cells_of
from prototab.infer.tables import snake_case
from prototab.runtime.errors import Note
from prototab.runtime.inputs.request import Request, Source
from prototab.runtime.inputs.stream import Stream
from prototab.runtime.spool import Spool
from prototab.runtime.table import AnyTable
from prototab.runtime.tables.shape import Column


class ColumnSource(Source):
    """The container is read once. Its other columns wait on disk for each pass over the table."""

    def __init__(self, data: object, name: str) -> None:
        self._data, self._name = data, name
        self._has_tables = False

    def stream(self, request: Request) -> Stream:
        self._request, self._outcomes = request, Spool[list[rows.Outcome]]()
        self._columns: Sequence[Column] = ()
        files = self._data if isinstance(self._data, list) else [self._data]
        every = chain.from_iterable(starmap(self._rows, enumerate(files)))
        return Stream(rows.parsed(request, every, self._outcomes.add))

    def _rows(self, number: int, data: object) -> Iterator[rows.Row]:
        """There are several files if they are merged."""
        sheet, column = column_named(sheets_of(data), self._name)
        siblings = Siblings(sheet, column)
        if number and siblings.columns != self._columns:
            raise ValueError(
                f"the columns of file {number + 1} differ from the first's in name or type;"
                " convert them without --merge"
            )
        self._columns = siblings.columns
        for batch in sheet.batches():
            yield from zip(siblings.rows(batch), cells_of(batch, column), strict=True)

    def finished(self, table: AnyTable) -> AnyTable:
        messages = [form.message.DESCRIPTOR for form in self._request.forms]
        if not self._request.forms[0].wrapper:
            messages = messages[:1]
        is_first, self._has_tables = not self._has_tables, True
        own = next((each for each in messages if self._has_a_row_for_each(table, each)), None)
        if own is None or not (is_first or self._request.feed.inferred):
            if is_first and self._columns and not self._request.feed.inferred:
                text = f"the other columns are left out, as {table.name} has no row for each record"
                self._request.warn(Note(text))
            return table
        return beside(table, self._columns, self._outcomes, own.full_name, own is messages[0])

    def _has_a_row_for_each(self, table: AnyTable, message: Any) -> bool:
        if not self._request.forms[0].wrapper:
            return table.shape.per_record
        prefix, _, name = table.name.rpartition(".")
        return name == snake_case(message.name) and prefix in (message.name, message.full_name)
