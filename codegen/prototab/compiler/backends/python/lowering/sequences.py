"""Functions that take a list's items in order, and pick or rearrange them."""

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering.containers import iterator, lazy, over_items
from prototab.compiler.backends.python.lowering.registry import lowers
from prototab.compiler.model import types as t
from prototab.compiler.operations import sequences, walks
from prototab.compiler.operations.type_rules import members

over_items(sequences.first, "values.containers.first")
over_items(walks.nesting, "values.walks.nesting")


@lowers(sequences.numbered)
def _numbered(result: t.Type, values: py.Expression, start: py.Expression) -> py.Expression:
    return lazy(build.builtin("enumerate", result, iterator(values), *build.given([start])))


@lowers(sequences.zipped)
def _zipped(result: t.Type, *lists: py.Expression) -> py.Expression:
    return lazy(build.builtin("zip", result, *map(iterator, lists), strict=build.boolean(False)))


@lowers(sequences.counting)
def _counting(result: t.Type, *bounds: py.Expression) -> py.Expression:
    if result.nullable:
        return build.passing_null(
            lazy, build.runtime("values.containers.bounded_range", result, *bounds)
        )
    return lazy(build.builtin("range", result, *bounds))


@lowers(sequences.backwards)
def _backwards(result: t.Type, values: py.Expression) -> py.Expression:
    listed = values if members(values.type) is None else iterator(values)
    return lazy(build.builtin("reversed", result, listed))


@lowers(sequences.pairwise)
def _pairwise(result: t.Type, values: py.Expression) -> py.Expression:
    return lazy(py.Call(result, py.Global(t.NEVER, "standard", "pairwise"), (iterator(values),)))


@lowers(walks.reached)
def _reached(result: t.Type, starts: py.Expression, links: py.Expression) -> py.Expression:
    return build.runtime("values.walks.reached", result, iterator(starts), iterator(links))
