"""A file's comments, from protoc's source info.

They are keyed by name within the file's package. The file's own comment has the empty name.
"""

from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.schemas.descriptors import qualify

_HEADER_PATHS = {
    (FileDescriptorProto.SYNTAX_FIELD_NUMBER,),
    (FileDescriptorProto.EDITION_FIELD_NUMBER,),
}


def from_source_info(file: FileDescriptorProto) -> dict[str, str]:
    comments = {}
    for location in file.source_code_info.location:
        parts = [location.leading_comments, location.trailing_comments]
        path = tuple(location.path)
        if path in _HEADER_PATHS:
            parts = [*location.leading_detached_comments, *parts]
        texts = [_text(part) for part in parts if part.strip()]
        if texts and (name := "" if path in _HEADER_PATHS else _name_at(file, path)) is not None:
            comments[name] = "\n\n".join(texts)
    return comments


def _text(comment: str | bytes) -> str:
    text = comment.decode(errors="replace") if isinstance(comment, bytes) else comment
    return "\n".join(line.removeprefix(" ") for line in text.strip("\n").splitlines())


def _name_at(file: FileDescriptorProto, path: tuple[int, ...]) -> str | None:
    element: Any = file
    name = ""
    try:
        for number, index in zip(path[::2], path[1::2], strict=True):
            element = getattr(element, element.DESCRIPTOR.fields_by_number[number].name)[index]
            name = qualify(name, element.name)
    except (AttributeError, LookupError, TypeError, ValueError):
        return None  # an import, an option or a range: nothing with a name
    return name
