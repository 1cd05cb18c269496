"""Walks what a `.proto` file declares."""

from collections.abc import Iterator

from google.protobuf import descriptor_pb2 as pb

SourcePath = tuple[int, ...]
"""How `SourceCodeInfo` addresses a declaration."""
Scope = pb.FileDescriptorProto | pb.DescriptorProto


def scopes(scope: Scope, path: SourcePath = ()) -> Iterator[tuple[SourcePath, Scope]]:
    """A file or message, and every message inside it."""
    yield path, scope
    for inner, message in _messages(scope, path):
        yield from scopes(message, inner)


def fields(file: pb.FileDescriptorProto) -> Iterator[tuple[SourcePath, pb.FieldDescriptorProto]]:
    """Every field and extension of a file."""
    for path, scope in scopes(file):
        yield from own_fields(scope, path)


def own_fields(
    scope: Scope, path: SourcePath = ()
) -> Iterator[tuple[SourcePath, pb.FieldDescriptorProto]]:
    if isinstance(scope, pb.DescriptorProto):
        for index, field in enumerate(scope.field):
            yield (*path, scope.FIELD_FIELD_NUMBER, index), field
    for index, field in enumerate(scope.extension):
        yield (*path, scope.EXTENSION_FIELD_NUMBER, index), field


def members(scope: Scope, path: SourcePath = ()) -> Iterator[tuple[SourcePath, str]]:
    """The messages, enums, fields and extensions that are attributes of a module or class."""
    for inner, message in _messages(scope, path):
        yield inner, message.name
    for index, enum in enumerate(scope.enum_type):
        yield (*path, scope.ENUM_TYPE_FIELD_NUMBER, index), enum.name
    for inner, field in own_fields(scope, path):
        yield inner, field.name


def enum_values(scope: Scope, path: SourcePath = ()) -> Iterator[tuple[SourcePath, str]]:
    """The values of a scope's enums, which are its attributes too."""
    for index, enum in enumerate(scope.enum_type):
        inner = (*path, scope.ENUM_TYPE_FIELD_NUMBER, index, enum.VALUE_FIELD_NUMBER)
        for position, value in enumerate(enum.value):
            yield (*inner, position), value.name


def attributes(scope: Scope) -> list[str]:
    return [name for _, name in (*members(scope), *enum_values(scope))]


def _messages(scope: Scope, path: SourcePath) -> Iterator[tuple[SourcePath, pb.DescriptorProto]]:
    if isinstance(scope, pb.DescriptorProto):
        number, messages = scope.NESTED_TYPE_FIELD_NUMBER, scope.nested_type
    else:
        number, messages = scope.MESSAGE_TYPE_FIELD_NUMBER, scope.message_type
    for index, message in enumerate(messages):
        yield (*path, number, index), message
