"""The tables of a large schema that an input gives no rows. Compiling them is most of a first run."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError, Message

from prototab.app.reshaping import concatenate
from prototab.infer.contents import filled_tables
from prototab.infer.samples import Samples
from prototab.infer.tables import Table as InferredTable
from prototab.runtime.descriptors import class_of
from prototab.runtime.inputs import Feed, Input, read
from prototab.runtime.table import AnyTable, table_of
from prototab.runtime.tables.rows import DecidingRows, held
from prototab.runtime.tables.shape import Column, Shape

_FEW_TABLES = 40
_LARGEST_MESSAGE = 2**26
"""It is parsed whole here, and perhaps only in batches later."""


class Lookahead(NamedTuple):
    """Lets the input be read once more, beforehand, to see which tables it fills."""

    feed: Feed
    """How it will be read."""
    query: str = ""
    """The tables that this may name are needed, whatever they hold."""


class Vacancy(NamedTuple):
    compiled: Sequence[str] = ()
    """The tables that are needed; none stands for all."""
    vacant: Sequence[str] = ()
    """The others, which would be there with no rows."""
    order: Sequence[str] = ()
    shapes: Callable[[], Sequence[Shape]] = tuple
    """Compiles all the tables, for when the columns of a vacant one are needed."""


def vacancy_of(
    tables: Sequence[InferredTable], is_stream: bool, samples: Samples, ahead: Lookahead
) -> Vacancy:
    if len(tables) <= _FEW_TABLES or (inputs := samples.stored()) is None:
        return Vacancy()
    try:
        if not is_stream and max(map(_size, inputs)) > _LARGEST_MESSAGE:
            return Vacancy()
        filled = filled_tables(tables, _messages(tables[0].message, is_stream, inputs, ahead.feed))
    except (ValueError, OSError, DecodeError):
        return Vacancy()  # The conversion reports it.
    # The first table may have no columns, and a tool needs one that has.
    filled |= {*tables[:2], *(each for each in tables if each.name.lower() in ahead.query.lower())}
    # Only the compiled `when` can tell whether those that depend on a list with rows are there.
    compiled = [each for each in tables if each in filled or each.kept_for in filled]
    vacant = [each for each in tables if each not in filled and not each.kept_for]
    return Vacancy(_names(compiled), _names(vacant), _names(tables))


def _size(data: bytes | str) -> int:
    return len(data) if isinstance(data, bytes) else os.path.getsize(data)


def _names(tables: Sequence[InferredTable]) -> list[str]:
    return [table.name for table in tables]


def _messages(
    message: Descriptor, is_stream: bool, inputs: Sequence[Any], feed: Feed
) -> Iterator[Message]:
    input_ = Input(class_of(message), many=is_stream)
    for data in inputs:
        found = read(input_, feed._replace(data=data, warn=lambda _: None))
        yield from found if is_stream else [found]


def with_vacant(
    tables: Mapping[str, AnyTable], vacancy: Vacancy, joined: bool
) -> Mapping[str, AnyTable]:
    """`joined` says that they are of several files."""
    found = dict(tables)
    for name in vacancy.vacant:
        rows = _NoRows(name, vacancy, joined)
        found[name] = table_of(name, (), ()).replace(source=rows, columns=None)
    return {name: found[name] for name in [*vacancy.order, *found] if name in found}


class _NoRows(DecidingRows):
    def __init__(self, name: str, vacancy: Vacancy, joined: bool) -> None:
        super().__init__(().__iter__, 0)
        self._name, self._shapes, self._joined = name, vacancy.shapes, joined

    def columns(self) -> Sequence[Column]:
        columns = [c for shape in self._shapes() if shape.name == self._name for c in shape.columns]
        table = table_of(self._name, columns, ())
        return (concatenate([("", table)])[0] if self._joined else table.spread()).columns

    def computed(self) -> "_NoRows":
        return self

    def __reduce__(self) -> tuple[object, ...]:
        return held, ((),)
