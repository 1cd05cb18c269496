"""The messages and enums that specs can name."""

import difflib
from functools import cached_property
from keyword import iskeyword

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor

from prototab.diagnostics import suggest
from prototab.model import types as t
from prototab.model.descriptors import named_messages, qualify
from prototab.model.schema import Schema
from prototab.operations.type_rules import Misuse

_PLAIN_TYPES: dict[int, t.Type] = {
    FieldDescriptor.CPPTYPE_BOOL: t.BOOL,
    FieldDescriptor.CPPTYPE_DOUBLE: t.FLOAT,
    FieldDescriptor.CPPTYPE_FLOAT: t.FLOAT,
    FieldDescriptor.CPPTYPE_INT32: t.INT32,
    FieldDescriptor.CPPTYPE_INT64: t.INT64,
    FieldDescriptor.CPPTYPE_UINT32: t.UINT32,
    FieldDescriptor.CPPTYPE_UINT64: t.UINT64,
    FieldDescriptor.CPPTYPE_ENUM: t.INT32,
    FieldDescriptor.CPPTYPE_STRING: t.STR,
}


class Catalog:
    def __init__(self, schema: Schema) -> None:
        self._files = {file.descriptor.name: file for file in schema.files}
        self._pool = descriptor_pool.DescriptorPool()
        for file in schema.files:
            self._pool.AddSerializedFile(file.descriptor.SerializeToString())
        self._unchecked_text: dict[str, bool] = {}

    def resolve(self, name: str, *packages: str) -> t.MessageType | t.EnumType:
        """A full name, or one that is relative to any of the packages."""
        if "" in packages and (in_full := self._resolve(name, "")):
            return in_full
        found = {self._resolve(name, package) for package in packages}
        match sorted(filter(None, found), key=lambda type_: type_.full_name):
            case [only]:
                return only
            case [first, second, *_]:
                message = f"`{name}` may be `{first.full_name}` or `{second.full_name}`"
                raise Misuse(message, "write the full name")
        names = self._names
        ends_alike = [full for full in names if f".{full}".endswith(f".{name}")]
        relative = [full.removeprefix(f"{package}.") for package in packages for full in names]
        hint = f"did you mean `{ends_alike[0]}`?" if ends_alike else suggest(name, names + relative)
        if name.startswith("google.") and not difflib.get_close_matches(name, names, 1, 0.95):
            hint = "one of your protos must import the file that defines it"
        raise Misuse(f"unknown message `{name}`", hint)

    def _resolve(self, name: str, package: str) -> t.MessageType | t.EnumType | None:
        """Looks in the package, then in each one around it, as protoc does."""
        scopes = package.split(".") if package and not name.startswith(".") else []
        parts = name.removeprefix(".").split(".")
        # An expression spells a keyword with `_` after it.
        bare = [part[:-1] if part[-1:] == "_" and iskeyword(part[:-1]) else part for part in parts]
        for depth in range(len(scopes), -1, -1):
            for spelling in (parts, bare):
                if found := self._find(".".join([*scopes[:depth], *spelling])):
                    return found
        return None

    def in_module(self, module: str, path: str) -> t.MessageType | t.EnumType | None:
        """What `module.path` is in Python."""
        for file in self._files.values():
            if file.module == module:
                return self._find(qualify(file.descriptor.package, path))
        return None

    def message(self, descriptor: Descriptor) -> t.MessageType:
        path = descriptor.full_name.removeprefix(f"{descriptor.file.package}.").split(".")
        module = self._files[descriptor.file.name].module
        return t.MessageType(descriptor.full_name, module, tuple(path), descriptor)

    def enum(self, descriptor: EnumDescriptor) -> t.EnumType:
        values = tuple((value.name, value.number) for value in descriptor.values)
        return t.EnumType(descriptor.full_name, values)

    def stored_type(self, field: FieldDescriptor) -> t.Type:
        """The type of one item of the field, as protobuf hands it over."""
        if field.message_type:
            return self.message(field.message_type)
        return t.BYTES if field.type == field.TYPE_BYTES else _PLAIN_TYPES[field.cpp_type]

    def may_hold_invalid_text(self, field: FieldDescriptor) -> bool:
        if field.type != field.TYPE_STRING or not field.containing_type:
            return False
        name = field.containing_type.file.name
        if name not in self._unchecked_text:
            file = self._files[name].descriptor
            self._unchecked_text[name] = file.syntax in ("", "proto2") or (
                file.syntax == "editions" and "utf8_validation: NONE" in str(file)
            )
        return self._unchecked_text[name]

    def _find(self, full_name: str) -> t.MessageType | t.EnumType | None:
        if not full_name.isascii():
            return None
        try:
            return self.message(self._pool.FindMessageTypeByName(full_name))
        except KeyError:
            pass
        try:
            return self.enum(self._pool.FindEnumTypeByName(full_name))
        except KeyError:
            return None

    @cached_property
    def _names(self) -> list[str]:
        """The least nested come first, and of those the project's own."""
        found = [
            (name.count("."), not file.owned, qualify(file.descriptor.package, name))
            for file in self._files.values()
            for name, _ in named_messages(file.descriptor, "")
        ]
        found.sort(key=lambda entry: entry[:2])
        return [full_name for _, _, full_name in found]
