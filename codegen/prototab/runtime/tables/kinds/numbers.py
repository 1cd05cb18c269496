"""Columns of numbers and of booleans."""

from collections.abc import Sequence
from typing import Any

from ...values.float32 import shortened
from .base import ColumnType, Convert


class Float(ColumnType):
    gviz = "number"

    def of_arrow(self) -> Convert | None:
        return shortened if self.arrow_name == "float32" else None

    def series(self, pandas: Any, numpy: Any, cells: Sequence[Any], nullable: bool) -> Any:
        return numpy.array(cells, self.arrow_name)

    def series_of_arrow(self, pandas: Any, cells: Any, nullable: bool) -> Any:
        return cells.to_numpy()


class Integer(ColumnType):
    gviz = "number"

    def is_arrow(self, arrow: Any, type_: Any) -> bool:
        widest = "uint64" if type_ == arrow.uint64() else "int64"
        return arrow.types.is_integer(type_) and self.arrow_name == widest

    def series(self, pandas: Any, numpy: Any, cells: Sequence[Any], nullable: bool) -> Any:
        # pandas itself would take integers with nulls through floats.
        array = numpy.array([cell or 0 for cell in cells], self.arrow_name)
        if not nullable:
            return array
        return pandas.arrays.IntegerArray(array, numpy.array([c is None for c in cells], bool))

    def series_of_arrow(self, pandas: Any, cells: Any, nullable: bool) -> Any:
        with_nulls = pandas.UInt64Dtype if self.arrow_name == "uint64" else pandas.Int64Dtype
        return with_nulls().__from_arrow__(cells) if nullable else cells.to_numpy()


class WideInteger(ColumnType):
    """For a sum in SQL, or a property, that 64 bits cannot hold. pandas keeps Python's integers."""

    gviz = "number"

    def arrow(self, arrow: Any) -> Any:
        return arrow.decimal128(38)

    def series_of_arrow(self, pandas: Any, cells: Any, nullable: bool) -> Any:
        return pandas.Series([c if c is None else int(c) for c in cells.to_pylist()], dtype=object)


class Bool(ColumnType):
    gviz = "boolean"

    def series(self, pandas: Any, numpy: Any, cells: Sequence[Any], nullable: bool) -> Any:
        return pandas.array(cells, "boolean") if nullable else numpy.array(cells, "bool")

    def series_of_arrow(self, pandas: Any, cells: Any, nullable: bool) -> Any:
        return pandas.BooleanDtype().__from_arrow__(cells) if nullable else cells.to_numpy()
