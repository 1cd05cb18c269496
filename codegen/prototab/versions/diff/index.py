"""One side's definitions by full name, with the features of editions resolved."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from google.protobuf.descriptor_pb2 import (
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

_PROTO2 = FeatureSet(
    field_presence=FeatureSet.EXPLICIT,
    enum_type=FeatureSet.CLOSED,
    json_format=FeatureSet.LEGACY_BEST_EFFORT,
)
_PROTO3 = FeatureSet(
    field_presence=FeatureSet.IMPLICIT, enum_type=FeatureSet.OPEN, json_format=FeatureSet.ALLOW
)
_EDITIONS = FeatureSet(
    field_presence=FeatureSet.EXPLICIT, enum_type=FeatureSet.OPEN, json_format=FeatureSet.ALLOW
)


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
    def option_pools(self) -> OptionPools:
        return OptionPools(self._imports(self.files.values()))

    @cached_property
    def required_enums(self) -> dict[str, str]:
        """The enums in which an unknown number leaves a required field unset, each with one such."""
        found: dict[str, str] = {}
        for symbol in self:
            for proto in symbol.proto.field if isinstance(symbol.proto, DescriptorProto) else ():
                field = Field(proto, symbol)
                if proto.type == proto.TYPE_ENUM and field.cardinality == "required":
                    enum = self.find(field.type_name, EnumDescriptorProto, symbol.file.name)
                    is_closed = enum and enum.features.enum_type == FeatureSet.CLOSED
                    # C++ and Java take any enum for closed in a proto2 field.
                    if is_closed or symbol.file.syntax != "editions":
                        found.setdefault(field.type_name, field.name)
        return found

    def find(self, name: str, kind: type[_D], file: str = "") -> Symbol[_D] | None:
        """The definition of that name and kind: that of `file`, if several files have one."""
        found = [
            Symbol(symbol.name, symbol.proto, symbol.file, symbol.features, self)
            for symbol in self._by_name.get(name, ())
            if isinstance(symbol.proto, kind)
        ]
        return min(found, key=lambda symbol: symbol.file.name != file, default=None)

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

    @property
    def enum(self) -> EnumDescriptorProto | None:
        found = self.owner.index.find(self.type_name, EnumDescriptorProto, self.owner.file.name)
        return found.proto if found else None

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
