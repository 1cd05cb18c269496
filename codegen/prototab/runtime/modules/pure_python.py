"""Completes descriptors under protobuf's pure-Python implementation, as protoc's modules do."""

from collections.abc import Iterator
from typing import Any

from google.protobuf import descriptor_pb2

# The lists in a descriptor's proto, each with the attribute that has their descriptors by name.
_CHILDREN = {
    "message_type": "message_types_by_name",
    "nested_type": "nested_types_by_name",
    "enum_type": "enum_types_by_name",
    "extension": "extensions_by_name",
    "field": "fields_by_name",
    "oneof_decl": "oneofs_by_name",
    "value": "values_by_name",
    "service": "services_by_name",
    "method": "methods_by_name",
}


def complete(file: Any, register_extensions: bool) -> None:
    """Makes extensions, custom options and `CopyToProto` work for a file's declarations."""
    data = file.serialized_pb
    for descriptor, proto in _pairs(file, descriptor_pb2.FileDescriptorProto.FromString(data)):
        if register_extensions and getattr(descriptor, "is_extension", False):
            descriptor.containing_type._concrete_class.RegisterExtension(descriptor)
        if proto.HasField("options"):
            # They were parsed before this file's own extensions were known.
            descriptor._serialized_options = proto.options.SerializeToString()
            descriptor._options = descriptor._loaded_options = None
        if hasattr(descriptor, "_serialized_start"):
            descriptor.CopyToProto = _copier(proto)


def _copier(proto: Any) -> Any:
    return lambda target: target.ParseFromString(proto.SerializeToString())


def _pairs(descriptor: Any, proto: Any) -> Iterator[tuple[Any, Any]]:
    yield descriptor, proto
    for listed, by_name in _CHILDREN.items():
        for child in getattr(proto, listed, ()):
            yield from _pairs(getattr(descriptor, by_name)[child.name], child)
