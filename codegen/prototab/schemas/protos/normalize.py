"""Brings protoc's descriptors into the form that Python modules embed."""

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto

from prototab.schemas.declarations import fields
from prototab.schemas.files import decode


def normalize(file: FileDescriptorProto) -> None:
    """Makes comments text, and removes the JSON names that the source does not spell out.

    With those names, a file would clash with protoc's own module for it in the default pool.
    """
    spelt_out = set()
    for location in file.source_code_info.location:
        path = location.path
        # A declaration's path has an even length; those of its parts, such as its name, do not.
        if len(path) % 2 and len(path) > 1:
            if path[-1] == FieldDescriptorProto.JSON_NAME_FIELD_NUMBER:
                spelt_out.add(tuple(path[:-1]))
            continue
        # upb gives bytes for a proto2 string that is not UTF-8.
        for name in ("leading_comments", "trailing_comments"):
            if isinstance(comment := getattr(location, name), bytes):
                setattr(location, name, decode(comment))
        for index, comment in enumerate(location.leading_detached_comments):
            if isinstance(comment, bytes):
                location.leading_detached_comments[index] = decode(comment)
    if file.HasField("source_code_info"):
        for place, field in fields(file):
            if place not in spelt_out:
                field.ClearField("json_name")
