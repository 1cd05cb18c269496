"""One side's definitions by full name, with the features of editions resolved."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from google.protobuf.descriptor_pb2 import (
    EDITION_2023,
    DescriptorProto,
    EnumDescriptorProto,
    FeatureSet,
    FieldDescriptorProto,
    FileDescriptorProto,
)
from google.protobuf.message import Message

from prototab.schemas.descriptors import (
    Definition,
    definitions,
    is_in_oneof,
    public_imports,
    type_keyword,
    unknown_fields,
)
from prototab.schemas.options import OptionPools

_D = TypeVar("_D", bound=Definition, covariant=True)
_Kind = TypeVar("_Kind", bound=Definition)

_PROTO2 = FeatureSet(
    field_presence=FeatureSet.EXPLICIT,
    enum_type=FeatureSet.CLOSED,
    json_format=FeatureSet.LEGACY_BEST_EFFORT,
    utf8_validation=FeatureSet.NONE,
)
_PROTO3, _EDITIONS = (
    FeatureSet(
        field_presence=presence,
        enum_type=FeatureSet.OPEN,
        json_format=FeatureSet.ALLOW,
        utf8_validation=FeatureSet.VERIFY,
    )
    for presence in (FeatureSet.IMPLICIT, FeatureSet.EXPLICIT)
)
_LOCAL = 1
"""`VISIBILITY_LOCAL`, which protobuf 5 lacks."""


def _inherit(outer: FeatureSet, element: FileDescriptorProto | Definition) -> FeatureSet:
    if not (element.HasField("options") and element.options.HasField("features")):
        return outer
    merged = FeatureSet()
    merged.MergeFrom(outer)
    merged.MergeFrom(element.options.features)
    return merged


Imports = Callable[[Iterable[FileDescriptorProto]], Mapping[str, FileDescriptorProto]]
"""Gives the files by name, together with as many of their imports as can be found."""


@dataclass(frozen=True)
class File:
    proto: FileDescriptorProto
    index: "Index"

    def parse_options(self, options: Message) -> Message:
        if not unknown_fields(options) and not options.HasField("features"):
            return options
        return self.index.option_pools.parse(options, self.proto)


@dataclass(frozen=True)
class Symbol(Generic[_D]):
    name: str
    proto: _D
    file: FileDescriptorProto
    features: FeatureSet
    index: "Index"

    @property
    def scope(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def is_map_entry(self) -> bool:
        return isinstance(self.proto, DescriptorProto) and self.proto.options.map_entry

    @property
    def is_local(self) -> bool:
        """Whether other files cannot name it. From edition 2024, a nested type needs `export`."""
        if visibility := getattr(self.proto, "visibility", 0):
            return bool(visibility == _LOCAL)
        return self.file.edition > EDITION_2023 and self.scope != self.file.package

    def resolve(self, name: str, kind: type[_Kind]) -> "Symbol[_Kind] | None":
        """A type that it names, also in an imported file."""
        own = self.index.find(name, kind, self.file.name)
        return own or self.index.with_imports.find(name, kind)

    def parse_options(self, options: Message) -> Message:
        return File(self.file, self.index).parse_options(options)


class Index:
    def __init__(self, files: Iterable[FileDescriptorProto], imports: Imports) -> None:
        self._imports = imports
        self.files = {file.name: file for file in files}
        # A wheel can define one name in several files.
        self._by_name: dict[str, list[Symbol[Definition]]] = defaultdict(list)
        for file in self.files.values():
            defaults = {"proto3": _PROTO3, "editions": _EDITIONS}.get(file.syntax, _PROTO2)
            features = {file.package: _inherit(defaults, file)}
            for name, proto in definitions(file, file.package):
                features[name] = _inherit(features[name[: -len(proto.name) - 1]], proto)
                self._by_name[name].append(Symbol(name, proto, file, features[name], self))

    def __iter__(self) -> Iterator[Symbol[Definition]]:
        for symbols in self._by_name.values():
            yield from symbols

    @cached_property
    def with_imports(self) -> "Index":
        return Index(self._imports(self.files.values()).values(), self._imports)

    @cached_property
    def option_pools(self) -> OptionPools:
        return OptionPools(self.with_imports.files)

    @cached_property
    def required_enums(self) -> dict[str, "Field"]:
        """The enums of required fields, each with one such: a closed one, if there is any."""
        fields = (
            Field(proto, symbol)
            for symbol in self
            if isinstance(symbol.proto, DescriptorProto)
            for proto in symbol.proto.field
            if proto.type == proto.TYPE_ENUM
        )
        required = (field for field in fields if field.cardinality == "required")
        return {field.type_name: field for field in sorted(required, key=lambda f: f.is_closed)}

    def find(self, name: str, kind: type[_D], file: str = "") -> Symbol[_D] | None:
        """The definition of that name and kind: that of `file`, if several files have one."""
        found = [
            Symbol(symbol.name, symbol.proto, symbol.file, symbol.features, self)
            for symbol in self._by_name.get(name, ())
            if isinstance(symbol.proto, kind)
        ]
        return min(found, key=lambda symbol: symbol.file.name != file, default=None)

    def file_of(self, subject: str) -> FileDescriptorProto | None:
        """The file of that path, or the one that declares what has that full name."""
        if subject in self.files:
            return self.files[subject]
        # Fields, values and methods are found through what holds them.
        symbols = self._by_name.get(subject) or self._by_name.get(subject.rpartition(".")[0])
        return symbols[0].file if symbols else None

    def exported_by(self, name: str) -> set[str]:
        """The files whose names a file's module offers: itself and its public imports."""
        found, waiting = set(), [name]
        while waiting:
            if (current := waiting.pop()) not in found:
                found.add(current)
                if file := self.files.get(current):
                    waiting += public_imports(file)
        return found


