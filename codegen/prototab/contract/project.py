"""The contract of a checked project."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping

from prototab.model.contract import (
    ColumnContract,
    Contract,
    PackageContract,
    PropertyContract,
    TableContract,
    ToolContract,
)
from prototab.model.schema import without_source_info
from prototab.model.tools import Column, Project, Table, TableGroup, Tool

_VERSION_LINE = re.compile(rb"^(?:version|generator) = .*", re.MULTILINE)


def project_contract(project: Project, generated: Mapping[str, bytes]) -> Contract:
    """`generated` is the distribution, before its contract and changelog are added."""
    config = project.config
    shipped = [file for file in project.schema.files if not file.installed]
    shipped.sort(key=lambda file: file.descriptor.name)
    tools = tuple(map(_tool, project.tools))
    return Contract(
        files=tuple(without_source_info(file.descriptor) for file in shipped),
        modules={file.descriptor.name: file.module for file in shipped},
        package=PackageContract(config.package, config.pool, _digest(generated), tools),
    )


def _digest(generated: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for path, data in sorted(generated.items()):
        content = _VERSION_LINE.sub(b"", data) if path == "pyproject.toml" else data
        digest.update(f"{path}\0{len(content)}\0".encode(errors="replace") + content)
    return digest.hexdigest()


def _tool(tool: Tool) -> ToolContract:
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
    return ToolContract(
        name=tool.name,
        formerly=tool.formerly,
        input=message,
        inside=tuple(inside),
        files=tool.files,
        json=tool.json,
        trace=tool.trace is not None,
        doc=tool.doc,
        source="\n".join(filter(None, sources)),
        tables=tuple(_tables(tool)),
        functions=_functions(tool.bindings, tool.trace),
    )


def _tables(tool: Tool) -> Iterator[TableContract]:
    for entry in tool.entries:
        if isinstance(entry, TableGroup):
            yield from (_table(table, entry) for table in entry.tables)
        else:
            yield _table(entry, None)


def _table(table: Table, group: TableGroup | None) -> TableContract:
    repetition = group and (group.loop, group.key)
    return TableContract(
        name=table.name,
        row_class=table.row_class,
        group=group.name if group else "",
        placeholder=table.placeholder,
        conditional=table.conditional,
        doc=table.doc,
        source=f"{group.source}\n{table.source}" if group else table.source,
        columns=tuple(map(_column, table.columns)),
        properties=tuple(
            PropertyContract(each.name, each.type, each.conditional, each.source, _functions(each))
            for each in table.properties
        ),
        functions=_functions(table.head, table.body_head, table.loop, repetition),
    )


def _column(column: Column) -> ColumnContract:
    return ColumnContract(
        id=column.id,
        label=column.label,
        type=column.type,
        kind=column.kind,
        role=column.role or "",
        attribute=column.attribute,
        series=column.series is not None,
        conditional=column.when is not None,
        doc=column.doc,
        source=column.source,
        functions=_functions(column),
    )


def _functions(*nodes: object) -> tuple[str, ...]:
    # Slow to import, and of no use to a project without specs.
    from prototab.model.expressions import Call, Function, reachable

    digests = {
        node.function.name: hashlib.sha256(node.function.source.encode()).hexdigest()[:12]
        for node in reachable(nodes)
        if isinstance(node, Call) and isinstance(node.function, Function)
    }
    return tuple(f"{name} {digest}" for name, digest in sorted(digests.items()))
