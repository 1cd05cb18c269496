"""Writes fitted columns in the binary format. Each step makes an array of bytes from whole arrays."""

from functools import cache
from typing import Any

from google.protobuf.descriptor import FieldDescriptor as Declared

from prototab.api.encoding.model import Field, Messages, arrow, compute
from prototab.runtime.descriptors import class_of, has_presence, is_repeated
from prototab.runtime.inputs.wire import FIXED32, FIXED64, GROUP, LENGTH, VARINT, encoded

_BYTES = arrow.large_binary()
_NOTHING = arrow.scalar(b"", _BYTES)
_FIXED = {
    **dict.fromkeys((Declared.TYPE_FIXED32, Declared.TYPE_SFIXED32, Declared.TYPE_FLOAT), FIXED32),
    **dict.fromkeys((Declared.TYPE_FIXED64, Declared.TYPE_SFIXED64, Declared.TYPE_DOUBLE), FIXED64),
}
_GROUP_END = GROUP + 1
_STEP = 14
"""How many bits of a varint are looked up at a time."""


def messages(fitted: Messages) -> Any:
    is_entry = fitted.descriptor.GetOptions().map_entry
    parts = [part for field in fitted.fields for part in _field(field, is_entry)]
    return _joined(*parts) if parts else arrow.repeat(_NOTHING, fitted.length)


def _field(field: Field, is_entry: bool) -> list[Any]:
    """Arrays and constants whose bytes, side by side, are those of the field in each message."""
    declared, offsets, items = field
    wire_type, parts = _values(declared, items)
    if wire_type in (VARINT, FIXED32, FIXED64) and is_repeated(declared) and _is_packed(declared):
        packed = _gathered(offsets, _joined(*parts))
        sizes = compute.binary_length(packed)
        parts = [_tag(declared, LENGTH), _varints(sizes), packed]
        return _only_where(compute.greater(sizes, 0), parts)
    if declared.is_extension and declared.containing_type.GetOptions().message_set_wire_format:
        parts = [b"\x0b\x10" + encoded(declared.number) + b"\x1a", *parts, b"\x0c"]
    else:
        parts = [_tag(declared, wire_type), *parts]
    if not (has_presence(declared) or is_repeated(declared) or is_entry):
        parts = _only_where(_differs_from_default(items), parts)
    return parts if offsets is None else [_gathered(offsets, _joined(*parts))]


@cache
def _is_packed(field: Any) -> bool:
    """As protobuf writes it: the descriptors of protobuf 5 do not say."""
    message: Any = class_of(field.containing_type)()
    items = message.Extensions[field] if field.is_extension else getattr(message, field.name)
    items.append(field.enum_type.values[0].number if field.enum_type else 0)
    return bool(message.SerializePartialToString()[0] & 7 == LENGTH)


def _values(field: Any, items: Any) -> tuple[int, list[Any]]:
    if field.type == Declared.TYPE_GROUP:
        return GROUP, [messages(items), _tag(field, _GROUP_END)]
    if field.type in (Declared.TYPE_MESSAGE, Declared.TYPE_STRING, Declared.TYPE_BYTES):
        payloads = messages(items) if field.message_type else items.cast(_BYTES)
        return LENGTH, [_varints(compute.binary_length(payloads)), payloads]
    if field.type in _FIXED:
        return _FIXED[field.type], [items.view(arrow.binary(items.type.byte_width)).cast(_BYTES)]
    if field.type in (Declared.TYPE_SINT32, Declared.TYPE_SINT64):
        wide = items.cast(arrow.int64())
        signs = compute.negate(compute.less(wide, 0).cast(arrow.int64()))
        items = compute.bit_wise_xor(compute.add(wide, wide), signs)
    return VARINT, [_varints(items)]


def _varints(numbers: Any) -> Any:
    if numbers.type != arrow.uint64():
        numbers = numbers.cast(arrow.int64()).view(arrow.uint64())
    step, mask = (arrow.scalar(number, arrow.uint64()) for number in (_STEP, 2**_STEP - 1))
    first, later = _spellings()
    parts, bits = [], (compute.max(numbers).as_py() or 1).bit_length()
    for done in range(0, bits, _STEP):
        places = numbers
        if done + _STEP < bits:
            # All that have more to come are looked up in the table's second half.
            is_long = compute.greater(numbers, mask).cast(arrow.uint64())
            low, numbers = compute.bit_wise_and(numbers, mask), compute.shift_right(numbers, step)
            places = compute.bit_wise_or(low, compute.shift_left(is_long, step))
        parts.append((later if done else first).take(places))
    return _joined(*parts)


@cache
def _spellings() -> tuple[Any, Any]:
    """Of each piece of a varint: for its first piece, and for later ones, where zero is nothing."""
    numbers = range(2**_STEP)
    pieces = [*map(encoded, numbers), *(bytes([n & 127 | 128, n >> 7 | 128]) for n in numbers)]
    return arrow.array(pieces, _BYTES), arrow.array([b"", *pieces[1:]], _BYTES)


def _differs_from_default(items: Any) -> Any:
    if items.type in (_BYTES, arrow.large_string()):
        items = compute.binary_length(items)
    elif arrow.types.is_floating(items.type):  # Minus zero is no default.
        items = items.view(arrow.type_for_alias(f"int{items.type.bit_width}"))
    return items.cast(arrow.bool_())


def _only_where(wanted: Any, parts: list[Any]) -> list[Any]:
    return [compute.if_else(wanted, _joined(*parts), _NOTHING)] if wanted.false_count else parts


def _tag(field: Any, wire_type: int) -> bytes:
    return encoded(field.number << 3 | wire_type)


def _gathered(offsets: Any, pieces: Any) -> Any:
    return compute.binary_join(arrow.LargeListArray.from_arrays(offsets, pieces), _NOTHING)


def _joined(*parts: Any) -> Any:
    if len(parts) == 1:
        return parts[0]
    typed = (arrow.scalar(part, _BYTES) if isinstance(part, bytes) else part for part in parts)
    return compute.binary_join_element_wise(*typed, _NOTHING)
