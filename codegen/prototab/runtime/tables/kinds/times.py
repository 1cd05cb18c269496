"""Columns of times and of dates."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from ...values.times import datetime_text
from .base import ColumnType


def gviz_date(moment: date | None) -> str | None:
    """Months count from 0, as in JavaScript."""
    if moment is None:
        return None
    if not isinstance(moment, datetime):
        return f"Date({moment.year},{moment.month - 1},{moment.day})"
    parts = [moment.year, moment.month - 1, moment.day, moment.hour, moment.minute, moment.second]
    if moment.microsecond:
        parts.append(moment.microsecond // 1000)
    return f"Date({','.join(map(str, parts))})"


class Date(ColumnType):
    gviz = "date"
    as_text = staticmethod(date.isoformat)
    in_gviz = staticmethod(gviz_date)


class Datetime(ColumnType):
    gviz = "datetime"
    as_text = staticmethod(datetime_text)
    in_gviz = staticmethod(gviz_date)

    def arrow(self, arrow: Any) -> Any:
        return arrow.timestamp("us", "UTC")

    def series(self, pandas: Any, numpy: Any, cells: Sequence[Any], nullable: bool) -> Any:
        naive = [cell and cell.replace(tzinfo=None) for cell in cells]
        return pandas.Series(numpy.array(naive, "datetime64[us]")).dt.tz_localize("UTC")

    def series_of_arrow(self, pandas: Any, cells: Any, nullable: bool) -> Any:
        return pandas.Series(cells.to_numpy()).dt.tz_localize("UTC")


class Duration(ColumnType):
    def series(self, pandas: Any, numpy: Any, cells: Sequence[Any], nullable: bool) -> Any:
        return pandas.Series(numpy.array(cells, "timedelta64[us]"))

    def series_of_arrow(self, pandas: Any, cells: Any, nullable: bool) -> Any:
        return pandas.Series(cells.to_numpy())
