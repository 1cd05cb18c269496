"""A project's compiled protos."""

from dataclasses import dataclass

from google.protobuf.descriptor_pb2 import FileDescriptorProto


@dataclass(frozen=True)
class ProtoFile:
    """One `.proto` file: the project's own, or one that it imports."""

    descriptor: FileDescriptorProto
    """With source info, for a file that the project owns."""
    module: str
    """The absolute name of the typed Python module that holds its message classes."""
    owned: bool


@dataclass(frozen=True)
class Schema:
    files: tuple[ProtoFile, ...]
    """Each file comes after those that it imports."""
