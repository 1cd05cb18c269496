"""Checks a table's columns, and the keys that refer to them."""

import re
from collections.abc import Mapping
from dataclasses import replace

from prototab.compiler.check import spread
from prototab.compiler.check.blocks import Block, check_block
from prototab.compiler.check.cells import (
    CELL_KEYS,
    check_condition,
    check_text,
    check_typed,
    gviz_type,
    is_markup,
)
from prototab.compiler.check.scope import Scope
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Column
from prototab.compiler.model.variables import free_variables
from prototab.compiler.operations import cells, conversions, messages
from prototab.compiler.operations.coercions import as_value, tuple_of
from prototab.compiler.operations.type_rules import is_scalar
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.runtime.tables.shape import Compared, SortKey
from prototab.schemas.diagnostics import Faults, UserError, fault, suggest
from prototab.schemas.names import identifier

Columns = dict[str, Column | None]
"""By id; None for one whose fault has been reported."""


def attribute_name(id_: str) -> str:
    """A named tuple takes no field that starts with an underscore."""
    name = identifier(id_)
    return f"column{name}" if name.startswith("_") else name


def check_columns(block: Block, written: Mapping[Scalar, shapes.Column]) -> Columns:
    columns: Columns = {}
    for id_, shape in written.items():
        columns[id_] = None
        with block.row.faults.collect():
            columns[id_] = _check_column(block, id_, shape)
    return columns


def check_attributes(faults: Faults, columns: Columns) -> None:
    first_with: dict[str, str] = {}
    for id_ in columns:
        name = attribute_name(id_)
        if first_with.setdefault(name, id_) != id_ and isinstance(id_, Scalar):
            message = f"duplicate column: `{first_with[name]}` and `{id_}` are both `row.{name}`"
            faults.add(id_.position, message, "give one another id")


def find_column(columns: Columns, name: str, written: Scalar, offset: int = 0) -> Column:
    position = written.position_at(offset)
    if name not in columns:
        raise fault(position, f"unknown column `{name}`", suggest(name, columns))
    column = columns[name]
    if column is None:
        raise UserError()
    if column.is_many:
        raise fault(position, f"`{name}` stands for many columns, so it cannot be used here")
    return column


def check_order(faults: Faults, columns: Columns, written: list[Scalar]) -> tuple[SortKey, ...]:
    keys = []
    for scalar in written:
        for piece in re.finditer(r"(?:^|(?<=,))\s*([^,]*)", scalar):
            with faults.collect():
                keys.append(_sort_key(columns, piece[1], scalar, piece.start(1)))
    return tuple(keys)


def check_compare(faults: Faults, columns: Columns, written: shapes.Compare) -> Compared:
    if not written.values:
        hint = "list the number columns to add up"
        faults.extend(written.missing(written.position, "`compare` needs `values`", hint))
    for name in *written.per, *written.by:
        with faults.collect():
            find_column(columns, name, name)
    for name in written.values:
        with faults.collect():
            if (type_ := find_column(columns, name, name).type) != "number":
                message = f"`compare` adds up numbers, and `{name}` is a {type_}"
                faults.add(name.position, message, "list it under `by` to match rows by it")
    return Compared(*(tuple(map(str, ids)) for ids in (written.values, written.by, written.per)))


def _sort_key(columns: Columns, text: str, written: Scalar, offset: int) -> SortKey:
    """`text` is an id, which may hold spaces, and perhaps a direction."""
    name, words, descending = text.strip(), text.rsplit(None, 1), False
    if name not in columns and len(words) == 2:
        start, direction = words
        if direction.lower() in ("asc", "desc"):
            name, descending = start, direction.lower() == "desc"
        elif start in columns:
            position = written.position_at(offset + text.rindex(direction))
            raise fault(position, f"unknown direction `{direction}`", "use `asc` or `desc`")
    if find_column(columns, name, written, offset).kind == "nested":
        message = f"`{name}` holds lists, maps or messages, which have no order"
        raise fault(written.position_at(offset), message, "sort by a column made from it")
    return SortKey(name, descending)


def column_of(scope: Scope, id_: str, value: e.Expression) -> Column:
    cell = cells.cell(value, scope.catalog.hex_fields)
    is_json = isinstance(cell.type, t.StrType) and not is_scalar(value.type)
    return column_with(id_, cell, cell.type if is_json else value.type)


