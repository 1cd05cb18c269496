"""Computed tables, as users get them."""

from functools import cached_property, partial
from typing import Any, Generic, NoReturn, TypeVar, cast

from . import dataframes
from .delimited import encode_csv
from .gviz import encode_table, gviz_rows
from .markup import notebook_view
from .shape import Description, describe
from .source import PropertyValue, Source

Row = TypeVar("Row", bound=tuple[Any, ...], covariant=True)


class Table(Generic[Row]):
    """One table of a tool."""

    def __init__(self, source: Source) -> None:
        self._source = source.computed()

    @property
    def name(self) -> str:
        return self._source.name

    @cached_property
    def rows(self) -> list[Row]:
        """Named tuples of plain values. A column that was dropped is None."""
        shape = self._source.shape
        records = self._source.records()
        if any(column.formatted for column in shape.columns):
            records = (record[: len(shape.columns)] for record in records)
        return cast("list[Row]", list(map(partial(tuple.__new__, shape.row_class), records)))

    @property
    def description(self) -> Description:
        """The first argument of `gviz_api.DataTable`."""
        return describe(self._source.columns)

    @property
    def gviz_rows(self) -> list[list[Any]]:
        """The second argument of `gviz_api.DataTable`."""
        return gviz_rows(self._source)

    @property
    def properties(self) -> dict[str, PropertyValue]:
        return self._source.properties

    def to_json(self) -> str:
        """One gviz table."""
        return b"".join(encode_table(self._source)).decode()

    def to_csv(self, *, raw: bool = False) -> str:
        """Unless `raw`, text that a spreadsheet would run as a formula gets a leading `'`."""
        return "".join(encode_csv(self._source, raw))

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`, with the properties as the schema's metadata."""
        return dataframes.to_arrow(self._source)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`."""
        return dataframes.to_pandas(self._source)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets Polars, DuckDB and others take the table as it is."""
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _repr_html_(self) -> str:
        source = self._source
        return notebook_view(self.name, source.columns, list(source.values()), self.properties)

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self.rows)} rows, {len(self._source.columns)} columns>"


class TablesByName(dict[str, Table[Any]]):
    """A tool's tables by name, in order, without those that were dropped."""

    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(f"no table {name!r} for this input; it has: {', '.join(self) or 'none'}")

    def _repr_html_(self) -> str:
        return "".join(table._repr_html_() for table in self.values())
