"""How the totals and rows of a table differ between two inputs."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..runtime.outputs.markup import cell_text
from ..runtime.table import AnyTable
from ..runtime.tables.rows import Record
from ..runtime.tables.shape import Column
from .reshaping import in_text, with_columns

_Tally = tuple[float, int]
"""The sum of some numbers, or the least or the greatest of them; and how many there were."""
_Rows = dict[Record, list[_Tally | None]]
"""By a row's key, a tally for each value."""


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


class Measure(NamedTuple):
    """What to compare in a table. A value without a `total` is summed."""

    per: Sequence[Column]
    by: Sequence[Column]
    values: Sequence[Column]


class Comparison(NamedTuple):
    """Of one column of one table, or of a part of it."""

    table: str
    part: Mapping[str, object]
    """The cells that its rows have under `per`, by column id."""
    by: Sequence[Column]
    value: Column
    total: Change
    rows: Sequence[Change]
    """Those that differ, the largest change first."""
    files: tuple[int, int]
    """How many the old input has, and the new."""
    extra: bool
    """Whether only the new input has it, beside all that the old one has. Nothing grew, then."""
    left_out: int = 0

    @property
    def name(self) -> str:
        part = ", ".join(filter(None, map(cell_text, self.part.values())))
        return f"{self.table} for {part}" if part else self.table

    @property
    def is_uneven(self) -> bool:
        """Whether its totals are sums over different numbers of files."""
        has_numbers = self.total.old is not None or self.total.new is not None
        return has_numbers and _is_summed(self.value) and self.files[0] != self.files[1]

    def fails(self, fail_above: float | None) -> bool:
        if fail_above is None:
            return False
        return self.is_uneven or (not self.extra and self.total.grew_by_more_than(fail_above))

    def first(self, limit: int | None) -> "Comparison":
        rows = self.rows[:limit]
        return self._replace(rows=rows, left_out=len(self.rows) - len(rows))


def compare_tables(
    name: str,
    old: Sequence[AnyTable],
    new: Sequence[AnyTable],
    measure: Measure,
    files: tuple[int, int],
) -> Iterator[Comparison]:
    """Each side has a table for each file that gave one."""
    before, after = _parts(old, measure), _parts(new, measure)
    shown = in_text(with_columns([*old, *new][0], measure.by)).columns
    nothing_vanished = bool(before) and before.keys() <= after.keys()
    for part in (before | after) or [()]:
        cells = dict(zip((column.id for column in measure.per), part, strict=False))
        sides = before.get(part, {}), after.get(part, {})
        for at, value in enumerate(measure.values):
            was, now = ({key: row[at] for key, row in side.items()} for side in sides)
            total = Change((), _total(value, was.values()), _total(value, now.values()), "total")
            rows = _changes(value, was, now) if measure.by else []
            # The sum of nothing is 0, but the mean or the extreme of nothing is unknown.
            unknown = part not in before or (total.old is None and not _is_summed(value))
            extra = bool(measure.per) and nothing_vanished and unknown
            yield Comparison(name, cells, shown, value, total, rows, files, extra)


def _changes(
    value: Column, old: Mapping[Record, _Tally | None], new: Mapping[Record, _Tally | None]
) -> list[Change]:
    changes = (
        Change(
            key,
            _total(value, [old.get(key)]),
            _total(value, [new.get(key)]),
            "new" if key not in old else "changed" if key in new else "vanished",
        )
        for key in {**old, **new}
    )
    return sorted((row for row in changes if row.differs), key=lambda row: -abs(row.amount))


def _parts(tables: Sequence[AnyTable], measure: Measure) -> dict[Record, _Rows]:
    """As in a spec's `sum`, nulls are passed over. So are NaN and infinities."""
    parts: dict[Record, _Rows] = {}
    keys, split = [*measure.per, *measure.by], len(measure.per)
    floats = any(column.kind in ("float", "float32") for column in keys)
    folds = [_fold(value) for value in measure.values]
    for table in tables:
        for row in in_text(with_columns(table, [*keys, *measure.values])).records():
            cells = row[: len(keys)]
            if floats:
                cells = tuple([None if cell != cell else cell for cell in cells])
            rows, key = parts.setdefault(cells[:split], {}), cells[split:]
            found = rows.get(key) or rows.setdefault(key, [None] * len(folds))
            for at, number in enumerate(row[len(keys) :]):
                if number is not None and (isinstance(number, int) or math.isfinite(number)):
                    had = found[at]
                    found[at] = (folds[at](had[0], number), had[1] + 1) if had else (number, 1)
    return parts


def _is_summed(value: Column) -> bool:
    return value.total in (None, "sum")


def _fold(value: Column) -> Callable[[float, float], float]:
    return min if value.total == "min" else max if value.total == "max" else operator.add


def _total(value: Column, tallies: Iterable[_Tally | None]) -> float | None:
    found = list(filter(None, tallies))
    numbers = [number for number, _ in found]
    if not numbers:
        return None
    if value.total in ("min", "max"):
        return min(numbers) if value.total == "min" else max(numbers)
    # `fsum` gives the same total whatever the order of the rows.
    whole = math.fsum(numbers) if any(isinstance(n, float) for n in numbers) else sum(numbers)
    return whole / sum(count for _, count in found) if value.total == "mean" else whole
