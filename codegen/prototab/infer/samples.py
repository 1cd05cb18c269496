"""Looks at the start of what is to be converted, without using any of it up."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from google.protobuf.message import Message

from prototab.app.catalog import files_below
from prototab.runtime.inputs import arrow_columns
from prototab.runtime.inputs.content import Content, of_bytes, open_content
from prototab.runtime.places import Url, named, place_of

STANDARD_INPUT, DATA = "-", "the input"
_SAMPLED_RECORDS, _SAMPLED_URLS = 1024, 24


class Sample(NamedTuple):
    name: str
    content: Content | Sequence[bytes]
    """Or the first records, if they come apart. Only peek at it."""

    @property
    def is_empty(self) -> bool:
        return not (self.content.peek(1) if isinstance(self.content, Content) else self.content)


class Samples:
    data: Any = None
    """What to convert in place of data that has no name."""
    first_message: Message | None = None
    """If the data is messages already."""
    are_records: bool = False
    """Whether the data is a stream, whatever it holds."""
    column: str | None = None
    """The column that holds the records, if the inputs are containers."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._taken: list[Sample] = []
        self.opened: dict[str, Any] = {}
        """The pipes that were looked at, by name. Each still gives all of its bytes."""
        self.problem: Exception | None = None
        """What kept the first file from being looked at, of those that could not be."""

    @classmethod
    def of_data(cls, data: Any) -> "Samples":
        made, first = cls([]), [data]
        if hasattr(data, "read"):
            first = [data := open_content(data)]
        elif arrow_columns.is_arrow(data) or _is_many(data):
            records = arrow_columns.values_of(data) if arrow_columns.is_arrow(data) else iter(data)
            first, made.are_records = list(islice(records, _SAMPLED_RECORDS)), True
            data = data if hasattr(data, "__len__") else chain(first, records)
        made.data = data
        made.first_message = next((each for each in first if isinstance(each, Message)), None)
        made._names = [
            named(os.fspath(each)) for each in first if isinstance(each, str | os.PathLike)
        ]
        stored = [each for each in first if isinstance(each, bytes | bytearray | memoryview)]
        if made.are_records and stored:
            made._taken.append(Sample(DATA, list(map(bytes, stored))))
        elif isinstance(data, Content) or stored:
            made._taken.append(Sample(DATA, of_bytes(bytes(data)) if stored else data))
        return made

    @property
    def message(self) -> str | None:
        return None if self.first_message is None else self.first_message.DESCRIPTOR.full_name

    def stored(self) -> list[Any] | None:
        """All the inputs, if each is a file or bytes, and so can be read again."""
        if isinstance(self.data, bytes):
            return [self.data]
        paths = list(self._paths())
        are_files = all(path != STANDARD_INPUT and os.path.isfile(path) for path in paths)
        return paths if paths and are_files and not self.are_records else None

    def _paths(self) -> Iterator[str]:
        """Of many URLs only some, evenly spread, as each look is a download."""
        urls: list[Url] = []
        for name in self._names:
            place = place_of(name)
            for path in map(str, files_below(place, quietly=True)) if place.is_dir() else [name]:
                if isinstance(path, Url):
                    urls.append(path)
                else:
                    yield path
        if len(urls) > _SAMPLED_URLS:
            urls = [url for url in urls if not url.exists() or url.stat().size != 0]
        yield from urls[:: -(-len(urls) // _SAMPLED_URLS) or 1]

    @property
    def has_paths(self) -> bool:
        return self.data is None

    @property
    def inputs(self) -> Sequence[str]:
        """Their names. Data has one that stands for it."""
        return self._names if self.has_paths else [DATA]

    @property
    def only(self) -> Any:
        """What to convert, if there is one input."""
        return self.opened.get(self._names[0], self._names[0]) if self.has_paths else self.data

    def of_name(self, name: str) -> Sample:
        """Of one of the `inputs`, or of a file inside one."""
        if not self.has_paths:
            return next(iter(self._taken), Sample(DATA, []))
        if name == STANDARD_INPUT or not (isinstance(name, Url) or os.path.isfile(name)):
            return self._of_pipe(name)
        content = open_content(place_of(name))
        assert content
        return Sample(name, content)

    def keep(self, name: str) -> None:
        """Makes what could be read only once fit to be read by several tools."""
        if name in self.opened:
            self.opened[name] = self.opened[name].whole()
        elif isinstance(self.data, Content):
            self.data = self.data.whole()

    def __iter__(self) -> Iterator[Sample]:
        """Those that cannot be read are left for the conversion to report."""
        yield from self._taken
        for path in self._paths():
            try:
                if path != STANDARD_INPUT and os.path.isfile(path):
                    with open(path, "rb") as file:
                        yield Sample(path, Content(file.read, os.path.getsize(path) or None))
                else:
                    yield self.of_name(path) if isinstance(path, Url) else self._of_pipe(path)
            except OSError as error:
                self.problem = self.problem or error

    def _of_pipe(self, name: str) -> Sample:
        if (key := str(place_of(name))) not in self.opened:
            self.opened[key] = open_content(sys.stdin.buffer if name == STANDARD_INPUT else name)
        content = open_content(self.opened[key])
        assert content
        return Sample("standard input" if name == STANDARD_INPUT else name, content)


def _is_many(data: object) -> bool:
    whole = bytes, bytearray, memoryview, str, Mapping
    return isinstance(data, Iterable) and not isinstance(data, whole)
