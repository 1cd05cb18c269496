"""Finds unknown fields, and known ones of another type, at any depth and at protobuf's own speed.

It parses the records with a copy of the schema in which no message is repeated. Protobuf then merges
all those at one path into one, and keeps with it every field that did not fit.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

from ..descriptors import class_of
from . import wire
from .audit import Findings, fields_of, late_extension, misfit

_Proto = descriptor_pb2.FieldDescriptorProto
_PLAINER = {_Proto.TYPE_STRING: _Proto.TYPE_BYTES, _Proto.TYPE_ENUM: _Proto.TYPE_INT32}


def screen(root: Any, pieces: Iterable[bytes]) -> Findings:
    """A field of another type is a ValueError. Not all damage is noticed, so parse them too."""
    findings = Findings()
    classes = _merging_classes(root)
    for piece in pieces:
        for message, merged in (pending := [(root, classes[root].FromString(piece))]):
            fields = fields_of(message)
            for number, field in fields.items():
                if field.inner and merged.HasField(name := f"f{number}"):
                    pending.append((field.inner, getattr(merged, name)))
                elif field.numbers is not None:
                    for value in sorted(set(getattr(merged, f"f{number}")) - field.numbers):
                        findings.add_enum_value(field.descriptor, value)
            unknown: Any = UnknownFieldSet(merged)
            for item in unknown:
                number = item.field_number
                if (known := fields.get(number) or late_extension(message, number)) is None:
                    findings.add_unknown(message, number, _size(item))
                elif not known.takes(item.wire_type):
                    raise ValueError(misfit(root, known))
            findings.has_odd_entries |= bool(len(unknown)) and message.GetOptions().map_entry
    return findings


def _size(item: Any) -> int:
    tag = _width(item.field_number << 3)
    if item.wire_type == wire.GROUP:
        return 2 * tag + sum(map(_size, item.data))
    if item.wire_type == wire.LENGTH:
        return tag + _width(length := len(item.data)) + length
    return tag + {wire.FIXED32: 4, wire.FIXED64: 8}.get(item.wire_type, _width(item.data))


def _width(number: int) -> int:
    return (number.bit_length() + 6) // 7 or 1


@lru_cache(maxsize=256)
def _merging_classes(root: Any) -> dict[Any, type[Message]]:
    """All are kept, as protobuf 4 crashes on an inner message whose class was collected."""
    file = descriptor_pb2.FileDescriptorProto(name="merging.proto")
    names = {root: "M0"}
    for message in (pending := [root]):
        copy = file.message_type.add(name=names[message])
        for number, field in fields_of(message).items():
            # Lists of numbers stay, as only they may be packed.
            is_list = field.slot is None and field.wire_type not in (wire.LENGTH, wire.GROUP)
            label = _Proto.LABEL_REPEATED if is_list or field.numbers else _Proto.LABEL_OPTIONAL
            made = copy.field.add(name=f"f{number}", number=number, label=label)
            made.type = _PLAINER.get(field.descriptor.type) or field.descriptor.type
            if field.inner:
                if field.inner not in names:
                    names[field.inner] = f"M{len(names)}"
                    pending.append(field.inner)
                made.type_name = f".{names[field.inner]}"
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(file.SerializeToString())
    return {message: class_of(pool.FindMessageTypeByName(name)) for message, name in names.items()}
