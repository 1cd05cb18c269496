"""For traces: the arguments of events, and the tracks that keep events from overlapping."""

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import containers, logic, singles, text
from prototab.compiler.operations.declaring import function, operation, wrong
from prototab.compiler.operations.type_rules import (
    Misuse,
    describe,
    is_number,
    is_scalar,
    item_type,
)

_ARGUMENTS = t.MapType(t.STR, t.NEVER)
"""Plain values by name, of any types, without nulls."""


@function("tracks")
@operation(cost=e.Cost.SORTING)
def tracks(spans: e.Expression) -> e.Ruling:
    match item_type(spans.type):
        case t.TupleType([t.IntType(), t.IntType() | t.NeverType(), item], nullable=False):
            return t.ListType(t.ListType(item))
    hint = (
        "with whole numbers, as in `tracks((job.start_ns, job.duration_ns, job) for job in jobs)`"
    )
    raise wrong("tracks", "`(start, duration, item)` tuples", spans.type, hint)


def plain(value: e.Expression) -> e.Expression:
    """JSON has no bytes and no dates."""
    stays = is_number(value.type) or isinstance(value.type, t.StrType)
    return singles.shorten(value) if stays else text.as_text(value)


@operation("args", nulls=e.Nulls.SEE)
def named_arguments(*names_and_values: e.Expression) -> e.Ruling:
    return _ARGUMENTS


@operation("args", cost=e.Cost.LINEAR)
def map_arguments(entries: e.Expression) -> e.Ruling:
    return _ARGUMENTS


def arguments(entries: e.Expression) -> e.Expression:
    """From a map, or from `(name, value)` pairs."""
    match entries.type:
        case t.MapType(key, item) if is_scalar(key) and is_scalar(item):
            sample = e.Expression(item)
            if key == t.STR and not item.nullable and plain(sample) is sample:
                return map_arguments(entries)
            return arguments(containers.items(entries))
        case t.ListType(t.TupleType([key, item], nullable=False)) if all(
            map(is_scalar, (key, item))
        ):
            pair = name, value = e.Variable("name", key), e.Variable("value", item)
            clauses: list[e.Clause] = [e.For(pair, entries)]
            if known := [logic.negation(logic.is_null(e.ref(v))) for v in pair if v.type.nullable]:
                clauses.append(e.If(logic.all_of(*known)))
            shown, label = plain(e.not_null(e.ref(value))), text.as_text(e.not_null(e.ref(name)))
            return e.Comprehension(_ARGUMENTS, tuple(clauses), shown, label)
    raise Misuse(
        f"`args` cannot be {describe(entries.type)}",
        "give a map of plain values, or a list of `(name, value)` pairs",
    )
