"""What a tool reads, and what its caller asks for."""

import copy
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from google.protobuf.message import Message

from ..descriptors import is_repeated
from ..errors import warn_caller
from .forms import Form
from .framings import FRAMINGS, Framing
from .unparsed import Checker

_VALUES_NAMED = 5


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | str: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


_Content = bytes | bytearray | memoryview | str | os.PathLike[str] | Readable
Data = _Content | Message | Iterable[_Content | Message] | ArrowStream
"""Bytes, a path, an open file or a message; many of them; or an Arrow column of records."""


class Input(NamedTuple):
    message: type[Message]
    many: bool = False
    """Whether the tool reads a sequence of messages."""
    reader: Callable[[bytes], Any] | None = None
    """A helper that parses the bytes, and raises ValueError if it cannot."""
    inside: Sequence[tuple[type[Message], str]] = ()
    """Other messages that hold the input, each with the field that does."""
    batched: Sequence[Sequence[str]] = ()
    """The paths of the repeated fields that the tool only loops over."""
    framing: Framing | None = None
    hex_fields: Collection[str] = ()
    """The names or full names of the bytes fields that are hex in JSON input and in text output."""

    @property
    def forms(self) -> list[Form]:
        """What one record may be. A container of many stands for the whole input instead."""
        return [Form(self.message), *(Form(*pair) for pair in self.inside if not self.many)]

    @property
    def containers(self) -> list[Form]:
        return [Form(*pair) for pair in self.inside if self.many]


class Feed(NamedTuple):
    """Data, and how to read it."""

    data: Data
    framing: str | None = None
    skip_bad: bool = False
    hex_fields: Collection[str] = ()
    """Beyond those of the tool."""
    warn: Callable[[str], None] | None = None
    """Takes the warnings, in place of `warnings.warn`."""
    progress: Callable[[int, int | None], None] | None = None
    """Is told how many bytes of the file have been read, and its size if that is known."""
    check_first: bool = False
    """Whether a long stream is read to its end before the first row, to find any damage."""


class Request:
    """One reading of an input. It gives each warning once, however many passes it takes."""

    def __init__(
        self, input_: Input, feed: Feed, copies: bool = False, checker: Checker | None = None
    ) -> None:
        if feed.framing is not None and feed.framing.lower() not in FRAMINGS:
            raise ValueError(f"no framing {feed.framing!r}; there are: {', '.join(FRAMINGS)}")
        if feed.framing and input_.reader:
            raise ValueError(f"it reads its input with {input_.reader.__name__}, and no framing")
        self.input, self.feed = input_, feed
        self.framing = feed.framing.lower() if feed.framing else input_.framing
        self.hex_fields = frozenset((*input_.hex_fields, *feed.hex_fields))
        self.checker = checker
        self.copies = copies
        """Whether to copy the caller's messages, which may change before they are read."""
        self._said: set[str] = set()
        self._unknown_values: dict[str, set[object]] = {}

    def for_one_message(self) -> "Request":
        made = copy.copy(self)
        made.input = self.input._replace(
            many=False, inside=() if self.input.many else self.input.inside
        )
        made.framing = None
        return made

    def warn(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            if self.feed.warn:
                self.feed.warn(text)
            else:
                warn_caller(text)

    def warn_of_enum_value(self, field: Any, value: object) -> None:
        """`field` is an enum, repeated or not, or a map of them."""
        seen = self._unknown_values.setdefault(field.full_name, set())
        if value in seen or len(seen) > _VALUES_NAMED:
            return
        seen.add(value)
        enum = field.enum_type or field.message_type.fields_by_name["value"].enum_type
        if is_repeated(field):
            outcome = "it is left out"
        else:
            outcome = f"the field is read as unset, which is {_default_name(field)} or null"
        what = "further values" if len(seen) > _VALUES_NAMED else f"the value {value!r}"
        self.warn(f"{field.full_name} has {what} that {enum.full_name} lacks; {outcome}")


def _default_name(field: Any) -> str:
    return str(field.enum_type.values_by_number[field.default_value].name)
