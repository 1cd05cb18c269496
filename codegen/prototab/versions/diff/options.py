"""Deprecations, and options that no other rule looks at."""

from collections.abc import Iterator, Mapping
from typing import Any, Protocol, cast

from google.protobuf.descriptor_pb2 import (
    EnumValueDescriptorProto,
    FileDescriptorProto,
    MethodDescriptorProto,
)
from google.protobuf.message import Message

from prototab.project.rules import Change, change
from prototab.runtime.descriptors import is_repeated
from prototab.schemas.descriptors import Definition, unknown_fields
from prototab.schemas.options import items_of, literal

_Element = Definition | FileDescriptorProto | EnumValueDescriptorProto | MethodDescriptorProto
_HAVE_THEIR_OWN_RULES = {"idempotency_level", "map_entry", "allow_alias"}


class Home(Protocol):
    """Where an element stands, which decides what its custom options mean."""

    def parse_options(self, options: Message) -> Message: ...


def option_changes(
    subject: str, old: _Element, new: _Element, old_home: Home, new_home: Home
) -> Iterator[Change]:
    if old.options.SerializeToString() == new.options.SerializeToString():
        return
    before = dict(_settings(old_home.parse_options(old.options)))
    after = dict(_settings(new_home.parse_options(new.options)))
    if _has_unnamed(before) != _has_unnamed(after):
        # Only one side has the definitions. That alone is no change.
        if dict(_settings(old.options)) == dict(_settings(new.options)):
            return
    differing = {name for name in before | after if before.get(name) != after.get(name)}
    if new.options.deprecated and not old.options.deprecated:
        differing.remove("deprecated")
        yield change("deprecated", subject, "now deprecated")
    if names := sorted(differing - _HAVE_THEIR_OWN_RULES):
        told = (_tell(name, before.get(name), after.get(name)) for name in names)
        yield change("option-changed", subject, "; ".join(told))


def _tell(name: str, old: str | bytes | None, new: str | bytes | None) -> str:
    if isinstance(old, bytes) or isinstance(new, bytes):
        return f"option {name} changed, and its definition was not found"
    return f"option {name} changed from {old or 'unset'} to {new or 'unset'}"


def _has_unnamed(settings: Mapping[str, str | bytes]) -> bool:
    return any(isinstance(value, bytes) for value in settings.values())


def _settings(options: Message, prefix: str = "") -> Iterator[tuple[str, str | bytes]]:
    """Each innermost value as text, by a name such as `(google.api.http).get`.

    One whose definition is out of reach is named by its number, and given as bytes.
    """
    for field, value in options.ListFields():
        name = prefix + (f"({field.full_name})" if field.is_extension else field.name)
        if isinstance(value, Message):
            yield from [*_settings(value, f"{name}.")] or [(name, "{}")]
        elif isinstance(value, Mapping):
            item = cast(Any, field).message_type.fields_by_name["value"]
            yield from ((f"{name}[{key!r}]", _one_line(item, value[key])) for key in value)
        else:
            text = ", ".join(_one_line(field, item) for item in items_of(field, value))
            yield name, f"[{text}]" if is_repeated(field) else text
    for number, values in unknown_fields(options).items():
        yield f"{prefix}({number})", b"".join(map(_payload, values))


def _one_line(field: object, value: object) -> str:
    return " ".join(line.strip() for line in literal(field, value).split("\n"))


def _payload(value: object) -> bytes:
    """Joined, these are the same whether or not a protoc packs numbers and merges messages."""
    if isinstance(value, int):
        high, low = divmod(value % 2**64, 0x80)
        return bytes([low | 0x80]) + _payload(high) if high else bytes([low])
    return value if isinstance(value, bytes) else repr(value).encode()
