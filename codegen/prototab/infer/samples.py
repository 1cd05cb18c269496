"""Looks at the start of what is to be converted, without using any of it up."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf.message import Message

from prototab.app.catalog import files_below
from prototab.runtime.inputs import items
from prototab.runtime.inputs.compression import codec_of, unpacked
from prototab.runtime.inputs.content import CHUNK, Content, of_bytes, open_content

STANDARD_INPUT = "-"
_SAMPLE_BYTES = 2**21
_SAMPLED_RECORDS = 64


class Sample(NamedTuple):
    name: str
    data: bytes
    """Decompressed."""
    is_whole: bool


class Samples:
    data: Any = None
    """What to convert in place of data that has no name."""
    first_message: Message | None = None
    """If the data is messages already."""
    are_records: bool = False
    """Whether the data is a stream, whatever it holds."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._taken: list[Sample] = []
        self.opened: dict[str, Content] = {}
        """The pipes that were looked at, by name. Each still gives all of its bytes."""
        self.problem: Exception | None = None
        """What kept the first file from being looked at, of those that could not be."""

    @classmethod
    def of_data(cls, data: Any) -> "Samples":
        made, first = cls([]), [data]
        if hasattr(data, "read"):
            first = [data := open_content(data)]
        elif items.is_arrow(data) or _is_many(data):
            records = items.arrow_values(data) if items.is_arrow(data) else iter(data)
            first, made.are_records = list(islice(records, _SAMPLED_RECORDS)), True
            data = data if hasattr(data, "__len__") else chain(first, records)
        made.data = data
        made.first_message = next((each for each in first if isinstance(each, Message)), None)
        made._names = [os.fspath(each) for each in first if isinstance(each, str | os.PathLike)]
        stored = [each for each in first if isinstance(each, bytes | bytearray | memoryview)]
        if isinstance(data, Content) or stored:
            # The longest record says most.
            content = of_bytes(bytes(max(stored, key=len))) if stored else data
            made._taken.append(_sample("the input", content))
        return made

    @property
    def message(self) -> str | None:
        return None if self.first_message is None else self.first_message.DESCRIPTOR.full_name

    def __iter__(self) -> Iterator[Sample]:
        """Those that cannot be read are left for the conversion to report."""
        yield from self._taken
        for name in self._names:
            inside = map(str, files_below(Path(name), quietly=True))
            for path in inside if os.path.isdir(name) else [name]:
                try:
                    yield self._of_name(path)
                except OSError as error:
                    self.problem = self.problem or error
                except ValueError as error:
                    self.problem = self.problem or ValueError(f"{path}: {error}")

    def _of_name(self, name: str) -> Sample:
        if name != STANDARD_INPUT and os.path.isfile(name):
            with open(name, "rb") as file:
                return _sample(name, Content(file.read))
        if (key := str(Path(name))) not in self.opened:
            content = open_content(sys.stdin.buffer if name == STANDARD_INPUT else name)
            assert content
            self.opened[key] = content
        return _sample("standard input" if name == STANDARD_INPUT else name, self.opened[key])


def _is_many(data: object) -> bool:
    whole = bytes, bytearray, memoryview, str, Mapping
    return isinstance(data, Iterable) and not isinstance(data, whole)


def _sample(name: str, content: Content) -> Sample:
    data = content.peek(_SAMPLE_BYTES + 1)
    is_whole = len(data) <= _SAMPLE_BYTES
    if codec := codec_of(data[:CHUNK]):
        data = (content := unpacked(of_bytes(data), codec)).peek(_SAMPLE_BYTES + 1)
        if content.cut_short and not data:
            raise content.cut_short
    return Sample(name, data[:_SAMPLE_BYTES], is_whole and len(data) <= _SAMPLE_BYTES)
