"""The contract of a checked tool."""

import hashlib
import json
from collections.abc import Iterator

from prototab.compiler.model import expressions as e
from prototab.compiler.model.tools import Column, Param, Property, Table, TableGroup, Tool
from prototab.compiler.operations.cells import spelt_out
from prototab.versions.contract import model
from prototab.versions.contract.digests import Digests


def tool_contract(tool: Tool) -> model.ToolContract:
    digests = Digests(param.variable for param in tool.params)
    digests.of(*tool.bindings)
    message, inside, sources = "", [], [tool.source]
    if tool.input:
        message = tool.input.message.full_name
        message = f"list[{message}]" if tool.input.many else message
        inside = [f"{holder.full_name}.{field}" for holder, field in tool.input.inside]
        sources.append(tool.input.reader or "")
    if tool.trace:
        sources.append(tool.trace.source)
    if tool.meta:
        sources.append(json.dumps(dict(tool.meta), sort_keys=True))
    return model.ToolContract(
        name=tool.name,
        formerly=tool.formerly,
        input=message,
        inside=tuple(inside),
        files=tool.files,
        json=tool.json,
        trace=tool.trace is not None,
        doc=tool.doc,
        source="\n".join(filter(None, sources)),
        tables=tuple(_tables(tool, digests)),
        functions=_functions(tool.bindings, tool.trace),
        unset="default" if tool.reads_defaults else "null",
        defaults=_defaults(tool),
        reader=(tool.input and tool.input.reader) or "",
        framing=(tool.input and tool.input.framing) or "",
        meaning=digests.of(tool.trace),
        params=tuple(map(_param, tool.params)),
        marks=tool.input.marks if tool.input else (),
        growing=bool(tool.input and tool.input.growing),
        by_folder=bool(tool.input and tool.input.by_folder),
    )


def _param(param: Param) -> model.ParamContract:
    rules = param.rules
    default = None if rules.required else repr(rules.default)
    return model.ParamContract(param.name, param.type, default, rules.doc)


def _tables(tool: Tool, digests: Digests) -> Iterator[model.TableContract]:
    for entry in tool.entries:
        if isinstance(entry, TableGroup):
            yield from (_table(table, entry, digests) for table in entry.tables)
        else:
            yield _table(entry, None, digests)


def _table(table: Table, group: TableGroup | None, digests: Digests) -> model.TableContract:
    repetition = group and (group.loop, group.key)
    keys = digests.of(*group.loop, group.key) if group else None
    limit = table.limit if isinstance(table.limit, e.Expression) else None
    meaning = digests.of(*table.head, *table.body_head, *table.loop, limit)
    return model.TableContract(
        name=table.name,
        row_class=table.row_class,
        group=group.name if group else "",
        placeholder=table.placeholder,
        conditional=table.conditional,
        doc=table.doc,
        source=f"{group.source}\n{table.source}" if group else table.source,
        columns=tuple(_column(column, digests) for column in table.columns),
        properties=tuple(_property(each, digests) for each in table.properties),
        functions=_functions(table.head, table.body_head, table.loop, repetition),
        meaning=meaning,
        keys=keys,
    )


def _property(each: Property, digests: Digests) -> model.PropertyContract:
    return model.PropertyContract(
        each.name,
        each.type,
        each.conditional,
        each.source,
        _functions(each),
        digests.of(each.value),
    )


def _column(column: Column, digests: Digests) -> model.ColumnContract:
    return model.ColumnContract(
        id=column.id,
        label=column.label,
        type=column.type,
        kind=column.kind,
        role=column.role or "",
        attribute=column.attribute,
        series=column.is_many,
        conditional=column.when is not None,
        doc=column.doc,
        source=column.source,
        functions=_functions(column),
        nullable=column.nullable,
        cell_type=spelt_out(column.holds) + " (nested)" * column.lossless,
        meaning=digests.of(column.value, column.formatted, column.when),
        series_ids=_series_ids(column, digests),
        total=column.total,
    )


def _defaults(tool: Tool) -> str:
    reads = (
        node for node in e.reachable(tool) if isinstance(node, e.Field) and node.default_if_unset
    )
    names = sorted({read.descriptor.full_name for read in reads})
    return _digest(" ".join(names)) if names else ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _series_ids(column: Column, digests: Digests) -> str | None:
    """Its labels are left out: they may change."""
    if column.spread:
        return _digest(repr(column.spread))
    match column.series:
        case e.Comprehension(clauses=loop, element=e.Apply(operands=(id_, _))):
            return digests.of(*loop, id_)
    return digests.of(column.series) if column.series else None


def _functions(*nodes: object) -> tuple[str, ...]:
    digests = {
        node.function.name: _digest(node.function.source)
        for node in e.reachable(nodes)
        if isinstance(node, e.Call) and isinstance(node.function, e.Function)
    }
    return tuple(f"{name} {digest}" for name, digest in sorted(digests.items()))
