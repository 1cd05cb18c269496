"""Sorts a table's rows into the folders of a Hive-style data set, by way of the disk."""

import re
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any
from urllib.parse import quote

from ..runtime.extras import require
from ..runtime.outputs.arrow import in_groups
from ..runtime.spool import Spool
from .atomic import Steps
from .console import CommandError

Key = tuple[str | None, ...]
"""The text of a row's value in each column that makes folders."""

NULL = "__HIVE_DEFAULT_PARTITION__"
ONLY_NULL = "it is null in every row, so that pyarrow could tell no type"
_PILES = 256
MOST_PARTITIONS = _PILES**2
_LONGEST_NAME = 255
# DuckDB takes a column's name as it stands, and pyarrow passes over what starts like a hidden file.
_FIT_FOR_A_FOLDER = r'(?![._])[^\x00-\x1f/\\:*?"<>|=%]+'


class Partitions:
    """Rows are dealt onto piles by the number of their key, and a pile of several keys once more.

    So memory holds one group of rows, and one file is open, however many partitions there are.
    """

    def __init__(self, schema: Any, by: Sequence[str]) -> None:
        self.by = list(by)
        self.unfit: dict[str, str] = {}
        """The columns that were taken from `by`, as a reader would not get them back, and why."""
        self._schema = schema
        self._numbers: dict[Key, int] = {}
        self._piles = _Piles(schema)
        for id_ in by:
            if not re.fullmatch(_FIT_FOR_A_FOLDER, id_):
                self._give_up(id_, "readers would not find its name in a folder's")
        if len(self.by) == len(schema):
            self._give_up(self.by[-1], "no other column is left for the files")

    def adding(self, groups: Iterable[Any]) -> Steps:
        for group in groups:
            (batch,) = group.combine_chunks().to_batches()
            keys, codes = _keys_of(batch, self.by)
            if unfit := next(self._unfit_values(keys), None):
                yield from self.without(*unfit)
                yield from self.adding([group])
                continue
            numbers = [self._numbers.setdefault(key, len(self._numbers)) for key in keys]
            if len(self._numbers) > MOST_PARTITIONS:
                raise too_many(self.by)
            self._piles.deal(batch, codes, [number % _PILES for number in numbers])
            yield

    def without(self, id_: str, why: str) -> Steps:
        """Sorts the rows so far again, by the other columns."""
        self._give_up(id_, why)
        piles, self._piles, self._numbers = self._piles, _Piles(self._schema), {}
        yield from self.adding(in_groups(self._schema, chain.from_iterable(piles.values())))

    def only_null(self) -> list[str]:
        valued = valued_columns(self.by, self._numbers)
        return [id_ for id_ in self.by if id_ not in valued and self._numbers]

    def __iter__(self) -> Generator[tuple[Key, Iterator[Any]], None, None]:
        """Each key, and its groups of rows."""
        keys = list(self._numbers)
        for first, batches in enumerate(self._piles.values()):
            piles: Iterable[Iterator[Any]] = [batches]
            if first + _PILES < len(keys):
                piles = self._dealt_again(batches).values()
            for key, own in zip(keys[first::_PILES], piles, strict=True):
                yield key, in_groups(self._schema, own)

    def _dealt_again(self, batches: Iterator[Any]) -> "_Piles":
        piles = _Piles(self._schema)
        for group in in_groups(self._schema, batches):
            (batch,) = group.combine_chunks().to_batches()
            keys, codes = _keys_of(batch, self.by)
            piles.deal(batch, codes, [self._numbers[key] // _PILES for key in keys])
        return piles

    def _give_up(self, id_: str, why: str) -> None:
        self.by.remove(id_)
        self.unfit[id_] = why

    def _unfit_values(self, keys: Iterable[Key]) -> Iterator[tuple[str, str]]:
        for key in keys:
            for id_, text in () if key in self._numbers else zip(self.by, key, strict=True):
                if text == NULL:
                    yield id_, f"it has the text {NULL}, which pyarrow would read as null"
                elif text and len(f"{id_}={_escaped(text, True)}".encode()) > _LONGEST_NAME:
                    yield id_, f"the value {text[:20]!r}... is too long for a folder's name"


class _Piles:
    def __init__(self, schema: Any) -> None:
        self._schema = schema
        self._spool: Spool[bytes] = Spool()
        self._pieces: defaultdict[int, list[int]] = defaultdict(list)

    def deal(self, batch: Any, codes: Any, pile_of_code: list[int]) -> None:
        """Rows keep their order."""
        compute = require("pyarrow.compute", "arrow")
        piles = require("pyarrow", "arrow").array(pile_of_code, "int16").take(codes)
        order, start = compute.sort_indices(piles), 0
        batch = batch.take(order)
        for run in piles.take(order).value_counts().to_pylist():
            self._pieces[run["values"]].append(len(self._spool))
            self._spool.add(batch.slice(start, run["counts"]).serialize().to_pybytes())
            start += run["counts"]

    def values(self) -> Iterator[Iterator[Any]]:
        """The batches of each pile."""
        read = require("pyarrow.ipc", "arrow").read_record_batch
        for pile in sorted(self._pieces):
            yield (read(self._spool[at], self._schema) for at in self._pieces[pile])


def _keys_of(batch: Any, by: Sequence[str]) -> tuple[list[Key], Any]:
    """The keys that differ, and for each row the position of its own among them."""
    compute = require("pyarrow.compute", "arrow")
    codes = require("pyarrow", "arrow").repeat(0, len(batch))
    texts = [batch.column(id_).cast("string") for id_ in by]
    for column in texts:
        own = column.dictionary_encode("encode")
        both = compute.add(compute.multiply(codes, len(own.dictionary)), own.indices)
        codes = both.dictionary_encode().indices.cast("int64")
    firsts = compute.index_in(codes.unique(), codes)
    return list(zip(*(each.take(firsts).to_pylist() for each in texts), strict=True)) or [()], codes


def valued_columns(by: Sequence[str], keys: Iterable[Key]) -> set[str]:
    return {id_ for key in keys for id_, text in zip(by, key, strict=True) if text is not None}


def too_many(by: Sequence[str]) -> CommandError:
    return CommandError(
        f"--partition-by: {', '.join(by)} would make more than the limit of"
        f" {MOST_PARTITIONS:,} folders; choose a column with fewer values"
    )


def folders_of(by: Sequence[str], keys: Iterable[Key]) -> dict[Key, list[str]]:
    """Some file systems ignore letter case, so values that differ only in that escape their capitals."""
    folders: dict[Key, list[str]] = {key: [] for key in keys}
    for at, id_ in enumerate(by):
        texts = {key[at] for key in folders}
        alike = Counter((NULL if text is None else text).lower() for text in texts)
        for key, names in folders.items():
            text = key[at]
            value = NULL if text is None else _escaped(text, alike[text.lower()] > 1)
            names.append(f"{id_}={value}")
    return folders


def _escaped(text: str, capitals_too: bool) -> str:
    """Windows drops a dot at the end, and other spellings of null must not be taken for it."""
    more = r"\.\Z|\A(?i:n(?=ull\Z)|_(?=_hive_))" + "|[A-Z]" * capitals_too
    return re.sub(
        f"(%..)|{more}", lambda found: found[1] or f"%{ord(found[0]):02X}", quote(text, safe="")
    )
