"""Finds the keys of a spread column, and gives each its place in a row."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from ..rows import unique_name
from ..shape import CellType, Column, MapOf
from .seen import Seen, Settled, merged, seen_by_engine
from .unwrapping import declared_kinds, unwrapped

MOST_KEYS = 2000
"""That get a column. The rarer ones stay together in one map."""
_MOST_COUNTED = 20 * MOST_KEYS

Pairs = Sequence[tuple[str, Any]] | None
"""The cell of a spread column, as a table's loop gives it."""
Key = tuple[str, int]
"""Its text, and how many times the row has had it before."""


def _keyed(pairs: Pairs) -> Iterator[tuple[Key, Any]]:
    before: dict[str, int] = {}
    for text, value in pairs or ():
        times = before[text] = before.get(text, -1) + 1
        yield (text, times), unwrapped(value)


class TooManyKeys(Exception):
    """To count them all."""


class Survey:
    """What one pass over the rows tells of a spread column, in bounded memory."""

    def __init__(self, chosen: Collection[Key] | None = None) -> None:
        """With `chosen`, all other keys count as one."""
        self.seen: defaultdict[Key | None, Seen] = defaultdict(Seen)
        self.is_complete = True
        """False once rare keys were forgotten: one that came back has values that were not seen."""
        self._counts: Counter[Key] = Counter()
        self._chosen = chosen
        self._last: Pairs = None
        self._last_keys: list[Key] = []

    def add(self, pairs: Pairs) -> None:
        # The rows below one parent have its pairs again and again.
        if pairs is not self._last:
            self._last, self._last_keys = pairs, []
            for key, value in _keyed(pairs):
                is_counted = self._chosen is None or key in self._chosen
                self.seen[key if is_counted else None].add(value)
                if is_counted:
                    self._last_keys.append(key)
        self._counts.update(self._last_keys)
        if len(self._counts) > _MOST_COUNTED:
            self._forget_the_rare()

    def add_tallies(self, tallies: Iterable[tuple[str, int, int, Any]], column: Column) -> None:
        """As the engine has counted some rows: each key, its number of rows, and what it has seen."""
        for text, times, count, described in tallies:
            is_counted = self._chosen is None or (text, times) in self._chosen
            key = (text, times) if is_counted else None
            self.seen[key] = merged([self.seen[key], seen_by_engine(described, column.cell_type)])
            if key:
                self._counts[key] += count
        if len(self._counts) > _MOST_COUNTED:
            raise TooManyKeys

    def merge(self, other: "Survey") -> None:
        """Adds what a pass over other rows has found."""
        for key, seen in other.seen.items():
            self.seen[key] = merged([self.seen[key], seen])
        self._counts.update(other._counts)
        self.is_complete &= other.is_complete
        if len(self._counts) > _MOST_COUNTED:
            self._forget_the_rare()

    def commonest(self) -> list[Key]:
        return sorted(self._by_rank()[:MOST_KEYS])

    def _by_rank(self) -> list[Key]:
        return sorted(self._counts, key=lambda key: (-self._counts[key], key))

    def _forget_the_rare(self) -> None:
        """As Misra and Gries count: all lose alike, so a key that comes late can catch up."""
        kept = self._by_rank()[: _MOST_COUNTED // 2]
        self._counts = Counter({key: self._counts[key] - self._counts[kept[-1]] for key in kept})
        self.seen = defaultdict(Seen, {key: self.seen[key] for key in self._counts})
        self._last, self._last_keys, self.is_complete = None, [], False


class Keys:
    """The keys of a spread column that get columns, in order, and then perhaps all the others."""

    def __init__(self, column: Column, survey: Survey) -> None:
        self.column, self.keys = column, survey.commonest()
        self.seen = [survey.seen[key] for key in self.keys]
        chosen = set(self.keys)
        others = [seen for key, seen in survey.seen.items() if key not in chosen]
        self.others = merged(others) if others else None

    def wishes(self) -> list[str]:
        """The ids of its columns, where no other column has them."""
        before, after = self.column.spread or ("", "")
        ids = [before + text + after or self.column.id for text, _ in self.keys]
        return ids + [self.column.id] * bool(self.others)

    def columns(self, ids: Iterable[str]) -> Iterator[Column]:
        types: list[CellType] = [each.type for each in self.settled()]
        if self.others:
            types[-1] = MapOf("str", types[-1])
        for id_, type_ in zip(ids, types, strict=True):
            if isinstance(type_, str):
                yield Column(id_, id_, type_, nullable=True)
            else:
                yield Column(id_, id_, "nested", nullable=True, nested=type_)

    def settled(self, hex_fields: Collection[str] = ()) -> list[Settled]:
        declared = declared_kinds(self.column.cell_type)
        every = filter(None, [*self.seen, self.others])
        return [seen.settled(declared, hex_fields) for seen in every]

    def steps(self) -> list[Sequence[str]]:
        return [each.steps for each in self.settled()]


class Spreader:
    """Makes the cells of a spread column's keys, during one pass."""

    def __init__(self, keys: Keys, hex_fields: Collection[str]) -> None:
        self._places = {key: at for at, key in enumerate(keys.keys)}
        self._converts = [each.convert for each in keys.settled(hex_fields)]
        self._last: Pairs = None
        self._cells: list[Any] = [None] * len(self._converts)

    def cells(self, pairs: Pairs) -> list[Any]:
        if pairs is not self._last:
            cells: list[Any] = [None] * len(self._converts)
            others = []
            for key, at, value in self._placed(pairs):
                if at < len(self._places):
                    cells[at] = value
                else:
                    others.append((key, value))
            if others:
                cells[-1] = _by_text(others)
            self._last, self._cells = pairs, cells
        return self._cells

    def by_key(self, pairs: Pairs) -> dict[str, Any]:
        return _by_text([(key, value) for key, _, value in self._placed(pairs)])

    def _placed(self, pairs: Pairs) -> Iterator[tuple[Key, int, Any]]:
        for key, value in _keyed(pairs):
            at = self._places.get(key, len(self._places))
            if at == len(self._converts):
                raise ValueError("the input changed while it was read")
            convert = self._converts[at]
            yield key, at, value if convert is None or value is None else convert(value)


def _by_text(values: list[tuple[Key, Any]]) -> dict[str, Any]:
    """In the order of the keys. One that comes again is numbered."""
    taken = {text: 1 for (text, _), _ in values}
    values.sort(key=lambda pair: pair[0])
    return {unique_name(text, taken) if times else text: value for (text, times), value in values}
