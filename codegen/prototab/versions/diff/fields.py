"""Changes to the fields of a message, and to extensions."""

import codecs
import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from google.protobuf.descriptor_pb2 import DescriptorProto

from prototab.project.rules import Change, change
from prototab.schemas.descriptors import default_json_name
from prototab.versions.diff.index import Field, Symbol
from prototab.versions.diff.options import option_changes
from prototab.versions.diff.ranges import reserves, unreserved

Renames = Mapping[str, str]
"""The new full names of definitions whose file changed its package."""

_SAME_IN_JSON = [
    {"int32", "uint32"},
    {"int64", "uint64"},
    {"fixed32", "sfixed32"},
    {"fixed64", "sfixed64"},
]
_SAME_ON_THE_WIRE = [
    {"int32", "uint32", "int64", "uint64", "bool"},
    {"sint32", "sint64"},
    *_SAME_IN_JSON,
]
_INT32, _UINT32 = {"int32", "sint32", "sfixed32"}, {"uint32", "fixed32"}
_INT64, _UINT64 = {"int64", "sint64", "sfixed64"}, {"uint64", "fixed64"}
# In Python, a type on the right holds every value of a type on the left.
_WIDENINGS = [
    (_INT32, _INT32 | _INT64),
    (_UINT32, _UINT32 | _UINT64 | _INT64),
    (_INT64, _INT64),
    (_UINT64, _UINT64),
    ({"float"}, {"double"}),
]


class _Breaks(NamedTuple):
    wire: bool
    json: bool
    python: bool


def member_changes(
    old: Symbol[DescriptorProto], new: Symbol[DescriptorProto], renames: Renames
) -> Iterator[Change]:
    before = {proto.number: Field(proto, old) for proto in old.proto.field}
    after = {proto.number: Field(proto, new) for proto in new.proto.field}
    added = {field.proto.name: field for number, field in after.items() if number not in before}
    names = {proto.name for proto in new.proto.field}
    for number, field in before.items():
        if number in after:
            yield from field_changes(field, after[number], renames)
            continue
        number_free = not reserves(new.proto, number)
        wire = number_free or field.cardinality == "required"
        if moved := added.pop(field.proto.name, None):
            required = "required" in (field.cardinality, moved.cardinality)
            message = f"number changed from {number} to {moved.proto.number}"
            message += " (it is required)" if required else ""
            yield change("field-renumbered", field.name, message, wire=wire or required)
            continue
        name_free = field.proto.name not in new.proto.reserved_name
        json = wire or name_free
        noun = "required field" if field.cardinality == "required" else "field"
        message = f"{noun} {number} removed{unreserved(number_free, name_free)}"
        python = field.proto.name not in names
        yield change("field-removed", field.name, message, wire=wire, json=json, python=python)
    for field in added.values():
        label = f"{field.cardinality} " if field.cardinality in ("repeated", "required") else ""
        rule = "required-field-added" if field.cardinality == "required" else "field-added"
        yield change(rule, field.name, f"field {field.proto.number} added ({label}{field.type})")


def field_changes(old: Field, new: Field, renames: Renames) -> Iterator[Change]:
    """Compares two fields that have one number."""
    subject = old.name
    if old.proto.extendee:
        if renames.get(old.name, old.name) != new.name:
            yield change("field-renamed", subject, f"renamed to {new.name}")
    elif old.proto.name != new.proto.name:
        yield change("field-renamed", subject, f"renamed to {new.proto.name}")
    elif _json_name(old) != _json_name(new):
        message = f'JSON name changed from "{_json_name(old)}" to "{_json_name(new)}"'
        yield change("field-json-name-changed", subject, message)

    yield from _type_changes(subject, old, new, renames)
    if old.cardinality != new.cardinality:
        pair = {old.cardinality, new.cardinality}
        yield change(
            "field-cardinality-changed",
            subject,
            f"changed from {old.cardinality} to {new.cardinality}",
            wire=pair != {"repeated", "map"},
            python=pair != {"optional", "required"},
        )
    elif old.oneof == new.oneof and old.kind == new.kind and old.has_presence != new.has_presence:
        if new.has_presence:
            yield change("field-presence-added", subject, "now tracks whether it is set")
        else:
            yield change("field-presence-removed", subject, "no longer tracks whether it is set")
    if old.oneof != new.oneof:
        places = [f"oneof {field.oneof}" if field.oneof else "no oneof" for field in (old, new)]
        message = f"moved from {places[0]} to {places[1]}"
        yield change("field-oneof-changed", subject, message, python=bool(old.oneof))
    if not _same_default(old, new):
        message = f"default changed from {_default_text(old)} to {_default_text(new)}"
        yield change("field-default-changed", subject, message)
    yield from option_changes(subject, old.proto, new.proto, old.owner, new.owner)


