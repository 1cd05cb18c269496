"""How the totals and rows of a table differ between two inputs."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..runtime.table import AnyTable
from ..runtime.tables.rows import Record
from ..runtime.tables.shape import Column
from .reshaping import in_text, with_columns

_Sums = dict[Record, list[float | None]]


class Change(NamedTuple):
    key: Record
    old: float | None
    new: float | None
    """None if no row has a number there."""
    status: str = "changed"
    """Or "new", "vanished" or "total"."""

    @property
    def amount(self) -> float:
        return (self.new or 0) - (self.old or 0)

    @property
    def percent(self) -> float | None:
        """None where there was nothing to take a share of."""
        if not self.old:
            return None if self.amount or self.old is None else 0.0
        return 100 * self.amount / abs(self.old)

    def grew_by_more_than(self, percent: float) -> bool:
        # Rounding, as 0.23 is 15.000000000000005% more than 0.2.
        return self.amount > 0 if self.percent is None else round(self.percent, 9) > percent

    @property
    def differs(self) -> bool:
        """The same floats, added in another order, do not count."""
        if self.status != "changed" or self.old is None or self.new is None:
            return self.status != "changed" or self.old != self.new
        exact = isinstance(self.amount, int)
        return self.amount != 0 if exact else not math.isclose(self.old, self.new, rel_tol=1e-12)


class Comparison(NamedTuple):
    """Of one column of one table."""

    table: str
    by: Sequence[Column]
    value: Column
    total: Change
    rows: Sequence[Change]
    """Those that differ, the largest change first."""
    left_out: int = 0

    def first(self, limit: int | None) -> "Comparison":
        rows = self.rows[:limit]
        return self._replace(rows=rows, left_out=len(self.rows) - len(rows))


def compare_tables(
    name: str,
    old: Sequence[AnyTable],
    new: Sequence[AnyTable],
    by: Sequence[Column],
    values: Sequence[Column],
) -> Iterator[Comparison]:
    """Each side has a part for each file. Rows with the same key are added up."""
    before, after = _sums(old, by, values), _sums(new, by, values)
    shown = in_text(with_columns([*old, *new][0], by)).columns
    nothing = [None] * len(values)
    for at, value in enumerate(values):
        rows = []
        for key in (before | after) if by else ():
            status = "new" if key not in before else "changed" if key in after else "vanished"
            row = Change(key, before.get(key, nothing)[at], after.get(key, nothing)[at], status)
            if row.differs:
                rows.append(row)
        rows.sort(key=lambda row: -abs(row.amount))
        total = Change((), _total(before, at), _total(after, at), "total")
        yield Comparison(name, shown, value, total, rows)


def _sums(parts: Sequence[AnyTable], by: Sequence[Column], values: Sequence[Column]) -> _Sums:
    """As in a spec's `sum`, nulls are passed over. So are NaN and infinities."""
    sums: _Sums = {}
    floats = any(column.kind in ("float", "float32") for column in by)
    for part in parts:
        for row in in_text(with_columns(part, [*by, *values])).records():
            key = row[: len(by)]
            if floats:
                key = tuple([None if cell != cell else cell for cell in key])
            found = sums.get(key) or sums.setdefault(key, [None] * len(values))
            for at, number in enumerate(row[len(by) :]):
                if number is not None and (isinstance(number, int) or math.isfinite(number)):
                    found[at] = (found[at] or 0) + number
    return sums


def _total(sums: _Sums, at: int) -> float | None:
    numbers = [number for found in sums.values() if (number := found[at]) is not None]
    if not numbers:
        return None
    # `fsum` gives the same total whatever the order of the rows.
    return math.fsum(numbers) if any(isinstance(n, float) for n in numbers) else sum(numbers)
