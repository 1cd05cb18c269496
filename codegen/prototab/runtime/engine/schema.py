"""Describes to the engine the messages that an input can hold."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import orjson
from google.protobuf.descriptor import FieldDescriptor

from ..descriptors import is_closed, is_packed, is_repeated, is_wrapper, known_fields
from .literals import quoted, spelt
from .messages import any_function

FIELD_TYPES = {
    getattr(FieldDescriptor, f"TYPE_{name.upper()}"): name
    for name in "bool int32 int64 uint32 uint64 sint32 sint64 fixed32 sfixed32 float".split()
    + "fixed64 sfixed64 double string bytes message group".split()
} | {FieldDescriptor.TYPE_ENUM: "int32"}
_SIGNS_EXPONENTS = b"+" in orjson.dumps(1e16)


def schema_of(engine: Any, root: Any) -> Any:
    # An import may have added extensions, and their damage counts too.
    extensions = tuple(len(known_fields(message)) for message in _extendable(root))
    return _schema(engine, root, extensions)


def schema_text(root: Any) -> str:
    messages = messages_of(root)
    enums: dict[Any, int] = {}

    def details(field: Any) -> Iterator[str]:
        if field.message_type:
            yield f" (of {messages[field.message_type]})"
        elif field.enum_type:
            yield f" (of {enums.setdefault(field.enum_type, len(enums) + 1)})"
        if field.has_default_value or (field.enum_type and field.default_value):
            value = field.default_value
            value = float(value) if field.type in (field.TYPE_FLOAT, field.TYPE_DOUBLE) else value
            text = quoted(value) if isinstance(value, bytes) else spelt(value)
            yield f" ({'default' if field.has_default_value else 'unset'} {text})"
        if field.containing_oneof:
            yield f" (oneof {field.containing_oneof.index + 1})"
        if field.is_extension:
            yield f" (extension {field.full_name})"
        elif field.json_name != field.name:
            yield f" (json {spelt(field.json_name)})"

    def field_form(field: Any) -> str:
        mode = "repeated" if is_repeated(field) else "optional" if field.has_presence else "plain"
        mode = "packed" if is_packed(field) else mode
        words = f"{field.number} {field.name} {mode} {FIELD_TYPES[field.type]}"
        return f" ({words}{''.join(details(field))})"

    forms = [
        f"({_head(message)} {message.full_name}{''.join(map(field_form, known_fields(message)))})"
        for message in messages
    ]
    return "\n".join([*forms, *map(_enum_form, enums)])


def _head(message: Any) -> str:
    options = message.GetOptions()
    if options.map_entry or options.message_set_wire_format:
        return "entry" if options.map_entry else "set"
    return "wrapper" if is_wrapper(message) else "message"


def _enum_form(enum: Any) -> str:
    values = "".join(f" {value.number} {value.name}" for value in enum.values)
    return f"(enum {enum.full_name} {'closed' if is_closed(enum) else 'open'}{values})"


def messages_of(root: Any) -> dict[Any, int]:
    """Itself and those that it can hold, numbered from 1."""
    places, found = {root: 1}, [root]
    for message in found:
        for field in known_fields(message):
            if field.message_type and field.message_type not in places:
                found.append(field.message_type)
                places[field.message_type] = len(found)
    return places


@lru_cache(256)
def _extendable(root: Any) -> list[Any]:
    return [message for message in messages_of(root) if message.is_extendable]


@lru_cache(256)
def _schema(engine: Any, root: Any, _extensions: object) -> Any:
    return engine.schema(schema_text(root), _SIGNS_EXPONENTS, any_function(root.file.pool))