def column_with(id_: str, cell: e.Expression, holds: t.Type) -> Column:
    """`holds` is the type before the value became a cell, so a 32-bit float stays one."""
    shown = [inner for inner in cells.inner_types(holds) if isinstance(inner, t.BytesType)]
    return Column(
        id=id_,
        label=id_,
        type=gviz_type(holds),
        kind=cells.kind_of(holds),
        holds=holds,
        attribute=attribute_name(id_),
        written_id=id_,
        value=cell,
        field=shown[0].field if len(shown) == 1 else "",
    )


def _plain_read(value: e.Expression) -> e.Field | None:
    match value:
        case e.Apply(
            _, messages.timestamp_value | messages.duration_value | conversions.widen, [read]
        ):
            return _plain_read(read)
    return value if isinstance(value, e.Field) else None


def _check_column(block: Block, id_: Scalar, shape: shapes.Column) -> Column:
    scope, faults = block.row, block.row.faults
    when = formatted = series = each = None
    with faults.collect():
        when = check_condition(block.once, shape.when)
    if shape.written("spread"):
        return replace(_check_spread(scope, id_, shape), when=when)
    if shape.written("each"):
        if shape.formatted:
            faults.add(shape.formatted.position, "a column with `each` cannot be `formatted`")
        each = check_block(block.once, shape.each, {}, damaged=shape.each is None)
        own = {k: v for k, v in each.row.names.items() if block.once.names.get(k) is not v}
        scope = scope.with_names(own)
        with faults.collect():
            series = _headings(each, id_, shape)
    elif shape.id is not None:
        faults.add(
            shape.id.position, "`id` goes with `each` or `spread`", "a column's id is its key"
        )
    if shape.formatted:
        with faults.collect():
            formatted = check_text(scope, shape.formatted)
    value = check_typed(scope, shape)
    column = column_of(scope, str(id_), value)
    for key, given in ("unit", shape.unit), ("total", shape.total):
        if given and column.type != "number":
            message = f"`{key}` is for numbers, and `{id_}` is a {column.type}"
            faults.add(shape.written(key)[0].position, message)
    source_keys = [*CELL_KEYS, "formatted", "each", "id"]
    if series:
        source_keys.append("label")  # Only a series computes its labels.
    return replace(
        column,
        label=str(id_ if shape.label is None or series else shape.label),
        comment=scope.catalog.comment(read.descriptor) if (read := _plain_read(value)) else "",
        value=_for_each(each, column.value) if each else column.value,
        formatted=formatted,
        when=when,
        role=shape.role and str(shape.role),
        doc=str(shape.doc or ""),
        series=series,
        source=shape.source(*source_keys),
        html=is_markup(faults, shape, value) or (shape.formatted or shape).html is not None,
        unit=shape.unit,
        total=shape.total,
    )


def _check_spread(scope: Scope, id_: Scalar, shape: shapes.Column) -> Column:
    if shape.spread is None:
        raise UserError()
    return replace(
        column_with(str(id_), *spread.check_pairs(scope, shape, shape.spread)),
        spread=spread.check_id(id_, shape.id),
        doc=str(shape.doc or ""),
        source=shape.source("spread", "id", "when"),
        field="",
    )


def _headings(each: Block, id_: Scalar, shape: shapes.Column) -> e.Expression:
    if shape.id is None:
        raise shape.missing(id_.position, "a column with `each` needs an `id`")
    item_id = check_text(each.row, shape.id)
    label = item_id if shape.label is None else check_text(each.row, shape.label)
    pair = tuple_of(item_id, label)
    return e.Comprehension(t.ListType(pair.type), each.loop, pair)


def _for_each(each: Block, value: e.Expression) -> e.Expression:
    """The items are listed apart from their cells, since only those change from row to row."""
    own = e.variables_in(tuple(clause.target for clause in each.loop if isinstance(clause, e.For)))
    used = tuple(variable for variable in own if variable in free_variables(value))
    item = as_value(target := used[0] if len(used) == 1 else used)
    items = e.Comprehension(t.ListType(item.type), each.loop, item)
    return e.Comprehension(t.ListType(value.type), (e.For(target, items),), value)
