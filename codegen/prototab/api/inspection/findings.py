"""What is found in a file, as plain data. The JSON output is this as it stands."""

from dataclasses import dataclass, field
from typing import Any

from prototab.infer.numbers import survey
from prototab.runtime.descriptors import is_map, is_repeated

_TYPE_NAMES = (
    "double float int64 uint64 int32 fixed64 fixed32 bool string group message bytes uint32 enum"
    " sfixed32 sfixed64 sint32 sint64"
).split()
"""By the numbers that descriptor.proto gives them, from 1."""


@dataclass
class Field:
    number: int
    name: str | None
    """None if no schema explains it."""
    type: str
    guessed: bool
    repeated: bool
    count: int
    bytes: int
    """With its tags and lengths."""
    samples: list[str]
    fields: "list[Field]"


@dataclass
class Message:
    name: str
    guessed: bool
    topic: str | None
    records: int
    bytes: int
    unknown_bytes: int
    """Those of the fields that its schema lacks."""
    fields: list[Field]


@dataclass
class Findings:
    file: str
    bytes: int
    layers: list[str] = field(default_factory=list)
    """From the outside in."""
    column: str | None = None
    """That of a container, if it holds the records."""
    encoding: str | None = None
    """`binary` or `text`. None if no records are read."""
    tools: list[str] = field(default_factory=list)
    """Those that read it with no schema."""
    records: int = 0
    bad_records: int = 0
    messages: list[Message] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(str(text))

    def add(self, seen: survey.Message, name: str, topic: str | None = None) -> None:
        guessed, fields = seen.descriptor is None, _fields(seen)
        unknown = 0 if guessed else _unknown_bytes(fields)
        self.messages.append(Message(name, guessed, topic, seen.count, seen.size, unknown, fields))
        self.records += seen.count


def _fields(seen: survey.Message) -> list[Field]:
    return [_declared(each) if each.known else _guessed(each) for each in seen.in_order]


def _declared(seen: survey.Field) -> Field:
    assert seen.known
    own, inner = seen.known.descriptor, _fields(seen.inner) if seen.inner else []
    name = f"[{own.full_name}]" if own.is_extension else own.name
    repeated = is_repeated(own) and not is_map(own)
    return Field(seen.number, name, _type(own), False, repeated, seen.count, seen.size, [], inner)


def _type(declared: Any) -> str:
    named = declared.message_type or declared.enum_type
    if is_map(declared):
        return f"map<{', '.join(map(_type, named.fields))}>"
    return str(named.name if named else _TYPE_NAMES[declared.type - 1])


def _guessed(seen: survey.Field) -> Field:
    type_, is_packed = seen.guess
    inner = _fields(seen.inner) if seen.inner and type_ in ("message", "group") else []
    repeated, type_ = seen.comes_twice or is_packed, type_ or "mixed"
    return Field(
        seen.number, None, type_, True, repeated, seen.count, seen.size, seen.samples, inner
    )


def _unknown_bytes(fields: list[Field]) -> int:
    return sum(each.bytes if each.guessed else _unknown_bytes(each.fields) for each in fields)
