"""Builds the classes of a message module from its descriptor."""

import re
from collections.abc import Iterable
from types import ModuleType
from typing import Any

import google.protobuf
from google.protobuf import descriptor_pool, message, reflection, symbol_database
from google.protobuf.internal import api_implementation
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

# Descriptors are typed as Any: their classes differ between upb and pure Python.

_VERSION = tuple(map(int, re.findall(r"\d+", google.protobuf.__version__)[:2]))
_PURE_PYTHON = api_implementation.Type() == "python"


def require_protobuf(package: str, floor: tuple[int, int]) -> None:
    """Refuses a protobuf release that would crash, or silently write wrong bytes."""
    if _VERSION < floor:
        needed = ".".join(map(str, floor))
        raise ImportError(
            f"{package} needs protobuf {needed} or later, but {google.protobuf.__version__}"
            f' is installed: run `pip install "protobuf>={needed}"`'
        )


def define(
    module: dict[str, Any], pool: Any, descriptor: bytes, public: Iterable[ModuleType] = ()
) -> None:
    """Adds a file to the pool, and its declarations to the module's globals.

    `public` has the modules of the files that it re-exports.
    """
    for imported in public:
        module.update(_exports(imported))
    name = module["__name__"]
    file = _add_file(pool, descriptor, name)
    for enum in file.enum_types_by_name.values():
        module[enum.name] = EnumTypeWrapper(enum)
        module.update({value.name: value.number for value in enum.values})
    for extension in file.extensions_by_name.values():
        module[f"{extension.name.upper()}_FIELD_NUMBER"] = extension.number
        module[extension.name] = extension
    for declared in file.message_types_by_name.values():
        module[declared.name] = _message_class(declared, name, declared.name)
    module["DESCRIPTOR"] = file
    if _PURE_PYTHON:
        from . import pure_python

        pure_python.complete(file, register_extensions=_VERSION < (4, 25))


class _SchemaClash(ImportError, TypeError):
    """Also a TypeError, which is what protobuf raises for it."""


def _add_file(pool: Any, descriptor: bytes, module: str) -> Any:
    try:
        if _PURE_PYTHON:
            _refuse_another_copy(pool, descriptor)
        return pool.AddSerializedFile(descriptor)
    except Exception as error:  # Pure Python has further classes for it.
        is_clash = re.search(r"duplicate|conflict|already|both try", str(error), re.IGNORECASE)
        if not is_clash or pool is not descriptor_pool.Default():
            raise
        raise _SchemaClash(
            f"{module} clashes with another copy of its schema in this process ({error})."
            ' To load both, generate the package with `pool = "private"` in [tool.prototab].'
        ) from None


def _refuse_another_copy(pool: Any, descriptor: bytes) -> None:
    """Pure Python would silently hand out the classes of the copy that was loaded first."""
    from google.protobuf.descriptor_pb2 import FileDescriptorProto

    ours = FileDescriptorProto.FromString(descriptor)
    try:
        loaded = pool.FindFileByName(ours.name)
    except KeyError:
        return
    if FileDescriptorProto.FromString(loaded.serialized_pb) != ours:
        raise TypeError(f"duplicate file name {ours.name}")


def borrow(pool: Any, installed: Any) -> bytes:
    """The descriptor of an installed file, for a private pool.

    The installed release may import files that the package was not generated with.
    """
    for imported in installed.dependencies:
        try:
            pool.FindFileByName(imported.name)
        except KeyError:
            define({"__name__": __name__}, pool, borrow(pool, imported))
    descriptor: bytes = installed.serialized_pb
    return descriptor


def _exports(module: ModuleType) -> dict[str, Any]:
    return {name: value for name, value in vars(module).items() if not name.startswith("_")}


def _message_class(descriptor: Any, module: str, qualified_name: str) -> Any:
    members = {
        nested.name: _message_class(nested, module, f"{qualified_name}.{nested.name}")
        for nested in descriptor.nested_types
    }
    members.update(DESCRIPTOR=descriptor, __module__=module, __qualname__=qualified_name)
    members.update(__reduce__=_reduce)
    metaclass: Any = reflection.GeneratedProtocolMessageType
    made = metaclass(descriptor.name, (message.Message,), members)
    if _PURE_PYTHON:
        made.DESCRIPTOR = descriptor  # An enum value of this name has replaced it.
    if descriptor.file.pool is descriptor_pool.Default():
        symbol_database.Default().RegisterMessage(made)
    elif _PURE_PYTHON and descriptor.full_name == "google.protobuf.Any":
        made.__eq__ = _same_payload
    return made


def _same_payload(self: Any, other: Any) -> bool:
    # The usual method looks the payload's type up in the default pool, and raises KeyError.
    return type(other) is type(self) and self.ListFields() == other.ListFields()


def _reduce(self: Any) -> tuple[object, ...]:
    # The inherited method looks nested messages up in the default pool, without importing them.
    return type(self), (), self.__getstate__()
