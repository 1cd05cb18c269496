"""TypeScript types for the JSON of a project's tools."""

import json
import re
from collections.abc import Iterable, Iterator

from prototab.compiler.backends.escape import comment
from prototab.compiler.backends.templates import render
from prototab.compiler.model import types as t
from prototab.compiler.model.project import Project
from prototab.compiler.model.tools import Column, Param, Property, Table, TableGroup, Tool

_TYPES = {"datetime": "DateText", "date": "DateText"}
_PARAM_TYPES = {"int": "number", "float": "number", "bool": "boolean"}


def emit_typescript(project: Project) -> str:
    tools = [tool for tool in project.tools if tool.input]
    positions = _block(f"{_key(tool.name)}: {_positions(tool)}," for tool in tools)
    package = project.config.package
    return render("tables.ts.jinja", package=package, tools=map(_tool, tools), positions=positions)


def _tool(tool: Tool) -> dict[str, object]:
    return {
        "key": _key(tool.name),
        "doc": _doc(tool.doc),
        "params": _block(map(_param, tool.params)) if tool.params else "Record<string, never>",
        "tables": [_table(table) for table in tool.tables if table.columns],
        "json": _json(tool),
    }


def _table(table: Table) -> dict[str, str]:
    members = [_column(column) for column in table.columns if not column.is_many]
    if any(column.is_many for column in table.columns):
        members.append("[id: string]: string | number | boolean | null | undefined;")
    cells = [f"Cell<{_cell(column)}>," for column in table.fixed_columns]
    if len(cells) < len(table.columns):
        cells.append("...Cell<string | number | boolean | null>[],")
    return {
        "key": _key(table.name),
        "doc": _doc(table.doc),
        "row": _block(members),
        "properties": _block(map(_property, table.properties)),
        "cells": _block(cells, "[]"),
    }


def _column(column: Column) -> str:
    doc = column.doc or column.comment or (column.label if column.label != column.id else "")
    return _member(column.id, _cell(column), column.when is not None, doc)


def _cell(column: Column) -> str:
    """JSON has null for NaN and infinities."""
    is_null = column.nullable or isinstance(column.holds, t.FloatType)
    return _TYPES.get(column.type, column.type) + " | null" * is_null


def _property(each: Property) -> str:
    """One that is null is left out."""
    type_ = _TYPES.get(each.type, each.type) + " | null" * isinstance(each.value.type, t.FloatType)
    return _member(each.name, type_, each.value.type.nullable)


def _param(param: Param) -> str:
    rules = param.rules
    type_ = " | ".join(map(json.dumps, rules.choices)) or _PARAM_TYPES.get(
        str(rules.kind), "string"
    )
    type_ = f"Array<{type_}>" if rules.many else type_
    return _member(param.name, type_ + " | null" * rules.nullable, not rules.required, rules.doc)


def _json(tool: Tool) -> str:
    """The tables keep their places up to the first that an input can drop or repeat."""
    if tool.json == "trace":
        return "Trace"

    def type_of(table: Table, keeps_place: bool) -> Iterator[str]:
        if table.columns:
            yield f"Table<{json.dumps(tool.name)}, {json.dumps(table.name)}>"
        if not table.columns or (table.conditional and keeps_place):
            yield "NoTable"

    if tool.json == "table":
        return " | ".join(type_of(next(tool.tables), keeps_place=True))
    placed: list[str] = []
    rest: list[str] = []
    for entry in tool.entries:
        if isinstance(entry, TableGroup):
            rest += (name for table in entry.tables for name in type_of(table, table.placeholder))
        elif rest or (entry.conditional and not entry.placeholder):
            rest += type_of(entry, entry.placeholder)
        else:
            placed.append(" | ".join(type_of(entry, keeps_place=True)))
    tail = [f"...Array<{' | '.join(dict.fromkeys(rest))}>"] if rest else []
    return _block((f"{item}," for item in placed + tail), "[]")


def _positions(tool: Tool) -> str:
    def of_table(table: Table) -> str:
        return _block(f"{_key(column.id)}: {at}," for at, column in enumerate(table.fixed_columns))

    tables = (table for table in tool.tables if table.columns)
    return _block(f"{_key(table.name)}: {of_table(table)}," for table in tables)


def _member(name: str, type_: str, optional: bool, doc: str = "") -> str:
    return "\n".join(filter(None, [_doc(doc), f"{_key(name)}{'?' * optional}: {type_};"]))


def _block(items: Iterable[str], brackets: str = "{}") -> str:
    lines = "".join(f"\n  {line}" for item in items for line in item.split("\n"))
    return f"{brackets[0]}{lines}\n{brackets[1]}" if lines else brackets


def _key(name: str) -> str:
    if name == "__proto__":  # As a plain key, it would set the object's prototype.
        return '["__proto__"]'
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else json.dumps(name)


def _doc(text: str) -> str:
    return "/** {} */".format(comment(text).replace("*/", "* /")) if text.strip() else ""
