"""Finds what is computed from all of a stream, and the engine can compute from its parts."""

from dataclasses import replace
from typing import Any, TypeVar

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Param, Tool
from prototab.compiler.model.trees import rewrite
from prototab.compiler.model.variables import free_variables
from prototab.compiler.operations import aggregates, containers
from prototab.runtime import params
from prototab.runtime.engine.totals import total_name

_Part = TypeVar("_Part")
_COMBINED_BY = {
    aggregates.least: "min",
    aggregates.greatest: "max",
    aggregates.total: "sum",
    containers.length: "sum",
    aggregates.any_true: "any",
    aggregates.all_true: "all",
}


def with_totals_as_params(
    tool: Tool, part: _Part, owner: str
) -> tuple[Tool, _Part, dict[str, e.Expression]]:
    """The tool and some part of it, with a parameter in place of each total, such as the first
    time; and the totals, whose names start with `owner`.
    """
    assert tool.input
    stream, own = tool.input.variable, {param.variable for param in tool.params}
    found: dict[e.Expression, e.Variable] = {}

    def is_by_record(values: e.Expression) -> bool:
        match values:
            case e.Ref(_, variable):
                return variable is stream
            case e.Comprehension(_, [e.For(_, e.Ref() as items) as first, *rest], element, None):
                used = free_variables(rest, element).keys() - set(e.variables_in(first.target))
                return is_by_record(items) and used <= own
        return False

    def change(node: Any) -> Any:
        match node:
            case e.Apply(
                t.IntType() | t.FloatType(single=False) | t.BoolType(), operation, [values]
            ) if operation in _COMBINED_BY and is_by_record(values):
                # A sum of floats is rounded only once.
                if _COMBINED_BY[operation] != "sum" or isinstance(node.type, t.IntType):
                    name = total_name(owner, _COMBINED_BY[operation], len(found))
                    return e.ref(found.setdefault(node, e.Variable(name, node.type)))
        return node

    bindings, part = rewrite((tool.bindings, part), change)
    added = (
        Param(variable, "", params.Param(variable.name, "float")) for variable in found.values()
    )
    totals = {variable.name: total for total, variable in found.items()}
    return replace(tool, bindings=bindings, params=(*tool.params, *added)), part, totals
