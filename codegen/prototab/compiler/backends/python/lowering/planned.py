"""The operations that the planner puts in."""

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering.comparisons import sought
from prototab.compiler.backends.python.lowering.containers import iterator, over_items
from prototab.compiler.backends.python.lowering.registry import lowers
from prototab.compiler.model import types as t
from prototab.compiler.operations import planned

over_items(planned.index_of, "values.containers.index_of")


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
    return py.Binary(result, "in", sought(item), members)


@lowers(planned.memory)
def _memory(result: t.Type, _: py.Expression) -> py.Expression:
    return py.Typed(result, py.DictOf(result, ()))


@lowers(planned.remembered)
def _remembered(
    result: t.Type, memory: py.Expression, key: py.Expression, value: py.Expression
) -> py.Expression:
    first, again = build.share(key, "key")
    known = py.Binary(t.BOOL, "in", first, memory)
    kept = build.method(memory, "setdefault", result, again, value)
    return py.Conditional(result, known, py.Index(result, memory, again), kept)


@lowers(planned.known_as)
def _known_as(result: t.Type, value: py.Expression, _: py.Expression) -> py.Expression:
    return build.cast(result, value)
