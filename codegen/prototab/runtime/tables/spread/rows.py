"""The rows of a table whose spread columns have become a column for each key."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ..loops import Loops
from ..rows import DecidingRows, Record, Rows
from ..shape import Column
from .keys import Keys, Spreader, Survey


class SpreadRows(DecidingRows):
    """A first pass over all the rows finds the keys and their types, once they are asked for."""

    def __init__(
        self,
        paired: Rows,
        columns: Sequence[Column],
        hex_fields: Collection[str],
        found: dict[int, Keys] | None = None,
    ) -> None:
        """`paired` are the rows with these columns, of which the spread ones hold pairs."""
        self.paired, self.paired_columns, self.size = paired, columns, paired.size
        self._hex_fields = hex_fields
        self._found = found

    def columns(self) -> list[Column]:
        found = self._keys()
        own = [column.id for column in self.paired_columns if not column.spread]
        ids = iter(_distinct([id_ for keys in found.values() for id_ in keys.wishes()], own))
        made: list[Column] = []
        for at, column in enumerate(self.paired_columns):
            keys = found.get(at)
            made += keys.columns([next(ids) for _ in keys.wishes()]) if keys else [column]
        return made

    def records(self) -> Iterator[Record]:
        spreaders = [(at, self._spreader(at).cells) for at in reversed(self._keys())]
        for record in self.paired.records():
            cells = list(record)
            for at, cells_of in spreaders:
                cells[at : at + 1] = cells_of(record[at])
            yield tuple(cells)

    def alike(self, paired: Rows) -> "SpreadRows":
        """Some of its rows, with the keys and types of them all."""
        made = SpreadRows(paired, self.paired_columns, self._hex_fields)
        made._found = self._keys()
        return made

    def computed(self) -> "SpreadRows":
        made = SpreadRows(self.paired.computed(), self.paired_columns, self._hex_fields)
        made._found = self._found
        return made

    def named(self, columns: Sequence[Column]) -> list[Record]:
        """A spread column is one attribute: a dict by key."""
        paired = self.paired
        members = paired.shape.columns if isinstance(paired, Loops) else self.paired_columns
        ids = [column.id for column in members]
        spreaders = [
            (ids.index(keys.column.id), self._spreader(at)) for at, keys in self._keys().items()
        ]

        def with_dicts(row: Any) -> Any:
            cells = list(row)
            for at, spreader in spreaders:
                cells[at] = spreader.by_key(row[at])
            return row._make(cells)

        return list(map(with_dicts, paired.named(self.paired_columns)))

    def _spreader(self, at: int) -> Spreader:
        return Spreader(self._keys()[at], self._hex_fields)

    def _keys(self) -> dict[int, Keys]:
        """By the position of each spread column."""
        if self._found is None:
            columns = self.paired_columns
            found = self.surveyed({at: Survey() for at, c in enumerate(columns) if c.spread})
            again = {at: Survey({*s.commonest()}) for at, s in found.items() if not s.is_complete}
            found |= self.surveyed(again) if again else {}
            self._found = {at: Keys(columns[at], survey) for at, survey in found.items()}
        return self._found

    def surveyed(self, surveys: dict[int, Survey]) -> dict[int, Survey]:
        size = 0
        for record in self.paired.records():
            size += 1
            for at, survey in surveys.items():
                survey.add(record[at])
        self.size = size
        return surveys


def _distinct(wishes: Sequence[str], taken: Collection[str]) -> Iterator[str]:
    """Ids that SQL can tell apart. A later one is numbered, until it is no other key's either."""
    used, wanted = set(map(str.lower, taken)), set(map(str.lower, wishes))
    numbers: dict[str, int] = {}
    for wish in wishes:
        id_, folded = wish, wish.lower()
        while id_.lower() in used or (id_ != wish and id_.lower() in wanted):
            numbers[folded] = numbers.get(folded, 1) + 1
            id_ = f"{wish}_{numbers[folded]}"
        used.add(id_.lower())
        yield id_
