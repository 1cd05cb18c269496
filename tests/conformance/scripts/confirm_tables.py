"""Walks a file's message with its own classes, and compares the tables on standard input with it.

Every value in the message must be in a cell, and every other cell must be null or a default.
"""

import base64
import importlib.util
import json
import re
import sys
from collections import Counter
from pathlib import Path

from google.protobuf import descriptor_pool, json_format, message_factory

HEX = {"trace_id", "span_id", "parent_span_id", "traceId", "spanId", "parentSpanId"}
SELF_HOLDING = "opentelemetry.proto.common.v1.AnyValue"


def load(path, module, name):
    # Only the generated modules are wanted, and not what their package imports.
    top = module.partition(".")[0]
    sys.modules[top] = importlib.util.module_from_spec(importlib.util.find_spec(top))
    package = importlib.import_module(module).DESCRIPTOR.package
    descriptor = descriptor_pool.Default().FindMessageTypeByName(
        name if "." in name else f"{package}.{name}"
    )
    message, raw = message_factory.GetMessageClass(descriptor), path.read_bytes()
    if path.suffix.startswith(".json"):
        return [json_format.ParseDict(json.loads(raw, object_hook=with_base64), message())]
    return list(map(message.FromString, after_lengths(raw) if path.suffix == ".be32" else [raw]))


def after_lengths(raw):
    while raw:
        end = 4 + int.from_bytes(raw[:4], "big")
        yield raw[4:end]
        raw = raw[end:]


def with_base64(values):
    return {
        key: base64.b64encode(bytes.fromhex(value)).decode() if key in HEX else value
        for key, value in values.items()
    }


def cell(field, value):
    if field.message_type:
        return json_format.MessageToDict(value, preserving_proto_field_name=True)
    if field.enum_type:
        return field.enum_type.values_by_number[value].name
    if isinstance(value, bytes):
        return value.hex() if field.name in HEX else base64.b64encode(value).decode()
    return value


def flatten(message, names, prefix, cells, lists):
    set_fields = dict(message.ListFields())
    plain = [f for f in message.DESCRIPTOR.fields if not (f.has_presence or f.is_repeated)]
    for field, value in ({f: getattr(message, f.name) for f in plain} | set_fields).items():
        inner = field.message_type
        if inner and field.is_repeated:
            lists.append(((*names, field.name), value))
        elif inner and inner.full_name != SELF_HOLDING:
            flatten(value, (*names, field.name), f"{prefix}{field.name}_", cells, lists)
        elif field.is_repeated:
            cells[prefix + field.name] = [cell(field, item) for item in value]
        else:
            cells[prefix + field.name] = cell(field, value)
    for field in message.DESCRIPTOR.fields:
        if field.has_default_value and field not in set_fields and not field.containing_oneof:
            cells[prefix + field.name] = cell(field, field.default_value)
    for oneof in message.DESCRIPTOR.oneofs:
        if not oneof.name.startswith("_"):
            cells[prefix + oneof.name] = message.WhichOneof(oneof.name)


def compare(message, table, names, positions):
    cells, lists = dict(positions), []
    flatten(message, names, "", cells, lists)
    if cells:
        row = tables[table][seen[table]]
        seen[table] += 1
        assert set(cells) <= set(row), (table, set(cells) - set(row))
        for column, value in row.items():
            expected = cells.get(column)
            value = json.loads(value) if isinstance(expected, dict) else value
            assert value == expected or (expected is None and value == []), (
                table,
                column,
                value,
                expected,
            )
            counts["cells"] += 1
    for path, items in lists:
        name = next(n for n in ("_".join(path[at:]) for at in range(len(path))) if n in tables)
        for position, item in enumerate(items):
            compare(item, name, path, {**positions, f"{name}_index": position})


tables, seen, counts = json.load(sys.stdin), Counter(), Counter()
path = Path(sys.argv[1])
for number, root in enumerate(load(path, *sys.argv[2:])):
    first = re.sub(r"(?<!^)(?=[A-Z])", "_", root.DESCRIPTOR.name).lower()
    compare(root, first, (), {f"{first}_index": number} if path.suffix == ".be32" else {})
assert seen == {name: len(rows) for name, rows in tables.items() if any(rows)}
print(json.dumps({"rows": seen.total(), **counts}))
