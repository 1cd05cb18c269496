"""Looks at the start of the files that `prototab convert` is given, without using any of them up."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from prototab.runtime.inputs.compression import codec_of, unpacked
from prototab.runtime.inputs.content import CHUNK, Content
from prototab.schemas.files import walk

STANDARD_INPUT = "-"
_SAMPLE_BYTES = 2**21


class Sample(NamedTuple):
    name: str
    data: bytes
    """Decompressed."""
    is_whole: bool


class Samples:
    def __init__(self, inputs: Sequence[str]) -> None:
        self.inputs = list(inputs)
        """What to convert in the end."""
        pipes = [name for name in inputs if _is_pipe(name)]
        self.has_unseen = len(pipes) > 1
        """Whether a pipe cannot be looked at. Only standard input can be put back."""
        self.problem = ""
        """What kept the first file from being looked at, of those that could not be."""
        self._pipe = STANDARD_INPUT if STANDARD_INPUT in pipes else next(iter(pipes), None)
        self._replay: _Replay | None = None

    def __iter__(self) -> Iterator[Sample]:
        """Those that cannot be read are left for the conversion to report."""
        for name in self.inputs:
            inside = (os.path.join(name, file) for file in walk(Path(name), only_readable=True))
            for path in inside if os.path.isdir(name) else [name]:
                try:
                    if sample := self._sample(path):
                        yield sample
                except (OSError, ValueError) as error:
                    cause = getattr(error, "strerror", None) or error
                    self.problem = self.problem or f"{path}: {cause}"

    @contextmanager
    def put_back(self) -> Iterator[list[str]]:
        """The inputs, with standard input giving all of the pipe that was looked at."""
        if self._replay is None:
            yield self.inputs
            return
        self._replay.rewind(keep=False)
        former, sys.stdin = sys.stdin, io.TextIOWrapper(io.BufferedReader(self._replay))
        try:
            yield [STANDARD_INPUT if name == self._pipe else name for name in self.inputs]
        finally:
            sys.stdin = former

    def _sample(self, path: str) -> Sample | None:
        if path == self._pipe:
            return _sample("standard input" if path == STANDARD_INPUT else path, self._replayed())
        if _is_pipe(path):
            return None
        with open(path, "rb") as file:
            return _sample(path, file)

    def _replayed(self) -> "_Replay":
        if self._replay is None:
            pipe = self._pipe or STANDARD_INPUT
            self._replay = _Replay(sys.stdin.buffer if pipe == STANDARD_INPUT else open(pipe, "rb"))
        self._replay.rewind(keep=True)
        return self._replay


def _is_pipe(name: str) -> bool:
    is_stored = os.path.isfile(name) or os.path.isdir(name)
    return name == STANDARD_INPUT or (os.path.exists(name) and not is_stored)


def _sample(name: str, file: Any) -> Sample:
    content = Content(file.read)
    if codec := codec_of(content.peek(CHUNK)):
        content = unpacked(content, codec)
    data = content.peek(_SAMPLE_BYTES + 1)
    if content.cut_short and not data:
        raise content.cut_short
    return Sample(name, data[:_SAMPLE_BYTES], len(data) <= _SAMPLE_BYTES)


class _Replay(io.RawIOBase):
    """A pipe that remembers what has been read from it."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._seen = io.BytesIO()
        self._keeps = True

    def rewind(self, keep: bool) -> None:
        self._seen.seek(0)
        self._keeps = keep

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (data := self._seen.read(len(buffer))):
            data = self._pipe.read(len(buffer))
            self._seen.write(data if self._keeps else b"")
        buffer[: len(data)] = data
        return len(data)
