"""Spares scoring a wider sample where that could not tell the rival messages apart."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from ..descriptors import is_repeated
from .content import Content
from .framings import split
from .scoring import Reading


def are_twins(rivals: Sequence[Reading], content: Content, size: int) -> bool:
    """Whether the records in `size` bytes have only fields that are the same in all the rivals."""
    sample = rivals[0].sample
    layers = sample.layers
    is_plain = layers.framing != "single" and layers.style.bare and not layers.record_codec
    if not is_plain or any(each.sample is not sample or not each.sound for each in rivals):
        return False
    shared = set.intersection(*(_layout(each.message) for each in rivals))
    numbers, content = {number for number, *_ in shared}, content.preview()
    with suppress(ValueError, DecodeError):
        for part in split(layers.framing, content, layers.style):
            if not (isinstance(part, list) and _numbers_in(b"".join(part)) <= numbers):
                return False
            if content.position >= size:
                break
        return True
    return False


def _layout(message: Any) -> set[tuple[Any, ...]]:
    """A member of a oneof is never the same, as the other members may differ."""
    return {
        (field.number, field.type, is_repeated(field), field.message_type, field.enum_type)
        for field in message.fields
        if not field.containing_oneof
    }


def _numbers_in(raw: bytes) -> set[int]:
    fields: Any = UnknownFieldSet(Empty.FromString(raw))
    return {field.field_number for field in fields}
