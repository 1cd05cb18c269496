"""The operations that the planner puts in."""

from prototab.emit.python import build
from prototab.emit.python import syntax as py
from prototab.emit.python.lowering.containers import iterator
from prototab.emit.python.lowering.registry import lowers
from prototab.model import types as t
from prototab.operations import planned


@lowers(planned.index_of)
def _index_of(result: t.Type, pairs: py.Expression) -> py.Expression:
    return build.runtime("containers.index_of", result, iterator(pairs))


@lowers(planned.matches)
def _matches(result: t.Type, index: py.Expression, key: py.Expression) -> py.Expression:
    return build.method(index, "get", result, key, py.TupleOf(t.NEVER, ()))


@lowers(planned.members_of)
def _members_of(result: t.Type, values: py.Expression) -> py.Expression:
    return build.method(
        py.Global(t.NEVER, "builtins", "dict"), "fromkeys", result, iterator(values)
    )


@lowers(planned.is_member)
def _is_member(result: t.Type, members: py.Expression, item: py.Expression) -> py.Expression:
    return py.Binary(result, "in", item, members)


@lowers(planned.known_as)
def _known_as(result: t.Type, value: py.Expression, _: py.Expression) -> py.Expression:
    return build.cast(result, value)
