"""Between what makes rows and what writes them. A writer asks for batches in its `Encoding`."""

import keyword
from collections import namedtuple
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from operator import itemgetter
from typing import Any, Generic, Protocol, TypeVar

from .shape import Column, TimeUnit

Record = tuple[Any, ...]
"""A value for each column, then the text of each formatted one."""
Cell = dict[str, Any]
"""As gviz has it: `v`, and perhaps `f`."""
PropertyValue = str | int | float | bool | datetime

_T = TypeVar("_T")
_Batch = TypeVar("_Batch")
_BATCH_BYTES = 2**20


class Writable(Protocol):
    """What a writer knows of a table."""

    name: str
    properties: dict[str, PropertyValue]
    hex_fields: Collection[str]
    time_unit: TimeUnit | None
    source: "Rows"

    @property
    def columns(self) -> Sequence[Column]: ...


class Unnamed:
    """The least that is `Writable`."""

    name = ""
    hex_fields: Collection[str] = ()
    time_unit: TimeUnit | None = None

    def __init__(self, source: "Rows", columns: Sequence[Column]) -> None:
        self.source, self.columns = source, columns
        self.properties: dict[str, PropertyValue] = {}


class Encoding(Generic[_Batch]):
    """How a writer wants its batches. A maker of rows that knows it by name may be quicker."""

    widened: Sequence[str] = ()
    """The ids of the columns that the rows are to have, if they lack some, which are null."""
    first_cells: Sequence[str] = ()
    """What the table has before the cells of the rows that are asked."""
    spread: Sequence[Any] = ()
    """The `Keys` of their columns that still hold pairs, where the table has one for each key."""
    chosen: Sequence[int] = ()
    """Which of the cells that these make the table has, unless it has all."""

    def __init__(
        self,
        name: str,
        table: Writable,
        of_records: Callable[[Iterable[Record]], Iterator[_Batch]],
        of_cells: Callable[[list[Cell], Iterator[None]], Iterator[_Batch]] | None = None,
        **options: Any,
    ) -> None:
        """`of_cells` takes one row of cells, and a loop that writes each row into them."""
        self.name, self.table, self.options = name, table, options
        self.of_records, self.of_cells = of_records, of_cells

    @property
    def is_reshaped(self) -> bool:
        return bool(self.first_cells or self.spread or self.chosen)

    def batches(self) -> Iterator[_Batch]:
        return self.table.source.batches(self)

    def of_inner_rows(
        self, change: Callable[[Iterable[Record]], Iterable[Record]], **told: object
    ) -> "Encoding[_Batch]":
        """For rows that `change` makes these of. Attributes tell a quicker maker what it does."""
        made = Encoding("", self.table, lambda records: self.of_records(change(records)))
        if not self.widened:  # A maker does that first, so it can be told of no change before it.
            vars(made).update(vars(self) | vars(made), name=self.name, options=self.options, **told)
        return made


class Rows:
    """A table's rows, which each pass computes or reads anew."""

    def __init__(self, records: Callable[[], Iterator[Record]], size: int | None = None) -> None:
        self._records = records
        self.size = size
        """Their number, if it is known without a pass."""

    def records(self) -> Iterator[Record]:
        return self._records()

    def batches(self, encoding: Encoding[_Batch]) -> Iterator[_Batch]:
        """None is empty."""
        return encoding.of_records(self.records())

    def computed(self) -> "Rows":
        """The same rows in memory, no longer tied to their input."""
        return held(list(self.records()))

    def named(self, columns: Sequence[Column]) -> list[Record]:
        """As named tuples. The rows have been computed."""
        names = (column.id + "_" * keyword.iskeyword(column.id) for column in columns)
        make: Any = namedtuple
        return list(map(make("Row", names, rename=True)._make, values(columns, self.records())))


class DecidingRows(Rows):
    """Those whose columns take some work to find, which waits until they are needed."""

    def columns(self) -> Sequence[Column]:
        raise NotImplementedError

    def guessed(self) -> "DecidingRows | None":
        """With the columns that the first rows need. If later ones need others, `batches` raises
        WrongGuess.
        """
        return None

    def confirmed(self) -> "DecidingRows":
        """Of a guess that all the rows have borne out."""
        return self


class WrongGuess(Exception):
    pass


def surveying(
    table: Writable,
    of_records: Callable[[Iterable[Record]], Iterator[int]],
    ids: Sequence[str] = (),
    add: Callable[[Any], None] = lambda _: None,
    most: int = 2**62,
    is_thorough: bool = False,
) -> Encoding[int]:
    """Each batch is a number of rows. A quicker maker tells `add` what they have in the spread
    columns with those `ids`, for `most` rows at a time. If it `is_thorough`, the other cells are
    computed too, so that their faults show.
    """
    return Encoding(
        "survey", table, of_records, None, ids=ids, add=add, most=most, is_thorough=is_thorough
    )


def held(records: Sequence[Record]) -> Rows:
    return Rows(records.__iter__, len(records))


def values(columns: Sequence[Column], records: Iterable[Record]) -> Iterable[Record]:
    """The records without their formatted texts."""
    has_texts = any(column.formatted for column in columns)
    return map(itemgetter(slice(len(columns))), records) if has_texts else records


def unique_name(name: str, taken: dict[str, int]) -> str:
    """`name`, numbered if data has repeated it. Adds the result to `taken`."""
    unique = name
    while unique in taken:
        taken[name] += 1
        unique = f"{name} ({taken[name]})"
    taken[unique] = 1
    return unique


def chunks(items: Iterable[_T], size: int = 256) -> Iterator[list[_T]]:
    """Lists small enough to stay in the processor's cache."""
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def transposed(rows: Iterable[Record], width: int) -> list[list[Any]]:
    # Slicing one flat list is quicker than `zip`.
    cells: list[Any] = []
    for row in rows:
        cells += row
    return [cells[at::width] for at in range(width)]


def in_batches(
    rows: Iterable[_T], encode: Callable[[list[_T]], _Batch], size: Callable[[Any], int], most: int
) -> Iterator[_Batch]:
    """Encodes `most` rows at a time, or fewer while they are large, so that memory is bounded."""
    iterator, count = iter(rows), 4
    while chunk := list(islice(iterator, count)):
        batch = encode(chunk)
        count = next_count(count, size(batch), most)
        yield batch


def next_count(count: int, size: int, most: int) -> int:
    """How many rows to take next, after `count` of them gave `size` bytes."""
    return max(1, min(most, 4 * count, count * _BATCH_BYTES // (size or 1)))
