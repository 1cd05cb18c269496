"""What an expression costs, and whether it can fail, from the declarations of its operations."""

from functools import lru_cache

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.trees import Node, children, walk
from prototab.compiler.operations import coercions, comparisons, containers, logic
from prototab.compiler.operations.type_rules import is_scalar, item_type

_ONE_ITEM = (
    containers.item_at,
    containers.length,
    containers.lookup,
    containers.lookup_or,
    comparisons.in_map,
    logic.truth,
)


def is_costly(node: object) -> bool:
    """Whether this one step, without its operands, takes time that grows with the data."""
    match node:
        case e.Apply(_, operation, [first, *_]):
            written_out = coercions.written_items(first) is not None and len(node.operands) < 3
            small = written_out and not any(map(is_sized, node.operands[1:]))
            return operation.cost > e.Cost.CONSTANT and not small
        case e.Field(t.ListType() | t.MapType()):
            held, seen = (
                type_.value if isinstance(type_, t.MapType) else item_type(type_)
                for type_ in (node.stored, node.type)
            )
            return node.invalid_text or type(held) is not type(seen)
        case e.Call(_, e.Function() as function):
            return _has_costly_body(function)
        case e.Call(_, _, arguments):
            # A helper on plain values may count its calls, so it stays where it is written.
            return any(not is_scalar(a.type) and a not in (e.NONE, e.OMITTED) for a in arguments)
    return isinstance(node, e.Comprehension)


def reads_one_item(node: object) -> bool:
    """Whether it needs only an item or the size of a field, whose others are not converted."""
    match node:
        case e.Apply(_, operation, [e.Field(), *_]):
            return operation in _ONE_ITEM
    return False


def has_costly_part(root: Node) -> bool:
    parts = children(root)
    if reads_one_item(root):
        parts[:1] = children(parts[0])
    return is_costly(root) or any(map(has_costly_part, parts))


def is_sized(value: e.Expression) -> bool:
    """Whether it is a list or map whose size the data decides."""
    return isinstance(value.type, t.ListType | t.MapType) and coercions.written_items(value) is None


def may_fail(root: object) -> bool:
    return any(map(_fails, walk(root)))


def _fails(node: object) -> bool:
    match node:
        case e.Apply(_, operation):
            return operation.fails
        case e.Call(_, e.Function() as function):
            return _has_failing_body(function)
    return isinstance(node, e.Call)


@lru_cache(maxsize=4096)
def _has_costly_body(function: e.Function) -> bool:
    return has_costly_part(function.body)


@lru_cache(maxsize=4096)
def _has_failing_body(function: e.Function) -> bool:
    return may_fail(function.body)
