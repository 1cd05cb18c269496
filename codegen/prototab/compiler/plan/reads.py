"""Which fields a table reads, and reading each once for a row."""

from collections import Counter
from dataclasses import replace
from typing import Any, TypeVar

from google.protobuf.descriptor import FieldDescriptor

from prototab.compiler.model import expressions as e
from prototab.compiler.model.tools import Table, Tool, TraceSection
from prototab.compiler.model.trees import rewrite, walk
from prototab.compiler.operations.type_rules import is_scalar
from prototab.compiler.plan.passes import Clauses

_Cells = TypeVar("_Cells")


def fields_read(root: object) -> list[FieldDescriptor]:
    """Those that the code names, in order of use."""
    fields = (node.descriptor for node in e.reachable(root) if isinstance(node, e.Field))
    return list(dict.fromkeys(fields))


def with_single_reads(tool: Tool) -> Tool:
    """Names each plain field of a loop's item that a row uses several times."""

    def change(node: Any) -> Any:
        if isinstance(node, Table):
            loop, columns = _read_once(node.loop, node.columns)
            return replace(node, loop=loop, columns=columns)
        if isinstance(node, TraceSection):
            loop, fields = _read_once(node.loop, node.fields)
            return replace(node, loop=loop, fields=fields)
        return node

    return rewrite(tool, change)


def _read_once(loop: Clauses, cells: _Cells) -> tuple[Clauses, _Cells]:
    targets = tuple(clause.target for clause in loop if isinstance(clause, e.For))
    items = {item for item in e.variables_in(targets) if not item.type.nullable}

    def is_plain_read(node: object) -> bool:
        match node:
            case e.Field(type_, e.Ref(_, variable)):
                return variable in items and is_scalar(type_)
        return False

    reads = Counter(n for n in walk(cells) if isinstance(n, e.Field) and is_plain_read(n))
    names = {read: e.Variable(read.descriptor.name, read.type) for read in reads if reads[read] > 1}
    if not names:
        return loop, cells
    cells = rewrite(cells, lambda n: e.ref(names[n]) if is_plain_read(n) and n in names else n)
    return (*loop, *(e.Binding(variable, read) for read, variable in names.items())), cells
