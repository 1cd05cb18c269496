"""Checks a table's columns, and the keys that refer to them."""

import re
from collections.abc import Mapping

from prototab.check.blocks import Block, check_block
from prototab.check.cells import (
    CELL_KEYS,
    check_cell,
    check_condition,
    check_text,
    is_markup,
    kind_of,
)
from prototab.diagnostics import Faults, UserError, fault, suggest
from prototab.model import expressions as e
from prototab.model import types as t
from prototab.model.names import identifier
from prototab.model.tools import Column, Compared, SortKey
from prototab.model.variables import free_variables
from prototab.operations.coercions import as_value, tuple_of
from prototab.spec import shapes
from prototab.spec.nodes import Scalar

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
    if column.series:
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
    for name in written.by:
        with faults.collect():
            find_column(columns, name, name)
    for name in written.values:
        with faults.collect():
            if (type_ := find_column(columns, name, name).type) != "number":
                message = f"`compare` adds up numbers, and `{name}` is a {type_}"
                faults.add(name.position, message, "list it under `by` to match rows by it")
    return Compared(tuple(map(str, written.by)), tuple(map(str, written.values)))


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
    find_column(columns, name, written, offset)
    return SortKey(name, descending)


def _check_column(block: Block, id_: Scalar, shape: shapes.Column) -> Column:
    scope, faults = block.row, block.row.faults
    when = formatted = series = each = None
    with faults.collect():
        when = check_condition(block.once, shape.when)
    if shape.written("each"):
        if shape.formatted:
            faults.add(shape.formatted.position, "a column with `each` cannot be `formatted`")
        each = check_block(block.once, shape.each, {}, damaged=shape.each is None)
        own = {k: v for k, v in each.row.names.items() if block.once.names.get(k) is not v}
        scope = scope.with_names(own)
        with faults.collect():
            series = _headings(each, id_, shape)
    elif shape.id is not None:
        faults.add(shape.id.position, "`id` goes with `each`", "a column's id is its key")
    if shape.formatted:
        with faults.collect():
            formatted = check_text(scope, shape.formatted)
    value = check_cell(scope, shape)
    type_, kind = kind_of(value.type)
    if shape.unit and type_ != "number":
        message = f"`unit` is for numbers, and `{id_}` is a {type_}"
        faults.add(shape.written("unit")[0].position, message)
    source_keys = [*CELL_KEYS, "formatted", "each", "id"]
    if series:
        source_keys.append("label")  # Only a series computes its labels.
    return Column(
        id=str(id_),
        label=str(id_ if shape.label is None or series else shape.label),
        type=type_,
        kind=kind,
        holds=value.type,
        attribute=attribute_name(id_),
        written_id=str(id_),
        value=_for_each(each, value) if each else value,
        formatted=formatted,
        when=when,
        role=shape.role and str(shape.role),
        doc=str(shape.doc or ""),
        series=series,
        source=shape.source(*source_keys),
        html=is_markup(faults, shape, value) or (shape.formatted or shape).html is not None,
        unit=shape.unit,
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
