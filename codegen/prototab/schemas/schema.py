"""A project's compiled protos."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from google.protobuf.descriptor_pb2 import FileDescriptorProto

_WELL_KNOWN_STEMS = """
    any api compiler/plugin descriptor duration empty field_mask source_context struct timestamp
    type wrappers
""".split()
WELL_KNOWN = frozenset(f"google/protobuf/{stem}.proto" for stem in _WELL_KNOWN_STEMS)
"""The files that every supported protobuf release has a module for."""


@dataclass(frozen=True)
class ProtoFile:
    """One `.proto` file: the project's own, or one that it imports."""

    descriptor: FileDescriptorProto
    """With source info, for a file that the project owns."""
    module: str
    """The absolute name of the typed Python module that holds its message classes."""
    owned: bool
    installed: str | None = None
    """The installed module that defines it, if the generated package does not."""
    requirement: str | None = None
    """The distribution that holds the installed module, from the release that was read."""
    named: bool = False
    """Whether the project holds it or lists it in `imports`. It is then found under `protos`."""
    aliases: tuple[str, ...] = ()
    """The modules that hold the same classes as `module`."""


@dataclass(frozen=True)
class Schema:
    files: tuple[ProtoFile, ...]
    """Each file comes after those that it imports."""
    protobuf_floor: tuple[int, int] = (4, 21)
    """The oldest protobuf release that reads and writes these files correctly."""
    read: Mapping[str, bytes | None] = field(default_factory=dict)
    """The files behind its imports, as they were read. None stands for one that was looked for."""


def without_source_info(file: FileDescriptorProto) -> FileDescriptorProto:
    """A copy as a Python module embeds it."""
    bare = FileDescriptorProto()
    bare.CopyFrom(file)
    bare.ClearField("source_code_info")
    return bare
