"""Digests of what checked expressions compute. Spelling and the names of variables do not count."""

import hashlib
from collections.abc import Iterable

from prototab.model import expressions as e
from prototab.model import types as t
from prototab.model.trees import Node, children


class Digests:
    """A variable stands for the clause that bound it last, so clauses come before their uses."""

    def __init__(self) -> None:
        self._known: dict[e.Variable | e.Function, str] = {}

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
                parts.append(_digest([self._own(node), self.of(*children(node), depth=depth)]))
        return str(parts[0]) if len(parts) == 1 else _digest(parts)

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
