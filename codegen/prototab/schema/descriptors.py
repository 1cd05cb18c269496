"""Walks descriptors, and brings protoc's into the form that Python modules embed."""

from collections.abc import Iterator

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
)

from prototab.files import decode

SourcePath = tuple[int, ...]
"""How `SourceCodeInfo` addresses a declaration."""


def messages(file: FileDescriptorProto) -> Iterator[tuple[SourcePath, DescriptorProto]]:
    """Every message of a file, nested ones too."""

    def below(
        path: SourcePath, one: DescriptorProto
    ) -> Iterator[tuple[SourcePath, DescriptorProto]]:
        yield path, one
        for index, nested in enumerate(one.nested_type):
            yield from below((*path, one.NESTED_TYPE_FIELD_NUMBER, index), nested)

    for index, message in enumerate(file.message_type):
        yield from below((file.MESSAGE_TYPE_FIELD_NUMBER, index), message)


def fields(file: FileDescriptorProto) -> Iterator[tuple[SourcePath, FieldDescriptorProto]]:
    """Every field and extension that a file declares."""
    for index, field in enumerate(file.extension):
        yield (file.EXTENSION_FIELD_NUMBER, index), field
    for path, message in messages(file):
        for index, field in enumerate(message.field):
            yield (*path, message.FIELD_FIELD_NUMBER, index), field
        for index, field in enumerate(message.extension):
            yield (*path, message.EXTENSION_FIELD_NUMBER, index), field


def tidy(file: FileDescriptorProto) -> None:
    """Makes comments text, and removes the JSON names that the source does not spell out.

    With those names, a file would clash with protoc's own module for it in the default pool.
    """
    spelt_out = set()
    for location in file.source_code_info.location:
        if location.path[-1:] == [FieldDescriptorProto.JSON_NAME_FIELD_NUMBER]:
            spelt_out.add(tuple(location.path[:-1]))
        # upb gives bytes for a proto2 string that is not UTF-8.
        for name in ("leading_comments", "trailing_comments"):
            if isinstance(comment := getattr(location, name), bytes):
                setattr(location, name, decode(comment))
        for index, comment in enumerate(location.leading_detached_comments):
            if isinstance(comment, bytes):
                location.leading_detached_comments[index] = decode(comment)
    if file.HasField("source_code_info"):
        for path, field in fields(file):
            if path not in spelt_out:
                field.ClearField("json_name")
