"""Pairs the files and definitions of two sides, and reports what has no partner."""

from collections.abc import Iterator
from typing import Any

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    Edition,
    EnumDescriptorProto,
    FeatureSet,
    FieldDescriptorProto,
    FileDescriptorProto,
    ServiceDescriptorProto,
)

from prototab.project.rules import Change, change
from prototab.schemas.descriptors import Definition, public_imports, qualify
from prototab.versions.diff.enums import value_changes
from prototab.versions.diff.fields import Pairing, field_changes, member_changes
from prototab.versions.diff.index import Field, File, Index, Symbol
from prototab.versions.diff.options import option_changes
from prototab.versions.diff.ranges import extension_range_changes, reservation_changes
from prototab.versions.diff.services import method_changes

_NOUNS = {
    DescriptorProto: "message",
    EnumDescriptorProto: "enum",
    FieldDescriptorProto: "extension",
    ServiceDescriptorProto: "service",
}


def schema_changes(old: Index, new: Index) -> Iterator[Change]:
    for name, file in old.files.items():
        if name in new.files:
            yield from _file_changes(File(file, old), File(new.files[name], new))
        else:
            yield change("file-removed", name, "file removed")
    for name in new.files.keys() - old.files.keys():
        yield change("file-added", name, "file added")
    yield from _definition_changes(old, new)


def shared_changes(old: Index, new: Index) -> Iterator[Change]:
    """The changes within definitions that both sides have, in whichever files."""
    one_sided = {f"{noun}-{verb}" for noun in _NOUNS.values() for verb in ("added", "removed")}
    for found in _definition_changes(old, new):
        if found.rule not in one_sided and found.rule != "definition-moved":
            yield found


def shared_messages(old: Index, new: Index) -> int:
    renames = _renames(old, new)
    names = {symbol.name for symbol in old if not symbol.is_map_entry}
    return sum(new.find(renames.get(name, name), DescriptorProto) is not None for name in names)


def _file_changes(old_file: File, new_file: File) -> Iterator[Change]:
    old, new = old_file.proto, new_file.proto
    if old.package != new.package:
        message = f"package changed from {old.package or 'none'} to {new.package or 'none'}"
        yield change("package-changed", old.name, message)
    before, after = set(public_imports(old)), set(public_imports(new))
    for name in before - after:
        yield change("public-import-removed", old.name, f"no longer re-exports {name}")
    for name in after - before:
        yield change("public-import-added", old.name, f"now re-exports {name}")
    if _syntax(old) != _syntax(new):
        yield change("option-changed", old.name, f"changed from {_syntax(old)} to {_syntax(new)}")
    yield from option_changes(old.name, old, new, old_file, new_file)


def _syntax(file: FileDescriptorProto) -> str:
    if file.syntax == "editions":
        return Edition.Name(file.edition).lower().replace("_", " ")
    return file.syntax or "proto2"


def _renames(old: Index, new: Index) -> dict[str, str]:
    """So that a changed package is one change, and not the loss of all that it held."""
    renames = {}
    for symbol in old:
        file = new.files.get(symbol.file.name)
        if file is not None and not new.find(symbol.name, type(symbol.proto)):
            relative = symbol.name[len(symbol.file.package) :].removeprefix(".")
            name = qualify(file.package, relative)
            if new.find(name, type(symbol.proto)) and not old.find(name, type(symbol.proto)):
                renames[symbol.name] = name
    return renames


def _definition_changes(old: Index, new: Index) -> Iterator[Change]:
    renames = _renames(old, new)
    extensions = {
        (symbol.proto.extendee.removeprefix("."), symbol.proto.number): symbol
        for symbol in new
        if isinstance(symbol.proto, FieldDescriptorProto)
    }
    removed, paired = [], set()
    for symbol in old:
        name, proto = renames.get(symbol.name, symbol.name), symbol.proto
        partner = new.find(name, type(proto), symbol.file.name)
        if isinstance(proto, FieldDescriptorProto):
            extendee = proto.extendee.removeprefix(".")
            extendee = renames.get(extendee, extendee)
            named = new.find(name, FieldDescriptorProto, symbol.file.name)
            if not (named and named.proto.extendee.removeprefix(".") == extendee):
                slot = extensions.get((extendee, proto.number))
                partner = slot if slot and not old.find(slot.name, FieldDescriptorProto) else None
        if partner is None:
            removed.append(symbol)
        else:
            paired.add((partner.name, type(proto)))
            yield from _pair_changes(symbol, partner, Pairing(renames))
    yield from _unpaired(removed, "removed")
    yield from _unpaired([s for s in new if (s.name, type(s.proto)) not in paired], "added")


def _unpaired(symbols: list[Symbol[Definition]], verb: str) -> Iterator[Change]:
    """Leaves out what goes without saying: the contents of a message, and a map's entry."""
    names = {symbol.name for symbol in symbols}
    for symbol in symbols:
        if symbol.scope not in names and not symbol.is_map_entry:
            noun = _NOUNS[type(symbol.proto)]
            called = isinstance(symbol.proto, ServiceDescriptorProto) and bool(symbol.proto.method)
            yield change(f"{noun}-{verb}", symbol.name, f"{noun} {verb}", wire=called, json=called)


def _pair_changes(old: Symbol[Any], new: Symbol[Any], pairing: Pairing) -> Iterator[Change]:
    subject = old.name
    moved = old.file.name != new.file.name and old.scope == old.file.package
    if moved and new.file.name not in new.index.exported_by(old.file.name):
        yield change("definition-moved", subject, f"moved from {old.file.name} to {new.file.name}")
    if old.is_map_entry and new.is_map_entry:
        return  # compared as the type of its field
    match old.proto:
        case FieldDescriptorProto():
            yield from field_changes(Field(old.proto, old), Field(new.proto, new), pairing)
            return
        case ServiceDescriptorProto():
            yield from method_changes(old, new, pairing)
        case DescriptorProto():
            yield from member_changes(old, new, pairing)
            yield from extension_range_changes(subject, old.proto, new.proto)
            yield from _type_changes(old, new)
        case EnumDescriptorProto():
            yield from value_changes(old, new)
            yield from _type_changes(old, new)
            closed = FeatureSet.CLOSED
            if new.features.enum_type == closed and old.features.enum_type != closed:
                yield change("enum-closed", subject, "changed from open to closed")
    yield from option_changes(subject, old.proto, new.proto, old, new)


def _type_changes(old: Symbol[Any], new: Symbol[Any]) -> Iterator[Change]:
    """What messages and enums have in common."""
    yield from reservation_changes(old.name, old.proto, new.proto)
    if new.is_local and not old.is_local:
        yield change("definition-hidden", old.name, "now local to its file")
    elif old.is_local and not new.is_local:
        yield change("definition-exported", old.name, "now open to other files")
    best_effort = FeatureSet.LEGACY_BEST_EFFORT
    if new.features.json_format == best_effort and old.features.json_format != best_effort:
        yield change("json-support-dropped", old.name, "JSON support is now best effort")
