"""Checks `fields`: a column for each field of a message, as the schema has them today."""

from collections.abc import Iterator
from dataclasses import replace

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from prototab.compiler.check.columns import Columns, attribute_name, column_of
from prototab.compiler.check.expressions import fields
from prototab.compiler.check.expressions.checker import Checker
from prototab.compiler.check.scope import Scope
from prototab.compiler.check.syntax import parse_expression
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Column
from prototab.compiler.operations import cells, messages
from prototab.compiler.operations.type_rules import Misuse, describe
from prototab.compiler.spec import shapes
from prototab.runtime.descriptors import is_repeated
from prototab.schemas.diagnostics import suggest

_Path = tuple[FieldDescriptor, ...]


def check_fields(
    scope: Scope, shape: shapes.Fields, written: Columns
) -> tuple[tuple[e.Binding, ...], Columns]:
    """The columns that follow the written ones, and the values that they share in a row."""
    if shape.of is None:
        raise shape.missing(shape.position, "`fields` needs a message under `of`")
    parsed = parse_expression(shape.of)
    checker = Checker(parsed, scope)
    message = checker.stored(parsed.tree)
    with checker.at(parsed.tree):
        if not isinstance(message.type, t.MessageType):
            hint = "loop over it in `rows`" if isinstance(message.type, t.ListType) else ""
            raise Misuse(f"`fields` takes a message, not {describe(message.type)}", hint)
    builder = _Builder(scope, {str(name) for name in shape.except_}, written)
    builder.add(builder.named("message", message), message.type.descriptor, ())
    for name in shape.except_:
        if name not in builder.names:
            hint = suggest(name, builder.names)
            scope.faults.add(name.position, f"{describe(message.type)} has no field `{name}`", hint)
    source = shape.source("of")
    columns = {id_: replace(c, source=source + c.source) for id_, c in builder.columns.items()}
    return tuple(builder.bindings), {**columns}


class _Builder:
    def __init__(self, scope: Scope, excepted: set[str], written: Columns) -> None:
        self._scope, self._excepted, self._written = scope, excepted, written
        self._attributes = set(map(attribute_name, written))
        self.bindings: list[e.Binding] = []
        self.columns: dict[str, Column] = {}
        self.names: dict[str, None] = {}
        """All that `except` may name."""

    def named(self, name: str, value: e.Expression) -> e.Expression:
        if isinstance(value, e.Ref):
            return value
        self.bindings.append(e.Binding(variable := e.Variable(name, value.type), value))
        return e.ref(variable)

    def add(self, message: e.Expression, descriptor: Descriptor, above: _Path) -> None:
        for field in messages.all_fields(descriptor):
            path = (*above, field)
            self.names |= dict.fromkeys(_spellings(path))
            left_out = is_repeated(field) and field.message_type and not _is_map(field)
            if (
                left_out
                or self._excepted.intersection(_spellings(path))
                or _id(path) in self._written
            ):
                continue
            value: e.Expression = fields.read(self._scope, message, field)
            inner = field.message_type
            if inner and not is_repeated(field) and not messages.is_value(inner):
                value = fields.read_if_set(self._scope, message, field)
                if messages.all_fields(inner) and not messages.has_no_fixed_form(inner):
                    self.add(self.named(_id(path), value), inner, path)
                    continue
                value = cells.as_json(value, self._scope.catalog.hex_fields)
            self._add_column(path, fields.plain_value(self._scope, value))

    def _add_column(self, path: _Path, value: e.Expression) -> None:
        id_ = _id(path)
        # The field with the lower number keeps the name, so that a new one renames no column.
        while attribute_name(id_) in self._attributes:
            id_ += f"_{path[-1].number}"
        self._attributes.add(attribute_name(id_))
        self.columns[id_] = replace(
            column_of(self._scope, id_, value),
            doc=self._scope.catalog.comment(path[-1]),
            source=".".join(field.name for field in path),
        )


def _is_map(field: FieldDescriptor) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def _id(path: _Path) -> str:
    return "_".join(field.name for field in path)


def _spellings(path: _Path) -> Iterator[str]:
    yield _id(path)
    yield ".".join(field.name for field in path)
    if path[-1].is_extension:
        yield path[-1].full_name
