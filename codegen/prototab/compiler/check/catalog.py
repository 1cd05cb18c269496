"""The messages and enums that specs can name."""

import difflib
from collections.abc import Iterator
from functools import cache, cached_property
from keyword import iskeyword
from typing import Any

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor

from prototab.compiler.model import types as t
from prototab.compiler.operations.messages import all_fields
from prototab.compiler.operations.type_rules import Misuse
from prototab.schemas.descriptors import named_messages, qualify
from prototab.schemas.diagnostics import suggest
from prototab.schemas.protos.comments import from_source_info
from prototab.schemas.schema import Schema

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
    def __init__(self, schema: Schema, hex_fields: tuple[str, ...] = ()) -> None:
        self.hex_fields = hex_fields
        self._files = {file.descriptor.name: file for file in schema.files}
        self._pool = descriptor_pool.DescriptorPool()
        for file in schema.files:
            self._pool.AddSerializedFile(file.descriptor.SerializeToString())
        self._unchecked_text: dict[str, bool] = {}
        self._comments = cache(lambda name: from_source_info(self._files[name].descriptor))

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
        return next(filter(None, map(self._find, _candidates(name, package))), None)

    def in_module(self, module: str, path: str) -> t.MessageType | t.EnumType | None:
        """What `module.path` is in Python."""
        for file in self._files.values():
            if module in (file.module, *file.aliases):
                return self._find(qualify(file.descriptor.package, path))
        return None

    def message(self, descriptor: Descriptor) -> t.MessageType:
        return t.MessageType(descriptor.full_name, *self.declaration(descriptor), descriptor)

    def enum(self, descriptor: EnumDescriptor) -> t.EnumType:
        values = tuple((value.name, value.number) for value in descriptor.values)
        return t.EnumType(descriptor.full_name, values)

    def stored_type(self, field: FieldDescriptor) -> t.Type:
        """The type of one item of the field, as protobuf hands it over."""
        if field.message_type:
            return self.message(field.message_type)
        if field.type == field.TYPE_BYTES:
            owner = _as_written(field)
            in_hex = owner.name in self.hex_fields or owner.full_name in self.hex_fields
            return t.BytesType(owner.full_name, in_hex)
        return _PLAIN_TYPES[field.cpp_type]

    def comment(self, field: FieldDescriptor) -> str:
        """What its `.proto` file says of it."""
        file = self._files[_file_name(field)].descriptor
        return self._comments(file.name).get(field.full_name.removeprefix(f"{file.package}."), "")

    def extension(self, name: str, extended: Descriptor, *packages: str) -> FieldDescriptor:
        """By its full name, or one that is relative to a package or is the end of only one."""
        known = {field.full_name: field for field in all_fields(extended) if field.is_extension}
        scoped = [full for package in ("", *packages) for full in _candidates(name, package)]
        endings = tuple(f".{full}" for full in _candidates(name, ""))
        found = [full for full in scoped if full in known][:1]
        match found or [full for full in known if full.endswith(endings)]:
            case [only]:
                return known[only]
            case [first, second, *_]:
                raise Misuse(f"`{name}` may be `{first}` or `{second}`", "write the full name")
        short = [field.name for field in known.values()]
        hint = suggest(name, [*short, *known])
        hint = hint or "the file that defines it must be among your protos, or in `imports`"
        raise Misuse(f"`{extended.full_name}` has no extension `{name}`", hint)

    def declaration(self, declared: Descriptor | FieldDescriptor) -> t.Declaration:
        """Of a message or an extension."""
        file = self._files[_file_name(declared)]
        path = declared.full_name.removeprefix(f"{file.descriptor.package}.").split(".")
        return t.Declaration(file.module, tuple(path))

    def enum_named(self, name: str, *packages: str) -> t.EnumType:
        try:
            found = self.resolve(name, *packages)
        except Misuse as misuse:
            if not misuse.message.startswith("unknown"):
                raise
            ends_alike = [full for full in self._enum_names if f".{full}".endswith(f".{name}")]
            hint = suggest(ends_alike[0] if ends_alike else name, self._enum_names)
            raise Misuse(f"unknown enum `{name}`", hint) from None
        if not isinstance(found, t.EnumType):
            raise Misuse(f"`{found.full_name}` is a message, not an enum")
        return found

    def may_hold_invalid_text(self, field: FieldDescriptor) -> bool:
        if field.type != field.TYPE_STRING or not field.containing_type:
            return False
        name = _file_name(field)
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
    def _enum_names(self) -> list[str]:
        files = [file.descriptor for file in self._files.values()]
        scopes = [(file.package, file.enum_type) for file in files]
        scopes += [
            (n, m.enum_type) for file in files for n, m in named_messages(file, file.package)
        ]
        return [qualify(scope, enum.name) for scope, enums in scopes for enum in enums]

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


def _candidates(name: str, package: str) -> Iterator[str]:
    """The full names that it may have: in the package, then in each one around it, as in protoc."""
    scopes = package.split(".") if package and not name.startswith(".") else []
    parts = name.removeprefix(".").split(".")
    # An expression spells a keyword with `_` after it.
    bare = [part[:-1] if part[-1:] == "_" and iskeyword(part[:-1]) else part for part in parts]
    for depth in range(len(scopes), -1, -1):
        for spelling in (parts, bare):
            yield ".".join([*scopes[:depth], *spelling])


def _file_name(declared: Any) -> str:
    """Untyped, since the stubs lack a field's `file`."""
    return str(declared.file.name)


def _as_written(field: FieldDescriptor) -> FieldDescriptor:
    """For the value of a map's entry, the map."""
    entry = field.containing_type
    if entry and entry.GetOptions().map_entry and entry.containing_type:
        return next(each for each in entry.containing_type.fields if each.message_type == entry)
    return field
