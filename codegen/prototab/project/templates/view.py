"""What a project's own templates see.

This is a public contract, described in docs/templates.md: names may be added, but never changed.
"""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from prototab.compiler.model import tools as model
from prototab.compiler.model.project import Project
from prototab.schemas.descriptors import named_messages


@dataclass(frozen=True)
class Column:
    id: str
    label: str
    type: str
    doc: str


@dataclass(frozen=True)
class Table:
    name: str
    doc: str
    columns: tuple[Column, ...]
    properties: tuple[str, ...]


@dataclass(frozen=True)
class Tool:
    name: str
    formerly: tuple[str, ...]
    doc: str
    spec: str
    files: tuple[str, ...]
    input: str | None
    module: str | None
    tables: tuple[Table, ...]
    has_trace: bool
    meta: Mapping[str, object]


@dataclass(frozen=True)
class Message:
    name: str
    proto: str
    module: str
    fields: tuple[str, ...]


def variables(project: Project) -> dict[str, object]:
    """The variables of a template."""
    config = project.config
    return {
        "package": config.package,
        "version": config.version,
        "tools": tuple(_tool(tool, config.package) for tool in project.tools),
        "messages": tuple(sorted(_messages(project), key=lambda message: message.name)),
    }


def _tool(tool: model.Tool, package: str) -> Tool:
    return Tool(
        name=tool.name,
        formerly=tool.formerly,
        doc=tool.doc,
        spec=tool.spec,
        files=tool.files,
        input=tool.input.message.full_name if tool.input else None,
        module=f"{package}.tools.{tool.module}" if tool.input else None,
        tables=tuple(_table(table) for table in tool.tables if table.columns or table.properties),
        has_trace=tool.trace is not None,
        meta=copy.deepcopy(dict(tool.meta)),
    )


def _table(table: model.Table) -> Table:
    columns = (Column(column.id, column.label, column.type, column.doc) for column in table.columns)
    properties = (property_.name for property_ in table.properties)
    return Table(table.name, table.doc, tuple(columns), tuple(properties))


def _messages(project: Project) -> Iterator[Message]:
    for file in project.schema.files:
        if file.owned:
            descriptor = file.descriptor
            for name, message in named_messages(descriptor, descriptor.package):
                fields = tuple(field.name for field in message.field)
                yield Message(name, descriptor.name, file.module, fields)
