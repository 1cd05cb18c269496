"""Reads a field once where a row uses it several times: each read builds a Python object."""

from collections import Counter
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from prototab.emit.python import syntax as py
from prototab.emit.python.variables import variables_in
from prototab.model import types as t
from prototab.model.trees import walk

_Cells = TypeVar("_Cells")
_Read = tuple[py.Variable, str]
_PLAIN = t.BoolType | t.IntType | t.FloatType | t.StrType
_LEFT_ALONE = type | t.Type | py.Variable | py.Function


def reuse_reads(loop: tuple[py.Clause, ...], cells: _Cells) -> tuple[tuple[py.Clause, ...], _Cells]:
    """The loop with a variable for each such field, and the cells that use those."""
    targets = tuple(clause.target for clause in loop if isinstance(clause, py.For))
    items = {item for item in variables_in(targets) if not item.type.nullable}
    reads = [node for node in walk(cells) if isinstance(node, py.Attribute) and _read(node)]
    counts = Counter(map(_read, reads))
    bindings: dict[_Read, py.Binding] = {}
    for node in reads:
        if (read := _read(node)) and read[0] in items and counts[read] > 1:
            bindings.setdefault(read, py.Binding(py.Variable(node.name, node.type), node))
    return (*loop, *bindings.values()), _substitute(cells, bindings) if bindings else cells


def _read(node: object) -> _Read | None:
    match node:
        case py.Attribute(type_, py.Ref(t.MessageType(), item), name) if isinstance(type_, _PLAIN):
            return item, name
    return None


def _substitute(node: Any, bindings: dict[_Read, py.Binding]) -> Any:
    if (read := _read(node)) and read in bindings:
        return py.Ref(node.type, bindings[read].variable)
    if isinstance(node, tuple):
        return tuple(_substitute(item, bindings) for item in node)
    if not is_dataclass(node) or isinstance(node, _LEFT_ALONE):
        return node
    inner = {field.name: _substitute(getattr(node, field.name), bindings) for field in fields(node)}
    return replace(node, **inner)
