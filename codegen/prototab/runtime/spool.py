"""Keeps on disk what must be gone through later, and may be too much for memory."""

import io
import pickle
from collections.abc import Iterator
from typing import IO, Any

from google.protobuf import descriptor_pool, symbol_database
from google.protobuf.message import Message


def pickled(value: object) -> bytes:
    file = io.BytesIO()
    _Pickler(file, pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()


def unpickled(file: IO[bytes]) -> Iterator[Any]:
    """The values in a file that this run has written."""
    while True:
        try:
            yield pickle.load(file)
        except EOFError:
            return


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
