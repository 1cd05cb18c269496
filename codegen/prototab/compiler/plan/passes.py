"""The order in which a pass meets the blocks and expressions of a tool."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from prototab.compiler.model import expressions as e
from prototab.compiler.model.tools import Column, Rows, Table, TableGroup, Tool, TraceSection
from prototab.compiler.model.trees import Node, with_children

_Owner = TypeVar("_Owner", bound=Node)
Clauses = tuple[e.Clause, ...]
_BLOCKS: dict[type[Node], str] = {
    Tool: "bindings",
    TableGroup: "loop",
    TraceSection: "loop",
    e.Comprehension: "clauses",
    e.Body: "bindings",
}
"""The nodes that have one list of clauses, which all else in them stands inside."""


class Pass(ABC):
    @abstractmethod
    def expression(self, node: e.Expression) -> e.Expression:
        """Calls `inside` to go on into the node."""

    @abstractmethod
    def block(
        self, clauses: Clauses, owner: _Owner, visit: Callable[[_Owner], _Owner]
    ) -> tuple[Clauses, _Owner]:
        """`owner` holds what stands inside the clauses, and `visit` passes over that."""

    def tool(self, tool: Tool) -> Tool:
        return self.inside(tool)

    def table(self, table: Table) -> Table:
        def cells(table: Table) -> Table:
            return replace(table, columns=tuple(map(self.cell, table.columns)))

        def body(table: Table) -> Table:
            table = self.rows(table, cells)
            columns = tuple(self._parts(column, "when", "series") for column in table.columns)
            shared = tuple(self.node(p) if p.in_body else p for p in table.properties)
            limit = self.node(table.limit) if isinstance(table.limit, Node) else table.limit
            return replace(table, columns=columns, properties=shared, limit=limit)

        def after_head(table: Table) -> Table:
            table = self.scoped(table, "body_head", body)
            own = tuple(p if p.in_body else self.node(p) for p in table.properties)
            return self._parts(replace(table, properties=own), "shared_as")

        return self.scoped(table, "head", after_head)

    def rows(self, table: Table, cells: Callable[[Table], Table]) -> Table:
        return self.scoped(table, "loop", cells)

    def cell(self, column: Column) -> Column:
        return self._parts(column, "value", "formatted")

    def node(self, node: Any) -> Any:
        if isinstance(node, Table):
            return self.table(node)
        if isinstance(node, e.Expression) and not isinstance(node, Rows):
            return self.expression(node)
        return self.inside(node)

    def inside(self, node: _Owner) -> _Owner:
        if field := _BLOCKS.get(type(node)):
            return self.scoped(node, field, lambda rest: with_children(rest, self.node))
        return with_children(node, self.node)

    def scoped(self, owner: _Owner, field: str, visit: Callable[[_Owner], _Owner]) -> _Owner:
        empty: dict[str, Any] = {field: ()}
        clauses, rest = self.block(getattr(owner, field), replace(owner, **empty), visit)
        return replace(rest, **dict.fromkeys(empty, clauses))

    def _parts(self, owner: _Owner, *fields: str) -> _Owner:
        parts = {name: self.node(part) for name in fields if (part := getattr(owner, name))}
        return replace(owner, **parts)
