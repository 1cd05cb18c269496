"""Small facts about descriptors, for every stage that reads them."""

from collections.abc import Iterator
from typing import Any

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    ServiceDescriptorProto,
)
from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

Definition = DescriptorProto | EnumDescriptorProto | ServiceDescriptorProto | FieldDescriptorProto
"""A field is a definition of its own only as an extension."""


def qualify(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name


def definitions(
    parent: FileDescriptorProto | DescriptorProto, scope: str
) -> Iterator[tuple[str, Definition]]:
    """Every message, enum, service and extension under `parent`, named within `scope`."""
    for message in nested_messages(parent):
        name = qualify(scope, message.name)
        yield name, message
        yield from definitions(message, name)
    others: list[Definition] = [*parent.enum_type, *parent.extension]
    if isinstance(parent, FileDescriptorProto):
        others += parent.service
    for definition in others:
        yield qualify(scope, definition.name), definition


def named_messages(file: FileDescriptorProto, scope: str) -> Iterator[tuple[str, DescriptorProto]]:
    """As `definitions`, but only the messages, and without the entries of maps."""
    for name, definition in definitions(file, scope):
        if isinstance(definition, DescriptorProto) and not definition.options.map_entry:
            yield name, definition


def nested_messages(parent: FileDescriptorProto | DescriptorProto) -> list[DescriptorProto]:
    if isinstance(parent, FileDescriptorProto):
        return list(parent.message_type)
    return list(parent.nested_type)


def imported_by(file: FileDescriptorProto) -> list[str]:
    return [*file.dependency, *option_imports(file)]


def option_imports(file: FileDescriptorProto) -> list[str]:
    """Protobuf 5 knows nothing of them."""
    return list(getattr(file, "option_dependency", ()))


def public_imports(file: FileDescriptorProto) -> list[str]:
    return [file.dependency[index] for index in file.public_dependency]


def is_in_oneof(field: FieldDescriptorProto) -> bool:
    """Whether it is in a oneof that was written, and not one that stands for `optional`."""
    return field.HasField("oneof_index") and not field.proto3_optional


def default_json_name(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


def type_keyword(field_type: FieldDescriptorProto.Type.ValueType) -> str:
    """`int32`, `message`, `group` and so on."""
    return FieldDescriptorProto.Type.Name(field_type).removeprefix("TYPE_").lower()


def unknown_fields(source: Message | UnknownFieldSet) -> dict[int, list[object]]:
    """Their raw values by number. This is where options hold the custom ones."""
    fields: Any = UnknownFieldSet(source) if isinstance(source, Message) else source
    found: dict[int, list[object]] = {}
    for field in fields:
        is_group = isinstance(field.data, UnknownFieldSet)
        value = unknown_fields(field.data) if is_group else field.data
        found.setdefault(field.field_number, []).append(value)
    return found