def _json_name(field: Field) -> str:
    return field.proto.json_name or default_json_name(field.proto.name)


def _type_changes(subject: str, old: Field, new: Field, renames: Renames) -> Iterator[Change]:
    wire, json, python = _type_breaks(old, new, renames)
    if wire or json or python:
        message = f"type changed from {old.type} to {new.type}"
        if old.type == new.type:
            message = f"its entries' type changed from {old.type_name} to {new.type_name}"
        yield change("field-type-changed", subject, message, wire=wire, json=json, python=python)


def _type_breaks(old: Field, new: Field, renames: Renames) -> _Breaks:
    """What the step from one type to the other breaks."""
    same_name = renames.get(old.type_name, old.type_name) == new.type_name
    if same_name and old.map_entry and new.map_entry:
        key, value = (
            _type_breaks(Field(before, old.map_entry), Field(after, new.map_entry), renames)
            for before, after in zip(
                old.map_entry.proto.field, new.map_entry.proto.field, strict=True
            )
        )
        return _Breaks(key.wire or value.wire, key.json or value.json, key.python or value.python)
    if old.kind == new.kind:
        differs = not same_name and not (old.kind == "enum" and _is_moved_enum(old, new))
        return _Breaks(wire=differs, json=differs, python=not same_name and old.type != new.type)
    kinds = {old.kind, new.kind}
    wire = (old.kind, new.kind) != ("string", "bytes") and not any(
        kinds <= group for group in _SAME_ON_THE_WIRE
    )
    widens = any(old.kind in narrow and new.kind in wide for narrow, wide in _WIDENINGS)
    same_class = same_name and kinds == {"message", "group"}
    return _Breaks(wire=wire, json=kinds not in _SAME_IN_JSON, python=not (widens or same_class))


def _is_moved_enum(old: Field, new: Field) -> bool:
    """Whether the new enum has the old one's short name, and all of its values."""
    if old.enum is None or new.enum is None or old.enum.name != new.enum.name:
        return False
    before, after = ({(v.name, v.number) for v in enum.value} for enum in (old.enum, new.enum))
    return before <= after


def _same_default(old: Field, new: Field) -> bool:
    before, after = _default(old), _default(new)
    if before is None or after is None:
        return old.proto.default_value == new.proto.default_value or not (
            _takes_default(old) and _takes_default(new)
        )
    if not before and not after:
        return True
    if "float" in (old.kind, new.kind):
        before, after = _as_single(before), _as_single(after)
    return before == after or (before != before and after != after)  # NaN equals nothing


def _takes_default(field: Field) -> bool:
    return field.cardinality in ("optional", "required") and field.kind not in ("message", "group")


def _default(field: Field) -> bytes | float | None:
    """What an unset field reads as. None if it has no default, or its enum is out of reach."""
    if not _takes_default(field):
        return None
    text: str | bytes = field.proto.default_value
    if isinstance(text, bytes):
        return text
    if field.kind == "enum":
        values = field.enum.value if field.enum else ()
        return next((value.number for value in values if text in ("", value.name)), None)
    try:
        match field.kind:
            case "string":
                return text.encode()
            case "bytes":
                return codecs.decode(text, "unicode_escape").encode("latin-1")
            case "bool":
                return text == "true"
            case "float" | "double":
                return float(text or 0)
        return int(text or 0)
    except ValueError:
        return None


def _as_single(value: bytes | float) -> bytes | float:
    if isinstance(value, bytes):
        return value
    try:
        return float(struct.unpack("f", struct.pack("f", value))[0])
    except OverflowError:
        return value


def _default_text(field: Field) -> str:
    if field.kind in ("string", "bytes"):
        return repr(field.proto.default_value)
    if field.proto.default_value:
        return field.proto.default_value
    if field.enum:
        return field.enum.value[0].name
    return "false" if field.kind == "bool" else "0"
