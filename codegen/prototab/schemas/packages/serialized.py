"""Parses descriptors that come from elsewhere, and refuses those that protoc cannot have made."""

from collections.abc import Iterable

from google.protobuf import descriptor_pb2 as pb
from google.protobuf.message import DecodeError

from prototab.schemas.descriptors import Definition, definitions, imported_by


def parse_file(data: bytes) -> pb.FileDescriptorProto:
    """Raises ValueError."""
    try:
        file = pb.FileDescriptorProto.FromString(data)
    except DecodeError:
        raise ValueError("its descriptor is damaged") from None
    _check(file)
    return file


def parse_set(data: bytes) -> list[pb.FileDescriptorProto]:
    """Empty if the data is something else. Raises ValueError."""
    try:
        files = list(pb.FileDescriptorSet.FromString(data).file)
    except DecodeError:
        return []
    for file in files:
        _check(file)
    return files


def _check(file: pb.FileDescriptorProto) -> None:
    # Text that is not UTF-8 comes back as bytes.
    paths = [file.name, *imported_by(file)]
    imports = [*file.public_dependency, *file.weak_dependency]
    if not (
        all(isinstance(path, str) and path for path in paths)
        and file.syntax in ("", "proto2", "proto3", "editions")
        and all(0 <= index < len(file.dependency) for index in imports)
        and (not file.package or _are_names([file.package]))
    ):
        raise ValueError("its descriptor is damaged")
    for name, definition in definitions(file, file.package):
        if not (_are_names([definition.name]) and _is_sound(definition)):
            raise ValueError(f"the descriptor of {name!r} is damaged")


def _are_names(names: Iterable[object]) -> bool:
    return all(isinstance(name, str) and name.replace(".", "_").isidentifier() for name in names)


def _is_sound(definition: Definition) -> bool:
    match definition:
        case pb.FieldDescriptorProto():
            names = [definition.type_name or "_", definition.extendee or "_"]
            return _are_names([definition.name, *names]) and isinstance(definition.json_name, str)
        case pb.DescriptorProto():
            fields, oneofs = definition.field, definition.oneof_decl
            members = {field.oneof_index for field in fields if field.HasField("oneof_index")}
            return (
                all(map(_is_sound, fields))
                and _are_names(oneof.name for oneof in oneofs)
                and members == set(range(len(oneofs)))
                and (len(fields) == 2 or not definition.options.map_entry)
            )
        case pb.EnumDescriptorProto():
            return bool(definition.value) and _are_names(value.name for value in definition.value)
        case pb.ServiceDescriptorProto():
            return all(
                _are_names([method.name, method.input_type, method.output_type])
                for method in definition.method
            )
