"""Turns what a caller passes into the message that a tool reads."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError, Message

Data = bytes | bytearray | memoryview | Message


class Input(NamedTuple):
    message: type[Message]
    many: bool = False
    """Whether the tool reads a sequence of messages."""
    reader: Callable[[bytes], Any] | None = None
    """A helper that parses the bytes, and raises ValueError if it cannot."""
    inside: Sequence[tuple[type[Message], str]] = ()
    """Other messages that hold the input, each with the field that does."""


def read(input_: Input, data: Data) -> Any:
    """The message, or a list of them. A ValueError names the cause of a failure."""
    if isinstance(data, input_.message):
        return data
    if isinstance(data, Message):
        raise ValueError(f"got a {data.DESCRIPTOR.full_name} message")
    if input_.reader:
        return input_.reader(bytes(data))
    try:
        return input_.message.FromString(bytes(data))
    except DecodeError as error:
        name = input_.message.DESCRIPTOR.full_name
        raise ValueError(f"the input is not a valid {name}: {error}") from error
