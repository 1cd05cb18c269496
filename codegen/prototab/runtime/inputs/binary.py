"""Parses the binary format, and refuses what is plainly another message."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from . import unknown_values
from .decoding import encoding_of
from .forms import Form, NoKnownField
from .request import Request
from .unparsed import Unparsed
from .wire import FIXED32, FIXED64, GROUP, LENGTH, VARINT, field_end

TOO_DEEP = "the input's messages are nested deeper than the limit of 100 levels"
_SAMPLED_MESSAGES = 64

_WIRE_TYPES = {
    FieldDescriptor.TYPE_DOUBLE: FIXED64,
    FieldDescriptor.TYPE_FIXED64: FIXED64,
    FieldDescriptor.TYPE_SFIXED64: FIXED64,
    FieldDescriptor.TYPE_FLOAT: FIXED32,
    FieldDescriptor.TYPE_FIXED32: FIXED32,
    FieldDescriptor.TYPE_SFIXED32: FIXED32,
    FieldDescriptor.TYPE_STRING: LENGTH,
    FieldDescriptor.TYPE_BYTES: LENGTH,
    FieldDescriptor.TYPE_MESSAGE: LENGTH,
    FieldDescriptor.TYPE_GROUP: GROUP,
}


@contextmanager
def limiting_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


def parse(request: Request, forms: Sequence[Form], raw: bytes) -> list[Message]:
    """The message, or those that it holds for the tool."""
    form, message = best_fit(forms, raw)
    if any(map(unknown_values.has_map_entries, sample(message))):
        unknown_values.restore_map_entries(message)
    if unknown_values.may_have_lost_values(form.message, raw):
        unknown_values.warn_of_enum_values(request, [message])
    return form.inputs_of(message)


def parse_quickly(request: Request, records: list[bytes]) -> Sequence[Message] | None:
    """Looks only at each record's own fields. None if one needs `parse`."""
    if request.checker and request.checker.accepts(records):
        return Unparsed(request.input.message, records)
    try:
        messages = list(map(request.input.message.FromString, records))
    except (DecodeError, UnicodeDecodeError):
        return None
    if any(map(UnknownFieldSet, messages)):
        if any(_misfit(message) or unknown_values.has_map_entries(message) for message in messages):
            return None
    unknown_values.warn_of_enum_values(request, messages)
    return messages


def best_fit(forms: Sequence[Form], raw: bytes) -> tuple[Form, Message]:
    # A container can parse as what it holds, with messages mistaken for strings.
    fits: list[tuple[int, Form, Message]] = []
    errors: list[ValueError] = []
    for form in forms:
        try:
            message = _parsed(form, raw)
            check(form, message)
            form.inputs_of(message)
        except ValueError as error:
            errors.append(error)
            continue
        odd = sum(map(oddities, sample(message))) if len(forms) > 1 else 0
        if not odd:
            return form, message
        fits.append((odd, form, message))
    if not fits:
        raise next(error for form, error in zip(forms, errors, strict=True) if not form.field)
    _, form, message = min(fits, key=lambda fit: fit[0])
    return form, message


def _parsed(form: Form, raw: bytes) -> Message:
    try:
        return form.message.FromString(raw)
    except (DecodeError, UnicodeDecodeError) as error:
        raise ValueError(_why_invalid(form, raw, str(error))) from error


def check(form: Form, message: Message) -> None:
    """Raises a ValueError if what was parsed is plainly another message."""
    for part in sample(message):
        if field := _misfit(part):
            raise ValueError(
                f"the input is no {form.name}: {field.full_name} holds another type of value"
            )
    fields = message.ListFields()
    if not fields and len(unknown := UnknownFieldSet(message)):
        items: Any = unknown
        if not any(item.field_number in message.DESCRIPTOR.fields_by_number for item in items):
            raise NoKnownField(form)
    if fields and all(_is_message_in_string(field, value) for field, value in fields):
        raise ValueError(
            f"the input is no {form.name}: {fields[0][0].full_name} holds a message, not text"
        )


def _misfit(message: Message) -> Any:
    """A field of its own that came with another type of value, if there is one."""
    unknown_fields: Any = UnknownFieldSet(message)
    for unknown in unknown_fields:
        field = message.DESCRIPTOR.fields_by_number.get(unknown.field_number)
        if field and not unknown_values.belongs_to(field, unknown):
            return field
    return None


def _is_message_in_string(field: Any, value: Any) -> bool:
    """Proto2 lets a string that is not UTF-8 pass, as bytes, so it takes any message."""
    if field.type != FieldDescriptor.TYPE_STRING or not isinstance(value, bytes):
        return False
    from google.protobuf.empty_pb2 import Empty

    try:
        Empty.FromString(value)
    except DecodeError:
        return False
    # Text in another encoding can parse too, by chance.
    return encoding_of(value) is None


def sample(message: Message) -> list[Message]:
    """The message and a bounded number of those inside it, outermost first."""
    parts = [message]
    for part in parts:
        if len(parts) >= _SAMPLED_MESSAGES:
            break
        for name in _message_fields(part.DESCRIPTOR):
            value = getattr(part, name)
            if isinstance(value, Message):
                inner = [value] if part.HasField(name) else []
            elif isinstance(value, Mapping):
                # A proto2 key that is not UTF-8 comes as bytes, and cannot be looked up.
                inner = [value[key] for key in islice(value, 1) if not isinstance(key, bytes)]
            else:
                # A field with the name of a method cannot be reached.
                inner = [] if callable(value) else value[:2]
            parts.extend(item for item in inner if isinstance(item, Message))
    return parts


@lru_cache(maxsize=1024)
def _message_fields(descriptor: Any) -> list[str]:
    return [field.name for field in descriptor.fields if field.message_type]


def oddities(message: Message) -> int:
    """How many of its fields are unknown, or strings that are no text."""
    odd = len(UnknownFieldSet(message))
    for field, value in message.ListFields():
        if field.type == FieldDescriptor.TYPE_STRING:
            for text in [value] if isinstance(value, (str, bytes)) else value[:1]:
                if isinstance(text, bytes) or not text[:64].isprintable():
                    odd += 1
    return odd


def _why_invalid(form: Form, raw: bytes, said: str) -> str:
    if "depth" in said.lower() or "nesting" in said.lower():
        return TOO_DEEP
    if ends_early(form, raw):
        return f"the input is truncated: it ends inside a field, after {len(raw):,} bytes"
    return f"the input is no valid {form.name}: it is damaged, or another kind of file"


def ends_early(form: Form, raw: bytes) -> bool:
    """Whether the outermost fields look right until the bytes run out."""
    known = form.message.DESCRIPTOR.fields_by_number
    at, recognised = 0, False
    while at < len(raw):
        try:
            tag, at = field_end(raw, at)
        except ValueError:
            return False
        field = known.get(tag >> 3)
        if field and not takes(field, tag & 7):
            return False
        recognised = recognised or field is not None
    return recognised and at > len(raw)


def takes(field: Any, wire_type: int) -> bool:
    return wire_type in (LENGTH, _WIRE_TYPES.get(field.type, VARINT))
