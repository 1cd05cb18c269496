"""The rows of a table whose spread columns have become a column for each key."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from ...engine import engine
from ..loops import Loops
from ..rows import DecidingRows, Encoding, Record, Rows, Unnamed, WrongGuess, surveying
from ..shape import Column
from .keys import Key, Keys, Spreader, Survey, TooManyKeys

_Batch = TypeVar("_Batch")
_ROWS_AT_ONCE, _ROWS_TO_GUESS_BY = 2**16, 2**12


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
        self._positions = [at for at, column in enumerate(columns) if column.spread]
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
        return self._spread(self.paired.records())

    def batches(self, encoding: Encoding[_Batch]) -> Iterator[_Batch]:
        if encoding.name == "survey" and not encoding.options["ids"]:
            return self.paired.batches(encoding)
        spread = [*self._keys().values()]
        return self.paired.batches(encoding.of_inner_rows(self._spread, spread=spread))

    def guessed(self) -> "SpreadRows | None":
        if self._found is not None or not engine():
            return None
        surveys = {at: Survey() for at in self._positions}
        with suppress(TooManyKeys):
            next(self._surveying(surveys, _ROWS_TO_GUESS_BY), None)
            found = {at: Keys(self.paired_columns[at], survey) for at, survey in surveys.items()}
            if not any(keys.others for keys in found.values()):
                return _Guess(self.paired, self.paired_columns, self._hex_fields, found)
        return None

    def alike(self, paired: Rows) -> "SpreadRows":
        """Some of its rows, with the keys and types of them all."""
        return SpreadRows(paired, self.paired_columns, self._hex_fields, self._keys())

    def computed(self) -> "SpreadRows":
        paired = self.paired.computed()
        return SpreadRows(paired, self.paired_columns, self._hex_fields, self._found)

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

    def surveyed(self, chosen: Mapping[int, Collection[Key] | None]) -> dict[int, Survey]:
        """Of the spread columns at these positions, with the keys to count if not all."""
        surveys = {at: Survey(keys) for at, keys in chosen.items()}
        try:
            self.size = sum(self._surveying(surveys, _ROWS_AT_ONCE))
        except TooManyKeys:  # Which are forgotten depends on the order of the rows.
            surveys = {at: Survey(keys) for at, keys in chosen.items()}
            self.size = sum(_adding(surveys, _ROWS_AT_ONCE, self.paired.records()))
        return surveys

    def _spread(self, records: Iterable[Record]) -> Iterator[Record]:
        spreaders = [(at, self._spreader(at).cells) for at in reversed(self._keys())]
        for record in records:
            cells = list(record)
            for at, cells_of in spreaders:
                cells[at : at + 1] = cells_of(record[at])
            yield tuple(cells)

    def _spreader(self, at: int) -> Spreader:
        return Spreader(self._keys()[at], self._hex_fields)

    def _keys(self) -> dict[int, Keys]:
        """By the position of each spread column."""
        if self._found is None:
            found = self.surveyed(dict.fromkeys(self._positions))
            again = {at: {*s.commonest()} for at, s in found.items() if not s.is_complete}
            found |= self.surveyed(again) if again else {}
            self._found = {at: Keys(self.paired_columns[at], s) for at, s in found.items()}
        return self._found

    def _surveying(self, surveys: Mapping[int, Survey], most: int) -> Iterator[int]:
        def add(tallies: Sequence[Any]) -> None:
            for (at, survey), own in zip(surveys.items(), tallies, strict=True):
                survey.add_tallies(own, self.paired_columns[at])

        table = Unnamed(self.paired, self.paired_columns)
        ids = [self.paired_columns[at].id for at in surveys]
        return surveying(table, partial(_adding, surveys, most), ids, add, most).batches()


class _Guess(SpreadRows):
    """The engine declines what does not fit the keys. Python would not notice."""

    def _spread(self, records: Iterable[Record]) -> Iterator[Record]:
        raise WrongGuess

    def confirmed(self) -> SpreadRows:
        return self.alike(self.paired)


def _adding(surveys: Mapping[int, Survey], most: int, records: Iterable[Record]) -> Iterator[int]:
    count = 0
    for record in records:
        for at, survey in surveys.items():
            survey.add(record[at])
        if (count := count + 1) == most:
            yield count
            count = 0
    yield count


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
