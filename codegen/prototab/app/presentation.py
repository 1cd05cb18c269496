"""What the terminal and the report show first, and what they leave to programs."""

from collections.abc import Sequence

from ..runtime.outputs.markup import without_markup
from ..runtime.table import AnyTable
from ..runtime.tables.rows import PropertyValue
from ..runtime.tables.shape import PropertyStyle
from .reshaping import with_columns


def for_people(tables: Sequence[AnyTable]) -> list[AnyTable]:
    return sorted(styled(tables), key=lambda table: not leads(table))


def styled(tables: Sequence[AnyTable]) -> list[AnyTable]:
    """With the properties that their spec wants shown."""
    return [table for table in map(_styled, tables) if not _holds_only_origin(table)]


def leads(table: AnyTable) -> bool:
    """An empty table has nothing to lead with."""
    return bool(table.shape.first and (table.count() or table.properties))


def is_conclusion(table: AnyTable, name: str) -> bool:
    return _style(table, name).show == "first"


def _style(table: AnyTable, name: str) -> PropertyStyle:
    return next((style for style in table.shape.styles if style.name == name), PropertyStyle(name))


def _styled(table: AnyTable) -> AnyTable:
    properties: dict[str, PropertyValue] = {}
    for name in sorted(table.properties, key=lambda name: not is_conclusion(table, name)):
        value, style = table.properties[name], _style(table, name)
        if style.show != "never":
            properties[name] = without_markup(str(value)) if style.html else value
    if table.of_properties:
        columns = [
            column._replace(html=style.html)
            for column in sorted(
                table.columns, key=lambda c: (c.id != table.origin, not is_conclusion(table, c.id))
            )
            if (style := _style(table, column.id)).show != "never"
        ]
        table = with_columns(table, columns)
    return table.replace(properties=properties)


def _holds_only_origin(table: AnyTable) -> bool:
    return table.of_properties and len(table.columns) == 1
