"""Computed tables, as users get them. Each encoder is imported when it is first needed."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, Generic, NoReturn, TypeVar, cast

from .tables.shape import Description, describe
from .tables.source import PropertyValue, Source

Row = TypeVar("Row", bound=tuple[Any, ...], covariant=True)
_Guard = Callable[[], AbstractContextManager[None]]


class Table(Generic[Row]):
    """One table of a tool."""

    def __init__(self, source: Source, naming_the_tool: _Guard) -> None:
        """The source's loop runs under `naming_the_tool`, when its rows are first needed."""
        self._head = source
        self._naming_the_tool = naming_the_tool
        self._pending = True
        if source.shape.unpacks:
            self._compute()

    def _compute(self) -> Source:
        if self._pending:
            with self._naming_the_tool():
                self._head = self._head.computed()
            self._pending = False
        return self._head

    def __getstate__(self) -> dict[str, object]:
        self._compute()
        return vars(self)

    @property
    def name(self) -> str:
        return self._head.name

    @property
    def rows(self) -> list[Row]:
        """Named tuples of plain values. A column that was dropped is None."""
        return cast("list[Row]", self._compute().rows)

    @property
    def description(self) -> Description:
        """The first argument of `gviz_api.DataTable`."""
        return describe(self._head.columns)

    @property
    def gviz_rows(self) -> list[list[Any]]:
        """The second argument of `gviz_api.DataTable`."""
        from .outputs.gviz import gviz_rows

        return gviz_rows(self._compute())

    @property
    def properties(self) -> dict[str, PropertyValue]:
        return self._head.properties

    # These do not compute `rows`: holding every row first would take longer than the conversion.

    def to_json(self) -> str:
        """One gviz table."""
        from .outputs.gviz import encode_table

        with self._naming_the_tool():
            return b"".join(encode_table(self._head)).decode()

    def to_csv(self, *, raw: bool = False) -> str:
        """Unless `raw`, text that a spreadsheet would run as a formula gets a leading `'`."""
        from .outputs.delimited import encode_csv

        with self._naming_the_tool():
            return "".join(encode_csv(self._head, raw))

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`, with the properties as the schema's metadata."""
        from .outputs.arrow import to_arrow

        with self._naming_the_tool():
            return to_arrow(self._head)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`."""
        from .outputs.dataframes import to_pandas

        with self._naming_the_tool():
            return to_pandas(self._head)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets Polars, DuckDB and others take the table. One that streams is never held whole."""
        if not (self._pending and self._head.shape.streams):
            return self.to_arrow().__arrow_c_stream__(requested_schema)
        from .outputs.arrow import arrow_reader, arrow_stream

        with self._naming_the_tool():
            schema, groups = arrow_stream(self._head)
        return arrow_reader(schema, self._named(groups)).__arrow_c_stream__(requested_schema)

    def _named(self, groups: Iterator[Any]) -> Iterator[Any]:
        with self._naming_the_tool():
            yield from groups

    def _repr_html_(self) -> str:
        from .outputs.markup import notebook_view

        return notebook_view(self._compute())

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self.rows)} rows, {len(self._compute().columns)} columns>"


class TablesByName(dict[str, Table[Any]]):
    """A tool's tables by name, in order, without those that were dropped."""

    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(f"no table {name!r} for this input; it has: {', '.join(self) or 'none'}")

    def _repr_html_(self) -> str:
        return "".join(table._repr_html_() for table in self.values())
