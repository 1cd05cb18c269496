"""What a tool reads, and what its caller asks for."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from google.protobuf.message import Message

from ..descriptors import class_of, is_repeated
from ..errors import warn_caller
from .forms import Form
from .framings import FRAMINGS, Framing
from .stream import Stream
from .unparsed import Checker

_VALUES_NAMED = 5


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | str: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class Source:
    """Records that another library gets at. It is read once."""

    def stream(self, request: "Request") -> Stream:
        raise NotImplementedError

    def finished(self, table: Any) -> Any:
        """The table with whatever the source has to add."""
        return table


_Content = bytes | bytearray | memoryview | str | os.PathLike[str] | Readable
Data = _Content | Message | Iterable[_Content | Message] | ArrowStream | Source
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
    base64_fields: Collection[str] = ()
    """Those that are base64 in JSON input, however much they look like hex."""
    growing: bool = False
    """Whether a last record that is cut short is only not written yet."""
    by_folder: bool = False
    """Whether the tables of several files name each row's folder, and not its file."""


class Inferred(NamedTuple):
    """For a tool that was made or chosen to suit the input, and so is meant to show all of it."""

    is_several: bool = False
    """Whether each record is one of the messages that the fields of the tool's message hold."""
    is_named: bool = False
    """Whether the caller has named the message, so that records of others may be passed over."""
    others: Mapping[str, Collection[str]] = {}
    """Further messages that records may be, with the folded names of their fields."""
    read_too: Collection[str] = ()
    """Those among them that other tools take from the same input."""
    foreign: Mapping[tuple[str, Any], str] = {}
    """Unknown fields, by message and number, that show a record to be another message: which."""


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
    base64_fields: Collection[str] = ()
    schema_ids: Mapping[str, str] = {}
    """The message that an id of a schema registry stands for."""
    inferred: Inferred | None = None
    opener: Callable[[Data, Input], Data] | None = None
    """Gets at what the data holds, such as the records in a column."""
    tell_of_speed: Callable[[str], None] | None = None
    """Takes the notes on what the engine leaves to Python, in place of a logger."""

    def opened(self, input_: Input) -> "Feed":
        return (
            self._replace(data=self.opener(self.data, input_), opener=None) if self.opener else self
        )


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
        self.expects_records = bool(input_.many or feed.inferred) and self.framing != "single"
        self.schema_ids = {str(id_).lower(): name for id_, name in feed.schema_ids.items()}
        self.forms = [Form(input_.message), *(Form(*pair) for pair in input_.inside)]
        """What a record may be."""
        if feed.inferred and feed.inferred.is_several:
            fields = input_.message.DESCRIPTOR.fields
            self.forms = [Form(class_of(f.message_type), f.name, input_.message) for f in fields]
        self.has_reported = False
        self.checker = checker
        self.copies = copies
        """Whether to copy the caller's messages, which may change before they are read."""
        self._said: set[str] = set()
        self._unknown_values: dict[str, set[object]] = {}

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
