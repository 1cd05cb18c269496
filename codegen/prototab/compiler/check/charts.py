"""Checks a table's charts against its columns and properties."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from prototab.compiler.check.columns import Columns, find_column
from prototab.compiler.model.tools import Column
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.runtime.tables.shape import Chart, Match, Roof, Zeros
from prototab.schemas.diagnostics import Faults, fault, suggest


def check_charts(
    faults: Faults, columns: Columns, properties: Collection[str], written: list[shapes.Chart]
) -> tuple[Chart, ...]:
    charts = []
    for shape in written:
        _check_axes(faults, columns, shape)
        where = tuple(_matches(faults, columns, shape))
        roofs = tuple(_roofs(faults, properties, shape))
        for key in shape.written("top"):
            if shape.written("limit"):
                hint = "`top` draws the largest rows and `limit` the first; keep one"
                faults.add(key.position, "`top` cannot stand beside `limit`", hint)
            elif shape.top == 0:
                faults.add(key.position, "`top` must be at least 1")
        for key in shape.written("per") if shape.written("top") else ():
            faults.add(key.position, "`per` cannot stand beside `top`", "sort, and use `limit`")
        if not (shape.kind and shape.x and shape.y):
            faults.extend(shape.missing(shape.position, "a chart needs `kind`, `x` and `y`"))
            continue
        charts.append(
            Chart(
                kind=shape.kind,
                x=str(shape.x),
                y=tuple(map(str, shape.y)),
                title=str(shape.title or ""),
                by=shape.by and str(shape.by),
                log_x=shape.log_x,
                log_y=shape.log_y,
                limit=shape.limit,
                top=shape.top,
                where=where,
                roofs=roofs,
                zeros=_zeros(faults, columns, shape),
                per=shape.per and str(shape.per),
            )
        )
    return tuple(charts)


def with_new_ids(chart: Chart, new: Callable[[str], str]) -> Chart:
    return chart._replace(
        x=new(chart.x),
        y=tuple(map(new, chart.y)),
        by=chart.by and new(chart.by),
        per=chart.per and new(chart.per),
        where=tuple(match._replace(column=new(match.column)) for match in chart.where),
        zeros=chart.zeros
        and chart.zeros._replace(share_of=chart.zeros.share_of and new(chart.zeros.share_of)),
    )


def _check_axes(faults: Faults, columns: Columns, shape: shapes.Chart) -> None:
    numbers = [*shape.y, *([shape.x] if shape.x and (shape.log_x or shape.roofs) else [])]
    for name in filter(None, [shape.x, *shape.y, shape.by, shape.per]):
        with faults.collect():
            column = find_column(columns, name, name)
            if name in numbers and column.type != "number":
                message = f"this axis takes a number column, and `{name}` is a {column.type}"
                faults.add(name.position, message)


def _matches(faults: Faults, columns: Columns, shape: shapes.Chart) -> Iterator[Match]:
    for equal, written in (True, shape.where), (False, shape.except_):
        for name, text in written.items():
            with faults.collect():
                yield Match(str(name), _cell(find_column(columns, name, name), text), equal)


def _cell(column: Column, text: Scalar) -> str | int | float | bool:
    """The value that the text stands for in this column."""
    if column.kind == "str":
        return str(text)
    if column.type == "boolean" and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if column.type not in ("number", "boolean"):
        message = f"`{column.id}` is not a column of text, numbers or booleans"
        raise fault(text.position, message, "add a column that says which rows to draw")
    for read in (int, float) if column.type == "number" else ():
        with suppress(ValueError, OverflowError):
            if math.isfinite(number := read(text)):
                return number
    raise fault(
        text.position, f"`{column.id}` is a {column.type} column, and `{text}` is no {column.type}"
    )


def _roofs(faults: Faults, properties: Collection[str], shape: shapes.Chart) -> Iterator[Roof]:
    for key in shape.written("roofs"):
        if shape.kind in ("bar", "stacked_bar"):
            faults.add(key.position, "`roofs` goes with a `scatter` or a `line`")
    for label, corner in shape.roofs.items():
        for name in filter(None, [corner.x, corner.y]):
            if name not in properties:
                faults.add(name.position, f"unknown property `{name}`", suggest(name, properties))
        if corner.x and corner.y:
            yield Roof(str(label), str(corner.x), str(corner.y))
        else:
            faults.extend(corner.missing(label.position, "a roof needs `x` and `y`"))


def _zeros(faults: Faults, columns: Columns, shape: shapes.Chart) -> Zeros | None:
    if shape.zeros is None:
        return None
    if not shape.log_y:
        faults.add(shape.zeros.position, "`zeros` goes with `log_y`", "other axes draw a zero")
    if name := shape.zeros.share_of:
        with faults.collect():
            if (type_ := find_column(columns, name, name).type) != "number":
                faults.add(name.position, f"`share_of` takes numbers, and `{name}` is a {type_}")
    return Zeros(str(shape.zeros.note or ""), name and str(name))
