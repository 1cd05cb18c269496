"""The values of options. A custom option is only bytes until the file that defines it is loaded."""

import contextlib
from collections.abc import Mapping
from typing import Any

from google.protobuf import descriptor_pool, message_factory, text_encoding, text_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.message import DecodeError, Message

from prototab.runtime.descriptors import is_repeated
from prototab.schemas.descriptors import definitions, imported_by, public_imports, unknown_fields


class OptionPools:
    """Pools of the files that define options: one for each set, as numbers may clash."""

    def __init__(self, files: Mapping[str, FileDescriptorProto]) -> None:
        self._files = files
        self._defining = {name for name, file in files.items() if _defines_options(file)}
        self._pools: dict[frozenset[str], descriptor_pool.DescriptorPool] = {}

    def parse(self, options: Message, file: FileDescriptorProto) -> Message:
        """`options`, with the custom ones that `file` can see made known."""
        if not (unknown_fields(options) or options.HasField("features")):
            return options
        try:
            descriptor = self._pool(file).FindMessageTypeByName(options.DESCRIPTOR.full_name)
            parsed = message_factory.GetMessageClass(descriptor)()
            parsed.ParseFromString(options.SerializeToString())
        except (KeyError, DecodeError):
            return options
        return parsed

    def _pool(self, file: FileDescriptorProto) -> descriptor_pool.DescriptorPool:
        visible, waiting = {file.name}, imported_by(file)
        while waiting:
            if (name := waiting.pop()) in self._files and name not in visible:
                visible.add(name)
                waiting += public_imports(self._files[name])
        key = frozenset(visible & self._defining)
        if key not in self._pools:
            self._pools[key] = pool = descriptor_pool.DescriptorPool()
            tried: set[str] = set()
            for name in sorted(key):
                # A file whose imports are missing leaves its options unknown, which is reported.
                with contextlib.suppress(KeyError, TypeError):
                    self._add(name, pool, tried)
                    message_factory.GetMessageClassesForFiles([name], pool)
        return self._pools[key]

    def _add(self, name: str, pool: descriptor_pool.DescriptorPool, tried: set[str]) -> None:
        if name not in tried:
            tried.add(name)
            for dependency in self._files[name].dependency:
                self._add(dependency, pool, tried)
            pool.AddSerializedFile(self._files[name].SerializeToString())


def _defines_options(file: FileDescriptorProto) -> bool:
    return any(
        isinstance(definition, FieldDescriptorProto)
        and definition.extendee.startswith(".google.protobuf.")
        for _, definition in definitions(file, file.package)
    )


def quoted(value: str | bytes) -> str:
    """A string literal of the protobuf language."""
    if isinstance(value, str) and value.isprintable():
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    data = value.encode() if isinstance(value, str) else value
    return f'"{text_encoding.CEscape(data, as_utf8=False)}"'


def items_of(field: Any, value: Any) -> list[Any]:
    return list(value) if is_repeated(field) else [value]


def literal(field: Any, value: Any) -> str:
    if isinstance(value, Message):
        text = text_format.MessageToString(value, as_utf8=True).split("\n")[:-1]
        if len(text) == 1:
            return f"{{{text[0]}}}"
        return "\n".join(["{", *(f"  {line}" for line in text), "}"]) if text else "{}"
    if isinstance(value, str | bytes):
        return quoted(value)
    if field.type == FieldDescriptor.TYPE_ENUM and value in field.enum_type.values_by_number:
        return str(field.enum_type.values_by_number[value].name)
    return str(value).lower()
