"""Keeps on disk what must be gone through later, and may be too much for memory."""

import io
import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any, Generic, TypeVar

from google.protobuf import descriptor_pool, symbol_database
from google.protobuf.message import Message

_T = TypeVar("_T")
_IN_MEMORY = 2**23
_LOCK = threading.Lock()


class Spool(Generic[_T]):
    """A list that only grows. With a `path` it holds no file open, and can be pickled."""

    def __init__(self, path: str | None = None) -> None:
        self._path, self._ends = path, [0]
        if path is None:
            self._file: IO[bytes] = tempfile.SpooledTemporaryFile(_IN_MEMORY)
            weakref.finalize(self, self._file.close)

    def add(self, value: _T) -> _T:
        data = pickled(value)
        with _LOCK, self._opened() as file:
            file.seek(self._ends[-1])
            self._ends.append(self._ends[-1] + file.write(data))
        return value

    @property
    def size(self) -> int:
        """In bytes."""
        return self._ends[-1]

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, at: int) -> _T:
        with _LOCK, self._opened() as file:
            file.seek(self._ends[at])
            data = file.read(self._ends[at + 1] - self._ends[at])
        value: _T = pickle.loads(data)
        return value

    def __iter__(self) -> Iterator[_T]:
        return map(self.__getitem__, range(len(self)))

    def _opened(self) -> AbstractContextManager[IO[bytes]]:
        return open(self._path, "a+b") if self._path else nullcontext(self._file)


def pickled(value: object) -> bytes:
    file = io.BytesIO()
    _Pickler(file, pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # pickle cannot find the classes that protoc's modules nest in others.
        if isinstance(value, type) and issubclass(value, Message):
            descriptor: Any = value.DESCRIPTOR
            if descriptor.file.pool is descriptor_pool.Default():
                return _message_class, (descriptor.full_name,)
        return NotImplemented


def _message_class(full_name: str) -> Any:
    return symbol_database.Default().GetSymbol(full_name)