@dataclass(frozen=True)
class Field:
    """A field or an extension, as its readers see it whatever the file's syntax."""

    proto: FieldDescriptorProto
    owner: Symbol[Definition]
    """The field's message, or the extension itself."""

    @property
    def name(self) -> str:
        return self.owner.name if self.proto.extendee else f"{self.owner.name}.{self.proto.name}"

    @property
    def type_name(self) -> str:
        return self.proto.type_name.removeprefix(".")

    @cached_property
    def features(self) -> FeatureSet:
        return _inherit(self.owner.features, self.proto)

    @cached_property
    def map_entry(self) -> Symbol[DescriptorProto] | None:
        found = self.owner.index.find(self.type_name, DescriptorProto, self.owner.file.name)
        return found if found and found.is_map_entry else None

    @cached_property
    def enum(self) -> Symbol[EnumDescriptorProto] | None:
        is_enum = self.kind == "enum"
        return self.owner.resolve(self.type_name, EnumDescriptorProto) if is_enum else None

    @property
    def is_closed(self) -> bool:
        """Whether it drops a number that its enum lacks. In proto2, C++ and Java always do."""
        in_proto2 = self.owner.file.syntax not in ("proto3", "editions")
        return in_proto2 or not self.enum or self.enum.features.enum_type == FeatureSet.CLOSED

    @cached_property
    def kind(self) -> str:
        """A scalar's keyword, `enum`, `message` or `group`."""
        keyword = type_keyword(self.proto.type)
        delimited = keyword == "message" and self.features.message_encoding == FeatureSet.DELIMITED
        return "group" if delimited and not (self.map_entry or self.owner.is_map_entry) else keyword

    @property
    def type(self) -> str:
        """Its type, for a reader."""
        if entry := self.map_entry:
            return f"map<{', '.join(Field(part, entry).type for part in entry.proto.field)}>"
        return f"group {self.type_name}" if self.kind == "group" else self.type_name or self.kind

    @cached_property
    def cardinality(self) -> str:
        if self.proto.label == FieldDescriptorProto.LABEL_REPEATED:
            return "map" if self.map_entry else "repeated"
        required = (
            self.proto.label == FieldDescriptorProto.LABEL_REQUIRED
            or self.features.field_presence == FeatureSet.LEGACY_REQUIRED
        )
        return "required" if required else "optional"

    @property
    def has_presence(self) -> bool:
        return self.cardinality in ("optional", "required") and (
            self.kind in ("message", "group")
            or self.proto.HasField("oneof_index")
            or bool(self.proto.extendee)
            or self.features.field_presence != FeatureSet.IMPLICIT
        )

    @property
    def oneof(self) -> str:
        """Its oneof's name, unless that only stands for proto3's `optional`."""
        message = self.owner.proto
        if is_in_oneof(self.proto) and isinstance(message, DescriptorProto):
            return message.oneof_decl[self.proto.oneof_index].name
        return ""
