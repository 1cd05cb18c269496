"""Digests of what checked expressions compute. Spelling and the names of variables do not count."""

import hashlib
from collections.abc import Iterable

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Rows
from prototab.compiler.model.trees import Node, children
from prototab.compiler.operations.containers import member


class Digests:
    """A variable stands for the clause that bound it last, so clauses come before their uses."""

    def __init__(self, params: Iterable[e.Variable] = ()) -> None:
        self._known: dict[e.Variable | e.Function, str] = {each: each.name for each in params}
        self._columns: dict[str, list[str]] = {}
        """Of each table that others use."""

    def of(self, *nodes: Node | None, depth: int = 0) -> str:
        """`depth` counts the loops around, to tell apart two loops over one list."""
        parts: list[object] = []
        for node in filter(None, nodes):
            if isinstance(node, e.Binding):
                self._known[node.variable] = self.of(node.value, depth=depth)
            elif isinstance(node, e.For):
                depth += 1
                parts.append(items := self.of(node.items, depth=depth))
                for index, variable in enumerate(e.variables_in(node.target)):
                    self._known[variable] = _digest([items, depth, index])
            elif isinstance(node, e.Ref):
                parts.append(self._known.get(node.variable, "the input"))
            else:
                parts.append(self._of_value(node, depth))
        return str(parts[0]) if len(parts) == 1 else _digest(parts)

    def _of_value(self, node: Node, depth: int) -> str:
        """Of another table, only the rows and the columns that are read count."""
        match node:
            case Rows(table=table):
                rows = self.of(*table.head, *table.body_head, *table.loop)
                cells = {column.id: self.of(column.value) for column in table.columns}
                self._columns[table.name] = list(cells.values())
                order = [(cells.get(key.column), key.descending) for key in table.order_by]
                limit = self.of(table.limit) if isinstance(table.limit, Node) else table.limit
                return _digest([rows, order, limit])
            case e.Apply(operands=(row, e.Constant(value=int(index)))) if (
                node.operation is member
                and isinstance(row.type, t.RecordType)
                and row.type.table in self._columns
            ):
                return _digest([self.of(row, depth=depth), self._columns[row.type.table][index]])
        return _digest([self._own(node), self.of(*children(node), depth=depth)])

    def _own(self, node: Node) -> object:
        """What a node says beside its children."""
        match node:
            case e.Constant():
                return node.value
            case e.Apply():
                shows_single = any(_is_single(operand.type) for operand in node.operands)
                return node.operation.name, shows_single and isinstance(node.type, t.StrType)
            case e.Field():
                return node.descriptor.name, node.null_if_unset
            case e.Has() | e.Which():
                return type(node).__name__, node.descriptor.name
            case e.TypeName():
                return getattr(node.type, "full_name", "")
            case e.Call(function=e.Function() as function):
                return self._of_function(function)
            case e.Call():
                return node.function.name
        return type(node).__name__

    def _of_function(self, function: e.Function) -> str:
        if function not in self._known:
            for index, parameter in enumerate(function.parameters):
                self._known[parameter] = f"argument {index}"
            self._known[function] = self.of(function.body)
        return self._known[function]


def _is_single(type_: t.Type) -> bool:
    return isinstance(type_, t.FloatType) and type_.single


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]
