"""Checks `hex_fields` and `base64_fields` against the schema: a misspelt name would do nothing."""

from collections.abc import Iterator

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.schemas import declarations
from prototab.schemas.config import Config
from prototab.schemas.descriptors import named_messages, qualify
from prototab.schemas.diagnostics import Faults, suggest
from prototab.schemas.schema import Schema


def check_hex_fields(config: Config, schema: Schema) -> None:
    if not (config.hex_fields or config.base64_fields):
        return
    known, faults = names_of_bytes(schema), Faults()
    for key, names in ("hex_fields", config.hex_fields), ("base64_fields", config.base64_fields):
        for name in (name for name in names if name not in known):
            message = f"`{key}` names `{name}`, which is no bytes field of the protos"
            faults.add(config.position(key), message, suggest(name, known))
    faults.raise_any()


def names_of_bytes(schema: Schema) -> list[str]:
    """Each one's name, and its full name."""
    return [name for file in schema.files for name in _names_of_bytes(file.descriptor)]


def _names_of_bytes(file: FileDescriptorProto) -> Iterator[str]:
    scopes: list[tuple[str, declarations.Scope]] = [(file.package, file)]
    scopes += named_messages(file, file.package)
    for scope_name, scope in scopes:
        for _, field in declarations.own_fields(scope):
            # A map or a wrapper may hold bytes one level down.
            if field.type == field.TYPE_BYTES or field.type_name.endswith(("Entry", ".BytesValue")):
                yield from (field.name, qualify(scope_name, field.name))
