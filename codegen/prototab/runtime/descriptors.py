"""Questions about message types, answered alike by every protobuf release and back end."""

import importlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from google.protobuf import descriptor_pool
from google.protobuf.message import Message

# Descriptors are typed as Any: their classes differ between upb and pure Python.

_WELL_KNOWN_FILES = ("any", "duration", "empty", "field_mask", "struct", "timestamp", "wrappers")


def is_repeated(field: Any) -> bool:
    repeated: bool = field.is_repeated if hasattr(field, "is_repeated") else field.label == 3
    return repeated


def has_presence(field: Any) -> bool:
    return bool(field.has_presence) and not is_repeated(field)


def is_packed(field: Any) -> bool:
    """Whether protobuf writes it as one run of numbers."""
    has_length = field.message_type or field.type in (field.TYPE_STRING, field.TYPE_BYTES)
    if has_length or not is_repeated(field):
        return False
    if hasattr(field, "is_packed"):
        return bool(field.is_packed)
    # The descriptors of protobuf 5 do not say.
    message: Any = class_of(field.containing_type)()
    items = message.Extensions[field] if field.is_extension else getattr(message, field.name)
    items.append(field.enum_type.values[0].number if field.enum_type else 0)
    return bool(message.SerializePartialToString()[0] & 7 == 2)


def map_entry(field: Any) -> tuple[Any, Any] | None:
    """The fields of the key and the value, if this is a map."""
    entry = field.message_type
    if entry is None or not entry.GetOptions().map_entry:
        return None
    return entry.fields_by_name["key"], entry.fields_by_name["value"]


def is_map(field: Any) -> bool:
    return map_entry(field) is not None


def pair_fields(message: Any) -> tuple[Any, Any] | None:
    """The fields of the key and the value, if a list of this message is one of keys and values."""
    named = message.fields_by_name
    for key in (named[name] for name in ("key", "name") if name in named):
        if key.type == key.TYPE_STRING and not is_repeated(key) and "value" in named:
            return key, named["value"]
    return None


def is_wrapper(message: Any) -> bool:
    return bool(message.file.name == "google/protobuf/wrappers.proto")


def known_fields(message: Any) -> list[Any]:
    """Its fields and the extensions that have been imported, by number."""
    extensions = message.file.pool.FindAllExtensions(message) if message.is_extendable else []
    return sorted([*message.fields, *extensions], key=lambda field: field.number)


def is_bytes(field: Any) -> bool:
    if field.message_type:
        return bool(field.message_type.full_name == "google.protobuf.BytesValue")
    return bool(field.type == field.TYPE_BYTES)


def is_closed(enum: Any) -> bool:
    """Whether protobuf sets aside the numbers that it lacks, as in proto2."""
    closed = getattr(enum, "is_closed", None)
    return bool(enum.file.syntax == "proto2" if closed is None else closed)


def routes(root: Any, wanted: Callable[[Any], bool]) -> dict[Any, list[Any]]:
    """For each message at or below `root` that has any, the fields that are wanted or lead to one."""
    fields = {root: known_fields(root)}
    holders: dict[Any, list[Any]] = {}
    for descriptor in (pending := [root]):
        for inner in filter(None, (field.message_type for field in fields[descriptor])):
            holders.setdefault(inner, []).append(descriptor)
            if inner not in fields:
                fields[inner] = known_fields(inner)
                pending.append(inner)
    leading = [descriptor for descriptor in fields if any(map(wanted, fields[descriptor]))]
    found = set(leading)
    for descriptor in leading:
        leading.extend(new := set(holders.get(descriptor, ())) - found)
        found |= new
    return {
        descriptor: [f for f in fields[descriptor] if wanted(f) or f.message_type in found]
        for descriptor in found
    }


def class_of(descriptor: Any) -> type[Message]:
    from google.protobuf import message_factory

    factory: Any = message_factory
    make = (
        getattr(factory, "GetMessageClass", None)
        or factory.MessageFactory(descriptor.file.pool).GetPrototype
    )
    made: type[Message] = getattr(descriptor, "_concrete_class", None) or make(descriptor)
    return made


def find_class(pool: Any, full_name: str) -> type[Message] | None:
    """A message of this pool or package, or a well-known type, whether imported yet or not."""
    if found := _loaded_class(pool, full_name):
        return found
    for name, module in sys.modules.copy().items():
        if name.endswith(".protos") and getattr(module, "POOL", None) is pool:
            _import_messages(module)
    if full_name.startswith("google.protobuf."):
        for name in _WELL_KNOWN_FILES:
            importlib.import_module(f"google.protobuf.{name}_pb2")
        pool = pool if _loaded_class(pool, full_name) else descriptor_pool.Default()
    return _loaded_class(pool, full_name)


def _loaded_class(pool: Any, full_name: str) -> type[Message] | None:
    try:
        descriptor = pool.FindMessageTypeByName(full_name)
    except (KeyError, TypeError, ValueError):
        return None
    return class_of(descriptor)


@cache
def _import_messages(protos: Any) -> None:
    """All those of a generated package."""
    import pkgutil

    inside = pkgutil.walk_packages(protos.__path__, f"{protos.__name__}.")
    for name in (*(module.name for module in inside), *getattr(protos, "_ELSEWHERE", ())):
        if name.endswith("_pb2"):
            # A module whose types clash with an installed one's stays out.
            with suppress(ImportError, TypeError):
                importlib.import_module(name)
