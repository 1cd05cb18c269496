"""Deprecations, and options that no other rule looks at."""

from collections.abc import Iterator

from google.protobuf.descriptor_pb2 import (
    EnumValueDescriptorProto,
    FileDescriptorProto,
    MethodDescriptorProto,
)
from google.protobuf.message import Message

from prototab.model.contract import Change
from prototab.model.descriptors import Definition, unknown_fields
from prototab.model.rules import change

_Element = Definition | FileDescriptorProto | EnumValueDescriptorProto | MethodDescriptorProto
_HAVE_THEIR_OWN_RULES = {"idempotency_level", "map_entry", "allow_alias"}


def option_changes(subject: str, old: _Element, new: _Element) -> Iterator[Change]:
    if not (old.HasField("options") or new.HasField("options")):
        return
    before, after = _by_name(old.options), _by_name(new.options)
    differing = {name for name in before | after if before.get(name) != after.get(name)}
    if new.options.deprecated and not old.options.deprecated:
        differing.remove("deprecated")
        yield change("deprecated", subject, "now deprecated")
    if names := ", ".join(sorted(differing - _HAVE_THEIR_OWN_RULES)):
        yield change("option-changed", subject, f"options changed: {names}")


def _by_name(options: Message) -> dict[str, object]:
    """Custom options are named by number, as their definitions may be out of reach."""
    named: dict[str, object] = {field.name: value for field, value in options.ListFields()}
    custom = unknown_fields(options)
    return named | {f"({number})": b"".join(map(_payload, custom[number])) for number in custom}


def _payload(value: object) -> bytes:
    """Joined, these are the same whether or not a protoc packs numbers and merges messages."""
    if isinstance(value, int):
        high, low = divmod(value % 2**64, 0x80)
        return bytes([low | 0x80]) + _payload(high) if high else bytes([low])
    return value if isinstance(value, bytes) else repr(value).encode()
