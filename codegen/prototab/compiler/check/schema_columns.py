"""Checks `fields`: a column for each field of a message, as the schema has them today."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from google.protobuf.descriptor import Descriptor, FieldDescriptor, OneofDescriptor

from prototab.compiler.check.columns import Columns, attribute_name, column_of
from prototab.compiler.check.expressions import fields
from prototab.compiler.check.expressions.checker import Checker
from prototab.compiler.check.nested_columns import nested_column
from prototab.compiler.check.scope import Scope
from prototab.compiler.check.syntax import parse_expression
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Column, FieldMode, FieldPath
from prototab.compiler.operations import cells, messages
from prototab.compiler.operations.type_rules import Misuse, describe
from prototab.compiler.spec import shapes
from prototab.runtime.descriptors import is_map, is_repeated
from prototab.runtime.tables.members import (
    MOST_LEAVES,
    distinct_ids,
    leaf_count,
    may_be_null,
    members,
)
from prototab.schemas.diagnostics import suggest

MOST_COLUMNS = 2000
"""Where messages share others, columns multiply with depth. The deepest are then nested cells."""

_Path = tuple[FieldDescriptor, ...]


class _Found(NamedTuple):
    """A column that has no id yet."""

    id: str
    number: int
    column: Column


def check_fields(
    scope: Scope, listed: Sequence[shapes.Fields], written: Columns
) -> tuple[tuple[e.Binding, ...], Columns, Descriptor]:
    """The values that a row's columns share, all the columns, and the first of the messages."""
    builders = [_built(scope, shape, written) for shape in listed]
    found = [(shape, each) for shape, b in zip(listed, builders, strict=True) for each in b.found()]
    uses = Counter(map(_folded, written))
    for builder in builders:
        uses.update({_folded(each.id) for each in builder.found()})
    wanted = [
        ((shape.prefix or "") * (uses[_folded(each.id)] > 1) + each.id, each.number)
        for shape, each in found
    ]
    # There may be any number of spread columns, which would push the fields out of sight.
    last = {id_: column for id_, column in written.items() if column and column.spread}
    columns = {id_: column for id_, column in written.items() if id_ not in last}
    for id_, (shape, (*_, column)) in zip(
        distinct_ids(wanted, written, _folded), found, strict=True
    ):
        source = shape.source("of", "nested") + column.source
        columns[id_] = replace(
            column, id=id_, label=id_, written_id=id_, attribute=attribute_name(id_), source=source
        )
    bindings = tuple(binding for builder in builders for binding in builder.bindings)
    return bindings, columns | last, builders[0].descriptor


def _folded(id_: str) -> str:
    return attribute_name(id_).lower()


def _built(scope: Scope, shape: shapes.Fields, written: Columns) -> "_Builder":
    if shape.of is None:
        raise shape.missing(shape.position, "`fields` needs a message under `of`")
    parsed = parse_expression(shape.of)
    checker = Checker(parsed, scope)
    message = checker.stored(parsed.tree)
    with checker.at(parsed.tree):
        if not isinstance(message.type, t.MessageType):
            hint = "loop over it in `rows`" if isinstance(message.type, t.ListType) else ""
            raise Misuse(f"`fields` takes a message, not {describe(message.type)}", hint)
    descriptor, excepted = message.type.descriptor, set(map(str, shape.except_))
    builder = _Builder(scope, descriptor, excepted, {} if shape.prefix else written)
    if shape.nested:
        builder.add_nested(builder.named("message", message))
    else:
        builder.choose_flattened(descriptor)
        builder.add(builder.named("message", message), descriptor, ())
    for name in shape.except_:
        if name not in builder.names:
            hint = suggest(name, builder.names)
            scope.faults.add(name.position, f"{describe(message.type)} has no field `{name}`", hint)
    return builder


