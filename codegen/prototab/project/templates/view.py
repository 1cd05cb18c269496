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
    nullable: bool
    conditional: bool
    repeats: bool
    position: int | None
    unit: str | None


class Property(str):
    """Its name, which is all that earlier templates saw, with what else is known of it."""

    type: str
    nullable: bool

    @property
    def name(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Param:
    name: str
    type: str
    nullable: bool
    required: bool
    default: object
    doc: str


@dataclass(frozen=True)
class Table:
    name: str
    doc: str
    columns: tuple[Column, ...]
    properties: tuple[Property, ...]
    conditional: bool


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
    params: tuple[Param, ...]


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
        params=tuple(map(_param, tool.params)),
    )


def _param(param: model.Param) -> Param:
    rules, default = param.rules, copy.copy(param.rules.default)
    return Param(param.name, param.type, rules.nullable, rules.required, default, rules.doc)


def _table(table: model.Table) -> Table:
    fixed = len(table.fixed_columns)
    columns = tuple(
        Column(
            id=column.id,
            label=column.label,
            type=column.type,
            doc=column.doc,
            nullable=column.nullable,
            conditional=column.when is not None,
            repeats=column.series is not None,
            position=position if position < fixed else None,
            unit=column.unit,
        )
        for position, column in enumerate(table.columns)
    )
    properties = tuple(map(_property, table.properties))
    return Table(table.name, table.doc, columns, properties, table.conditional)


def _property(each: model.Property) -> Property:
    made = Property(each.name)
    made.type, made.nullable = each.type, each.value.type.nullable
    return made


def _messages(project: Project) -> Iterator[Message]:
    for file in project.schema.files:
        if file.owned:
            descriptor = file.descriptor
            for name, message in named_messages(descriptor, descriptor.package):
                fields = tuple(field.name for field in message.field)
                yield Message(name, descriptor.name, file.module, fields)
