"""Lets one tool read a stream of several messages, as one whose fields hold any of them."""

from collections.abc import Callable, Sequence

from google.protobuf.descriptor import Descriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.infer.tables import Table
from prototab.schemas.messages import Schemas

UNION = "prototab_union.Records"


def with_union(schemas: Schemas, messages: Sequence[Descriptor]) -> tuple[Schemas, Descriptor]:
    package, _, name = UNION.partition(".")
    file = FileDescriptorProto(name=f"{package}.proto", package=package)
    file.dependency.extend(dict.fromkeys(message.file.name for message in messages))
    union = file.message_type.add(name=name)
    for number, message in enumerate(messages, 1):
        field = union.field.add(name=f"kind{number}", number=number)
        field.label, field.type = field.LABEL_OPTIONAL, field.TYPE_MESSAGE
        field.type_name = f".{message.full_name}"
    wider = Schemas([*schemas.files, file], schemas.own, schemas.hex_fields, schemas.base64_fields)
    return wider, wider.message(UNION)


def tables_of_union(
    union: Descriptor, tables_of: Callable[[Descriptor], list[Table]]
) -> list[Table]:
    kinds = {field.name: field.message_type for field in union.fields if field.message_type}
    is_short = len({message.name.lower() for message in kinds.values()}) == len(kinds)
    tables = []
    for kind, message in kinds.items():
        for table in tables_of(message):
            table.kind, table.prefix = kind, f"{message.name if is_short else message.full_name}."
            tables.append(table)
    return tables
