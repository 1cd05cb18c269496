"""Computed tables, as users get them."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Generic, NoReturn, TypeVar, cast

from . import dataframes
from .delimited import encode_csv
from .gviz import encode_table, gviz_rows
from .markup import notebook_view
from .shape import Description, describe
from .source import PropertyValue, Source

Row = TypeVar("Row", bound=tuple[Any, ...], covariant=True)
_Guard = Callable[[], AbstractContextManager[None]]


class Table(Generic[Row]):
    """One table of a tool."""

    def __init__(self, source: Source, naming_the_tool: _Guard) -> None:
        """The source's loop runs under `naming_the_tool`, when its rows are first needed."""
        self._head = source
        self._pending: _Guard | None = naming_the_tool
        if source.shape.unpacks:
            self._compute()

    def _compute(self) -> Source:
        if pending := self._pending:
            with pending():
                self._head = self._head.computed()
            self._pending = None
        return self._head

    def __getstate__(self) -> dict[str, object]:
        return {"_head": self._compute(), "_pending": None}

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
        return gviz_rows(self._compute())

    @property
    def properties(self) -> dict[str, PropertyValue]:
        return self._head.properties

    def to_json(self) -> str:
        """One gviz table."""
        return b"".join(encode_table(self._compute())).decode()

    def to_csv(self, *, raw: bool = False) -> str:
        """Unless `raw`, text that a spreadsheet would run as a formula gets a leading `'`."""
        return "".join(encode_csv(self._compute(), raw))

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`, with the properties as the schema's metadata."""
        # Holding every row first would take longer than the conversion.
        with (self._pending or nullcontext)():
            return dataframes.to_arrow(self._head)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`."""
        return dataframes.to_pandas(self._compute())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets Polars, DuckDB and others take the table as it is."""
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _repr_html_(self) -> str:
        source = self._compute()
        return notebook_view(self.name, source.columns, list(source.values()), self.properties)

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self.rows)} rows, {len(self._compute().columns)} columns>"


class TablesByName(dict[str, Table[Any]]):
    """A tool's tables by name, in order, without those that were dropped."""

    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(f"no table {name!r} for this input; it has: {', '.join(self) or 'none'}")

    def _repr_html_(self) -> str:
        return "".join(table._repr_html_() for table in self.values())
