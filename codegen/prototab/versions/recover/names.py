"""Spells a type's name so that protoc finds that type, and no nearer one."""

from collections.abc import Iterable, Iterator

from google.protobuf import descriptor_pb2 as pb

from prototab.schemas.descriptors import definitions, qualify, type_keyword

# Where a type is expected, the parser would take these for something else.
_KEYWORDS = {
    *map(type_keyword, pb.FieldDescriptorProto.Type.values()),
    *"export extend extensions local map oneof option optional repeated required".split(),
    *"reserved stream".split(),
}


class Names:
    """All names that could shadow another. Counting too many only makes a spelling longer."""

    def __init__(self, files: Iterable[pb.FileDescriptorProto]) -> None:
        self._taken: set[str] = set()
        for file in files:
            for name in _symbols(file):
                while name and name not in self._taken:
                    self._taken.add(name)
                    name = name.rpartition(".")[0]

    def spell(self, full_name: str, scope: str, package: str, shorten: bool = True) -> str:
        """The name as seen from `scope`. Only a name of the same `package` is shortened."""
        target = full_name.removeprefix(".")
        parts = target.split(".")
        is_local = shorten and (not package or target.startswith(f"{package}."))
        for start in reversed(range(len(parts) if is_local else 1)):
            first = parts[start]
            if first not in _KEYWORDS and self._find(first, scope) == ".".join(parts[: start + 1]):
                return ".".join(parts[start:])
        return f".{target}"

    def _find(self, name: str, scope: str) -> str:
        """protoc looks for a name's first part from the inside out, and stops at any match."""
        while scope and qualify(scope, name) not in self._taken:
            scope = scope.rpartition(".")[0]
        return qualify(scope, name)


def _symbols(file: pb.FileDescriptorProto) -> Iterator[str]:
    yield file.package
    for name, definition in definitions(file, file.package):
        yield name
        match definition:
            case pb.DescriptorProto():
                yield from (qualify(name, field.name) for field in definition.field)
                yield from (qualify(name, oneof.name) for oneof in definition.oneof_decl)
            case pb.EnumDescriptorProto():  # its values are its siblings
                scope = name.rpartition(".")[0]
                yield from (qualify(scope, value.name) for value in definition.value)
            case pb.ServiceDescriptorProto():
                yield from (qualify(name, method.name) for method in definition.method)
