"""Writes fitted columns in the binary format.

The engine does so a row at a time. Without it, each step makes an array of bytes from whole arrays.
"""

from collections.abc import Collection
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, cast

from google.protobuf.descriptor import FieldDescriptor as Declared

from prototab.api.encoding.model import Field, Messages, arrow, compute, is_binary, is_text
from prototab.runtime.descriptors import has_presence, is_packed, is_repeated
from prototab.runtime.engine import engine
from prototab.runtime.engine.schema import schema_of
from prototab.runtime.inputs.wire import FIXED32, FIXED64, GROUP, LENGTH, VARINT, encoded

_BYTES = arrow.large_binary()
_NOTHING = arrow.scalar(b"", _BYTES)
_WIRE_TYPES = {
    **dict.fromkeys((Declared.TYPE_FIXED32, Declared.TYPE_SFIXED32, Declared.TYPE_FLOAT), FIXED32),
    **dict.fromkeys((Declared.TYPE_FIXED64, Declared.TYPE_SFIXED64, Declared.TYPE_DOUBLE), FIXED64),
    **dict.fromkeys((Declared.TYPE_MESSAGE, Declared.TYPE_STRING, Declared.TYPE_BYTES), LENGTH),
    Declared.TYPE_GROUP: GROUP,
}
_GROUP_END = GROUP + 1
_STEP = 14
"""How many bits of a varint are looked up at a time."""


class Layout(NamedTuple):
    """How a field is written."""

    head: bytes
    """Before each value, or before all if they are packed."""
    tail: bytes
    """After each value."""
    wire_type: int
    """Of one value."""
    is_zigzag: bool
    is_packed: bool
    omits_default: bool


def records(fitted: Messages) -> list[Any]:
    if native := engine():
        with suppress(native.Declined):
            return cast(list[Any], native.encode(*_tree(fitted)))
    return cast(list[Any], _messages(fitted).to_pylist())


def of_json(message: Any, texts: Any, hex_fields: Collection[str]) -> Any:
    """The bytes of each text's message, or null where the engine declines. None without it."""
    if native := engine():
        with suppress(native.Declined):
            buffers = native.encode_json(schema_of(native, message), (*hex_fields,), texts)
            return arrow.Array.from_buffers(_BYTES, len(texts), [*map(arrow.py_buffer, buffers)])
    return None


def _tree(items: Any) -> Any:
    if not isinstance(items, Messages):
        return items
    return items.length, [(_layout(f.descriptor), f.offsets, _tree(f.items)) for f in items.fields]


@cache
def _layout(field: Any) -> Layout:
    wire_type, message, tail = _WIRE_TYPES.get(field.type, VARINT), field.containing_type, b""
    packs = is_packed(field)
    head = _tag(field, LENGTH if packs else wire_type)
    if field.is_extension and message.GetOptions().message_set_wire_format:
        head, tail = b"\x0b\x10" + encoded(field.number) + b"\x1a", b"\x0c"
    elif wire_type == GROUP:
        tail = _tag(field, _GROUP_END)
    is_zigzag = field.type in (Declared.TYPE_SINT32, Declared.TYPE_SINT64)
    keeps_default = has_presence(field) or is_repeated(field) or message.GetOptions().map_entry
    return Layout(head, tail, wire_type, is_zigzag, packs, not keeps_default)


def _messages(fitted: Messages) -> Any:
    parts = [part for field in fitted.fields for part in _field(field)]
    return _joined(*parts) if parts else arrow.repeat(_NOTHING, fitted.length)


def _field(field: Field) -> list[Any]:
    """Arrays and constants whose bytes, side by side, are those of the field in each message."""
    declared, offsets, items = field
    layout = _layout(declared)
    parts = _values(layout, items)
    if layout.is_packed:
        packed = _gathered(offsets, _joined(*parts))
        sizes = compute.binary_length(packed)
        return _only_where(compute.greater(sizes, 0), [layout.head, _varints(sizes), packed])
    parts = [layout.head, *parts, *[layout.tail] * bool(layout.tail)]
    if layout.omits_default:
        parts = _only_where(_differs_from_default(items), parts)
    return parts if offsets is None else [_gathered(offsets, _joined(*parts))]


def _values(layout: Layout, items: Any) -> list[Any]:
    if layout.wire_type in (LENGTH, GROUP):
        payloads = _messages(items) if isinstance(items, Messages) else items.cast(_BYTES)
        if layout.wire_type == GROUP:
            return [payloads]
        return [_varints(compute.binary_length(payloads)), payloads]
    if layout.wire_type != VARINT:
        return [items.view(arrow.binary(items.type.byte_width)).cast(_BYTES)]
    if layout.is_zigzag:
        wide = items.cast(arrow.int64())
        signs = compute.negate(compute.less(wide, 0).cast(arrow.int64()))
        items = compute.bit_wise_xor(compute.add(wide, wide), signs)
    return [_varints(items)]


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
    if is_text(items.type) or is_binary(items.type):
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
