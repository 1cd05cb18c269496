"""Writes what a survey has guessed as a `.proto` file that reads the same records."""

import json
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from prototab.infer.numbers.survey import Field, Message
from prototab.runtime.inputs.envelopes import Label

_HEAD = """\
// A draft by `prototab inspect`. The numbers are the file's own. The names are made up, and the
// types are guesses: an int64 may be a bool, an enum or a sint64, and a single field a list.

// In proto2, a field that is not set is told from one that is zero.
syntax = "proto2";

package draft;"""
_CHECKSUM = "\n// Once edited, it is never replaced by a new draft. Checksum: "
_MOST_PLACEHOLDERS = 64


class Draft(NamedTuple):
    text: str
    message: str | None
    """That of all the records, unless their headers tell."""


def name_of(label: Label | None) -> str:
    """For the message of the records with that header."""
    if label is None:
        return "Record"
    place = label.place if isinstance(label.place, tuple) else (label.place or 0,)
    return "_".join([f"Schema{label.schema_id.replace('-', '')}", *map(str, place * any(place))])


def draft_of(messages: Mapping[Label | None, Message]) -> Draft:
    """A header gives its message's position in the file, so each stands there if it can."""
    placed = _placed(messages)
    lines = [_HEAD]
    for position in range(max(placed, default=-1) + 1):
        if position in placed:
            lines += "", *_message(name_of(placed[position]), messages[placed[position]])
        else:
            lines += "", "// No record is of this one.", f"message Unused{position} {{}}"
    for label in (each for each in messages if each not in placed.values()):
        lines += "", *_message(name_of(label), messages[label])
    return Draft(_signed("\n".join(lines) + "\n"), None if any(messages) else name_of(None))


def is_untouched(file: bytes) -> bool:
    """Whether it is empty or a draft that nobody has edited, so that replacing it loses nothing."""
    text = file.decode(errors="replace")
    return not text or text == _signed(text.rpartition(_CHECKSUM)[0])


def _signed(text: str) -> str:
    return f"{text}{_CHECKSUM}{zlib.crc32(text.encode()):08x}\n"


def _placed(messages: Mapping[Label | None, Message]) -> dict[int, Label]:
    placed: dict[int, Label] = {}
    for label in filter(None, messages):
        if isinstance(label.place, tuple) and label.place < (_MOST_PLACEHOLDERS,):
            placed.setdefault(label.place[0], label)
    return placed


def _message(name: str, message: Message) -> Iterator[str]:
    yield f"message {name} {{"
    yield from _body(message)
    yield "}"


def _body(message: Message) -> Iterator[str]:
    return (f"  {line}" for field in message.in_order for line in _field(field))


def _field(field: Field) -> Iterator[str]:
    (type_, is_packed), number = field.guess, field.number
    label = "repeated" if field.comes_twice or is_packed else "optional"
    if not type_:
        yield f"// No declaration reads all the values of field {number}."
    elif field.inner and type_ == "group":
        yield from (f"{label} group Field{number} = {number} {{", *_body(field.inner), "}")
    elif field.inner and type_ == "message":
        yield f"{label} Field{number} field_{number} = {number};"
        yield from _message(f"Field{number}", field.inner)
    else:
        shown = [json.dumps(each) if type_ == "string" else each for each in field.samples]
        comment = f"  // {', '.join(shown)}" if shown else ""
        yield f"{label} {type_} field_{number} = {number}{' [packed = true]' * is_packed};{comment}"
