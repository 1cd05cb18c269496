"""The columns of `fields` with `nested`: one for each field, with nothing flattened or lost."""

from dataclasses import replace

from google.protobuf.descriptor import FieldDescriptor

from prototab.compiler.check.columns import column_with
from prototab.compiler.check.expressions import fields
from prototab.compiler.check.scope import Scope
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Column, FieldMode, FieldPath
from prototab.compiler.operations import cells, messages
from prototab.runtime.descriptors import has_presence


def nested_column(scope: Scope, message: e.Expression, field: FieldDescriptor) -> Column:
    """It equals the member of the message's struct, as runtime/tables/structs.py makes that."""
    value = cells.with_leaves(_stored(scope, message, field), lambda leaf: _leaf(scope, leaf))
    column = column_with(field.name, cells.plain_cell(value), value.type)
    doc = scope.catalog.comment(field)
    path = None
    if isinstance(message, e.Ref) and not field.is_extension:
        mode: FieldMode = "optional" if has_presence(field) else "plain"
        path = FieldPath(message.variable, mode, (field.number,))
    return replace(column, lossless=column.kind == "nested", path=path, doc=doc, source=field.name)


def _stored(scope: Scope, message: e.Expression, field: FieldDescriptor) -> e.Expression:
    """Null if it is unset, whatever its default. Durations are still messages."""
    if has_presence(field):
        return fields.read_if_set(scope, message, field)
    read = fields.read(scope, message, field)
    if any(map(_is_duration, cells.inner_types(read.stored))):
        return replace(read, type=t.optional(read.stored, read.type.nullable))
    return read


def _leaf(scope: Scope, value: e.Expression) -> e.Expression:
    if _is_duration(value.type):
        return messages.exact_duration(value)
    return fields.plain_value(scope, value)


def _is_duration(type_: t.Type) -> bool:
    return isinstance(type_, t.MessageType) and type_.full_name == "google.protobuf.Duration"
