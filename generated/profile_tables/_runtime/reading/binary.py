"""Parses the binary format, and refuses what is plainly another message."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from .content import encoding_of
from .forms import Form, NoKnownField, parse_records

TOO_DEEP = "the input's messages are nested deeper than the limit of 100 levels"
MAX_RECORDS = 10_000_000
_SAMPLED_MESSAGES = 64
_SAMPLED_RECORDS = 8

_VARINT, _FIXED64, LENGTH, _FIXED32 = 0, 1, 2, 5
_WIRE_TYPES = {
    FieldDescriptor.TYPE_DOUBLE: _FIXED64,
    FieldDescriptor.TYPE_FIXED64: _FIXED64,
    FieldDescriptor.TYPE_SFIXED64: _FIXED64,
    FieldDescriptor.TYPE_FLOAT: _FIXED32,
    FieldDescriptor.TYPE_FIXED32: _FIXED32,
    FieldDescriptor.TYPE_SFIXED32: _FIXED32,
    FieldDescriptor.TYPE_STRING: LENGTH,
    FieldDescriptor.TYPE_BYTES: LENGTH,
    FieldDescriptor.TYPE_MESSAGE: LENGTH,
}


def parse(forms: Sequence[Form], raw: bytes, exact: bool = False) -> Message:
    """With `exact`, an unknown field is refused too."""
    form, message = _best_fit(forms, raw)
    if exact and any(len(UnknownFieldSet(part)) for part in _sample(message)):
        raise ValueError(f"the input has fields that a {form.name} lacks")
    return form.input_of(message)


def parse_stream(form: Form, raw: bytes, exact: bool = False) -> list[Message]:
    """Records that each follow their length, as a varint. The first few are checked."""
    # A record may take one byte here and hundreds in memory, so they are counted first.
    if len(raw) > MAX_RECORDS and next(islice(_records(raw), MAX_RECORDS, None), None):
        raise ValueError(f"the input has more than the limit of {MAX_RECORDS:,} records")
    from_string = form.message.FromString

    def parse_record(number: int, place: tuple[int, int]) -> Message:
        record = raw[place[0] : place[1]]
        if number > _SAMPLED_RECORDS:
            try:
                return from_string(record)
            except (DecodeError, ValueError):
                pass  # The slow way finds the cause.
        return parse([form], record, exact)

    return parse_records(form, _records(raw), parse_record)


def _records(raw: bytes) -> Iterator[tuple[int, int]]:
    end, size = 0, len(raw)
    while end < size:
        length, start = raw[end], end + 1
        if length > 127:
            length, start = varint(raw, end)
        end = start + length
        if end > size:
            raise ValueError("the input is truncated, or no stream of length-delimited records")
        yield start, end


def _best_fit(forms: Sequence[Form], raw: bytes) -> tuple[Form, Message]:
    if len(forms) == 1:
        return forms[0], _checked(forms[0], raw)
    # A container can parse as what it holds, with messages mistaken for strings.
    fits: list[tuple[int, Form, Message]] = []
    errors: list[ValueError] = []
    for form in forms:
        try:
            message = _checked(form, raw)
            form.input_of(message)
        except ValueError as error:
            errors.append(error)
            continue
        oddities = sum(map(_oddities, _sample(message)))
        if not oddities:
            return form, message
        fits.append((oddities, form, message))
    if not fits:
        raise errors[0]
    _, form, message = min(fits, key=lambda fit: fit[0])
    return form, message


def _checked(form: Form, raw: bytes) -> Message:
    try:
        message = form.message.FromString(raw)
    except (DecodeError, UnicodeDecodeError) as error:
        raise ValueError(_why_invalid(form, raw, str(error))) from error
    for part in _sample(message):
        known = part.DESCRIPTOR.fields_by_number
        unknown_fields: Any = UnknownFieldSet(part)
        for unknown in unknown_fields:
            field = known.get(unknown.field_number)
            if field and not _may_be_new_enum_value(field, unknown.wire_type):
                raise ValueError(
                    f"the input is no {form.name}: {field.full_name} holds another type of value"
                )
    fields = message.ListFields()
    if not fields and len(UnknownFieldSet(message)):
        raise NoKnownField(form)
    if fields and all(_is_message_in_string(field, value) for field, value in fields):
        raise ValueError(
            f"the input is no {form.name}: {fields[0][0].full_name} holds a message, not text"
        )
    return message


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


def _may_be_new_enum_value(field: Any, wire_type: int) -> bool:
    """A value that a closed enum lacks is kept among the unknown fields; in a map, its entry."""
    if field.message_type and field.message_type.GetOptions().map_entry:
        field = field.message_type.fields_by_name["value"]
    return field.enum_type is not None and wire_type in (_VARINT, LENGTH)


def _sample(message: Message) -> list[Message]:
    """The message and a bounded number of those inside it, outermost first."""
    sample = [message]
    for part in sample:
        if len(sample) >= _SAMPLED_MESSAGES:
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
            sample.extend(item for item in inner if isinstance(item, Message))
    return sample


@lru_cache(maxsize=1024)
def _message_fields(descriptor: Any) -> list[str]:
    return [field.name for field in descriptor.fields if field.message_type]


def _oddities(message: Message) -> int:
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
    if _ends_early(form, raw):
        return f"the input is truncated: it ends inside a field, after {len(raw):,} bytes"
    return f"the input is no valid {form.name}: it is damaged, or another kind of file"


def _ends_early(form: Form, raw: bytes) -> bool:
    """Whether the outermost fields look right until the bytes run out."""
    known = form.message.DESCRIPTOR.fields_by_number
    at, recognised = 0, False
    while at < len(raw):
        try:
            tag, at = field_end(raw, at)
        except ValueError:
            return False
        field, wire_type = known.get(tag >> 3), tag & 7
        if field and wire_type not in (LENGTH, _WIRE_TYPES.get(field.type, _VARINT)):
            return False
        recognised = recognised or field is not None
    return recognised and at > len(raw)


def field_end(raw: bytes, at: int) -> tuple[int, int]:
    """The tag of the field at `at`, and the position after it. A group is a ValueError."""
    tag, at = varint(raw, at)
    wire_type = tag & 7
    if tag >= 8 and wire_type in (_VARINT, LENGTH):
        value, at = varint(raw, at)
        return tag, at + value if wire_type == LENGTH else at
    if tag >= 8 and wire_type in (_FIXED32, _FIXED64):
        return tag, at + (4 if wire_type == _FIXED32 else 8)
    raise ValueError("not a plain field")


def varint(raw: bytes, at: int) -> tuple[int, int]:
    """The value and the position after it, which is past the end if it is cut short."""
    value = 0
    for count, byte in enumerate(raw[at : at + 10]):
        value |= (byte & 127) << 7 * count
        if byte < 128:
            return value, at + count + 1
    return value, len(raw) + 1