class _Builder:
    def __init__(
        self, scope: Scope, descriptor: Descriptor, excepted: set[str], written: Columns
    ) -> None:
        """A `written` column replaces the field of the same id."""
        self.descriptor = descriptor
        self._scope, self._excepted, self._written = scope, excepted, written
        self._flattened: set[_Path] = set()
        self._fits_structs = True
        self._root: e.Variable | None = None
        self._fields: list[_Found] = []
        self._oneofs: list[_Found] = []
        self.bindings: list[e.Binding] = []
        self.names: dict[str, None] = {}
        """All that `except` may name."""

    def named(self, name: str, value: e.Expression) -> e.Expression:
        if isinstance(value, e.Ref):
            return value
        self.bindings.append(e.Binding(variable := e.Variable(name, value.type), value))
        return e.ref(variable)

    def choose_flattened(self, descriptor: Descriptor) -> None:
        """Level by level, as long as there is room."""
        pending = deque(self._paths(descriptor, ()))
        count, leaves = len(pending) + len(messages.oneofs(descriptor)), 0
        while pending:
            path = pending.popleft()
            if inner := _with_columns(path[-1]):
                below = self._paths(inner, path)
                more = len(below) + len(messages.oneofs(inner)) - 1
                if count + more <= MOST_COLUMNS:
                    self._flattened.add(path)
                    pending += below
                    count += more
                else:
                    leaves += leaf_count(inner)
        self._fits_structs = leaves <= MOST_LEAVES

    def add(self, message: e.Expression, descriptor: Descriptor, above: _Path) -> None:
        scope = self._scope
        if not above and isinstance(message, e.Ref):
            self._root = message.variable
        for oneof in messages.oneofs(descriptor):
            self._add_oneof(message, oneof, above)
        for path in self._paths(descriptor, above):
            field, names = path[-1], _names(path)
            value: e.Expression = fields.read(scope, message, field)
            inner = field.message_type
            if inner and not is_repeated(field) and not messages.is_value(inner):
                value = fields.read_if_set(scope, message, field)
                if path in self._flattened:
                    self.add(self.named("_".join(names), value), inner, path)
                    continue
                if not (_with_columns(field) and self._fits_structs):
                    value = cells.as_json(value, scope.catalog.hex_fields)
            value = fields.plain_value(scope, value)
            column = self._column(names, value, scope.catalog.comment(field))
            self._fields.append(self._found(column, path, _mode(scope, field, column)))

    def add_nested(self, message: e.Expression) -> None:
        for id_, field in members(self.descriptor):
            if self._is_shown((id_,), field.name, *[field.full_name] * field.is_extension):
                column = nested_column(self._scope, message, field)
                self._fields.append(_Found(id_, field.number, column))

    def found(self) -> list[_Found]:
        return self._fields + self._oneofs

    def _column(self, names: tuple[str, ...], value: e.Expression, doc: str) -> Column:
        column = column_of(self._scope, "_".join(names), value)
        return replace(column, doc=doc, source=".".join(names))

    def _found(self, column: Column, path: _Path, mode: FieldMode | None) -> _Found:
        if self._root and mode and not any(field.is_extension for field in path):
            numbers = tuple(field.number for field in path)
            column = replace(column, path=FieldPath(self._root, mode, numbers))
        return _Found(column.id, path[-1].number, column)

    def _add_oneof(self, message: e.Expression, oneof: OneofDescriptor, above: _Path) -> None:
        if self._is_shown(names := (*_names(above), oneof.name)):
            first = min(oneof.fields, key=lambda field: field.number)
            doc = f"The member of `{oneof.name}` that is set."
            column = self._column(names, fields.member_set(message, oneof), doc)
            self._oneofs.append(self._found(column, (*above, first), "oneof"))

    def _paths(self, descriptor: Descriptor, above: _Path) -> list[_Path]:
        """To the message's fields that the table shows."""
        return [
            (*above, field)
            for field in messages.all_fields(descriptor)
            if self._is_shown(_names((*above, field)), *[field.full_name] * field.is_extension)
            and not (is_repeated(field) and field.message_type and not is_map(field))
        ]

    def _is_shown(self, names: tuple[str, ...], *full_name: str) -> bool:
        spellings = ["_".join(names), ".".join(names), *full_name]
        self.names |= dict.fromkeys(spellings)
        return self._excepted.isdisjoint(spellings) and spellings[0] not in self._written


def _with_columns(field: FieldDescriptor) -> Descriptor | None:
    """The field's message, if it can be flattened."""
    inner = field.message_type
    if not inner or is_repeated(field) or messages.is_value(inner):
        return None
    return inner if messages.all_fields(inner) and not messages.has_no_fixed_form(inner) else None


def _mode(scope: Scope, field: FieldDescriptor, column: Column) -> FieldMode | None:
    """None if the cell is more than the field as a struct would hold it."""
    inner = field.message_type
    if is_repeated(field):
        return "plain" if column.kind == "nested" else None
    if inner and not messages.is_value(inner) and column.kind == "str":
        return "json"
    if scope.reads_defaults and fields.follows_unset(field):
        return None
    return "optional" if may_be_null(field) else "plain"


def _names(path: _Path) -> tuple[str, ...]:
    return tuple(field.name for field in path)
