"""The one type of table, for users and for commands. A writer is imported when it is first needed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, Generic, NoReturn, TypeVar, cast

from .tables.rows import DecidingRows, PropertyValue, Record, Rows, WrongGuess, held, surveying
from .tables.shape import Column, Description, Shape, TimeUnit, describe

Row = TypeVar("Row", bound=tuple[Any, ...], covariant=True)


class Table(Generic[Row]):
    """Its columns and properties are known. Its rows are computed as they are read."""

    name: str = ""
    properties: dict[str, PropertyValue] = {}
    hex_fields: Collection[str] = ()
    """The bytes fields that text shows in hex, by name or full name."""
    time_unit: TimeUnit | None = None
    """Of times in Arrow and pandas, unless each column's digits are to decide."""
    origin: str | None = None
    """The column that names each row's file, if there are many."""
    files: Sequence[str] = ()
    """Those files, also the ones that gave it no rows."""
    left_out: int = 0
    """How many more rows there were before a limit."""
    sorted_by: Sequence[str] = ()
    of_properties: bool = False
    """Whether its columns are the properties in which several files differ."""

    def __init__(self, shape: Shape, source: Rows, columns: Sequence[Column] | None = None) -> None:
        # This is unpickled first, and loads the code that the rows' class is in.
        self.guard: Callable[[], AbstractContextManager[None]] = nullcontext
        """Rows are computed inside it, so that an error names the tool."""
        self.shape, self.source, self.name = shape, source, shape.name
        self._columns: Sequence[Column] | None = shape.columns if columns is None else columns
        self.properties = {}
        self._is_computed = False
        self._named: list[Record] | None = None

    @property
    def columns(self) -> Sequence[Column]:
        """Where some are spread, it takes a pass over the rows to know them."""
        if self._columns is None:
            with self.guard():
                self._columns = cast(DecidingRows, self.source).columns()
        return self._columns

    @property
    def rows(self) -> list[Row]:
        """Named tuples of plain values. A column that was dropped is None."""
        if self._named is None:
            source = self.compute().source
            self._named = [] if source.size == 0 else source.named(self.columns)
        return cast("list[Row]", self._named)

    @property
    def description(self) -> Description:
        """The first argument of `gviz_api.DataTable`."""
        return describe(self.columns)

    @property
    def gviz_rows(self) -> list[list[Any]]:
        """The second argument of `gviz_api.DataTable`."""
        from .outputs.gviz import gviz_rows

        return gviz_rows(self.compute())

    # These do not compute `rows`: holding every row first would take longer than the conversion.

    def to_json(self) -> str:
        """One gviz table."""
        from .outputs import gviz

        with self.guard():
            return as_str(gviz.encode(self))

    def to_csv(self, *, raw: bool = False) -> str:
        """Unless `raw`, text that a spreadsheet would run as a formula gets a leading `'`."""
        from .outputs import csv

        with self.guard():
            return as_str(csv.encode(self, raw))

    def to_arrow(self, *, time_unit: TimeUnit | None = None) -> Any:
        """A `pyarrow.Table`, with the properties as the schema's metadata."""
        from .outputs.arrow import to_arrow

        with self.guard():
            if self._columns is None and (rows := cast(DecidingRows, self.source).guessed()):
                with suppress(WrongGuess):
                    made = to_arrow(self.replace(source=rows, columns=None).in_unit(time_unit))
                    self.source = rows.confirmed()
                    return made
            return to_arrow(self.in_unit(time_unit))

    def to_pandas(self, *, time_unit: TimeUnit | None = None) -> Any:
        """A `pandas.DataFrame`."""
        from .outputs.dataframes import to_pandas

        with self.guard():
            return to_pandas(self.in_unit(time_unit))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets Polars, DuckDB and others take the table. One that streams is never held whole."""
        if self._is_computed or not self.shape.streams:
            return self.to_arrow().__arrow_c_stream__(requested_schema)
        from .outputs.arrow import arrow_reader, arrow_stream

        def guarded() -> Iterator[Any]:
            with self.guard():
                yield from groups

        with self.guard():
            schema, groups = arrow_stream(self)
        return arrow_reader(schema, guarded()).__arrow_c_stream__(requested_schema)

    def _repr_html_(self) -> str:
        from .outputs.markup import notebook_view

        return notebook_view(self, self.count())

    def __repr__(self) -> str:
        if self._columns is None and self.source.size == 0:
            return f"<Table {self.name}: 0 rows>"  # Its columns may take long to find.
        return f"<Table {self.name}: {self.count()} rows, {len(self.columns)} columns>"

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self.compute()), "_named": None, "_columns": self.columns}

    # The rest is for the support code.

    def records(self) -> Iterator[Record]:
        return self.source.records()

    def count(self) -> int:
        """It takes a pass over the rows, unless their number is known, and holds none."""
        if self.source.size is None:
            with self.guard():
                counts = surveying(self, lambda records: iter([sum(1 for _ in records)]))
                self.source.size = sum(counts.batches())
        return self.source.size

    def compute(self) -> "Table[Row]":
        """From now on it holds its rows, and no longer needs its input."""
        if not self._is_computed:
            with self.guard():
                self.source, self._is_computed = self.source.computed(), True
        return self

    def replace(self, **changes: Any) -> "Table[Any]":
        """A copy with other attributes. Other columns need another `source`; with None, that decides them."""
        if "columns" in changes or "source" in changes:
            changes["_columns"] = changes.pop("columns") if "columns" in changes else self.columns
        made: Table[Any] = object.__new__(Table)
        vars(made).update(vars(self), _is_computed=False, _named=None, **changes)
        return made

    def in_unit(self, time_unit: TimeUnit | None) -> "Table[Any]":
        """With None, as it is."""
        if time_unit not in (None, "us", "ns"):
            raise ValueError(f'time_unit is "us" or "ns", and not {time_unit!r}')
        return self.replace(time_unit=time_unit) if time_unit else self

    def with_records(
        self, records: Callable[[], Iterator[Record]], size: int | None = None, **changes: Any
    ) -> "Table[Any]":
        return self.replace(source=Rows(records, size), **changes)

    def spread(self) -> "Table[Any]":
        """With a column for each key of its spread columns."""
        if not any(column.spread for column in self.columns):
            return self
        from .tables.spread.rows import SpreadRows

        rows = SpreadRows(self.source, self.columns, self.hex_fields)
        return self.replace(source=rows, columns=None)

    def paired(self) -> "Table[Any]":
        """As it was before `spread`. Files are joined so, for their keys and types to agree."""
        if not any(column.spread for column in self.shape.columns):
            return self
        from .tables.spread.rows import SpreadRows

        if not isinstance(rows := self.source, SpreadRows):
            return self
        return self.replace(source=rows.paired, columns=rows.paired_columns)


AnyTable = Table[Any]


def table_of(
    name: str, columns: Sequence[Column], records: Sequence[Record], **changes: Any
) -> Table[Any]:
    """A table that no spec describes."""
    return Table(Shape(name, tuple, columns), held(records)).replace(**changes)


def as_str(chunks: Iterable[bytes]) -> str:
    # Decoding each chunk while it is in the cache is quicker than decoding the whole.
    return "".join([chunk.decode() for chunk in chunks])


class TablesByName(dict[str, Table[Any]]):
    """A tool's tables by name, in order, without those that were dropped."""

    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(f"no table {name!r} for this input; it has: {', '.join(self) or 'none'}")

    def _repr_html_(self) -> str:
        from .outputs.markup import notebook_note

        filled = [table for table in self.values() if table.count() or table.properties]
        empty = ", ".join(name for name, table in self.items() if table not in filled)
        views = [table._repr_html_() for table in filled]
        return "".join([*views, notebook_note(f"With no rows: {empty}")] if empty else views)
