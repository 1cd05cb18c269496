"""Walks that must remember all that is still open, which no loop of an expression can."""

from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Cost, Expression, Ruling
from prototab.compiler.operations.declaring import function, operation, wrong
from prototab.compiler.operations.type_rules import common_type, item_type


@function("nesting")
@operation(cost=Cost.SORTING)
def nesting(spans: Expression) -> Ruling:
    """For each `(start, duration)`, its `(parent, depth, own time)`."""
    match item_type(spans.type):
        case t.TupleType([t.IntType(), t.IntType() as duration], nullable=False):
            own = t.IntType(min(duration.low, 0), duration.high, nullable=duration.nullable)
            return t.ListType(t.TupleType((t.optional(t.COUNT), t.COUNT, own)))
    hint = "as in `nesting((event.start_ns, event.duration_ns) for event in events)`"
    raise wrong("nesting", "`(start, duration)` pairs of integers", spans.type, hint)


@function("reached")
@operation(cost=Cost.LINEAR)
def reached(starts: Expression, links: Expression) -> Ruling:
    """A map from each node that the links lead to, to the first start that gets there."""
    match item_type(links.type):
        case t.TupleType([source, target], nullable=False):
            types = [item_type(starts.type), source, target]
            node = t.required(common_type(types, "the starts and the links of `reached`"))
            if isinstance(node, t.IntType | t.StrType | t.BytesType):
                return t.MapType(node, node)
    hint = "as in `reached([root.id], ((node.parent_id, node.id) for node in nodes))`"
    raise wrong("reached", "`(source, target)` pairs of integers, text or bytes", links.type, hint)
