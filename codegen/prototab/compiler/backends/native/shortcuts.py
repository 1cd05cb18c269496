"""Expressions that the engine has a shorter way to than Python has."""

from dataclasses import replace

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import coercions, containers, logic


def shortened(node: e.Expression) -> e.Expression:
    """An equal expression, which is the node itself if no shorter one is known."""
    match node:
        case e.Apply(_, logic.choose, [condition, value, e.Constant(_, None)]):
            if isinstance(value, e.Field) and _asks_if_set(condition, value):
                return replace(value, type=t.optional(value.type), null_if_unset=True)
            if (source := _copied(value)) and condition == logic.negation(logic.is_null(source)):
                return shortened(source)
        case e.Comprehension() if (source := _copied(node)) and not source.type.nullable:
            return shortened(source)
    return node


def _copied(node: e.Expression) -> e.Expression | None:
    """The list or map that a comprehension only copies. The engine never changes either."""
    match node:
        case e.Comprehension(type_, [e.For(target, items)], element, None):
            if t.required(items.type) == type_ and _is_item(element, target):
                return items
        case e.Comprehension(
            type_, [e.For(target, e.Apply(_, containers.items, [entries]))], element, key
        ) if key and t.required(entries.type) == type_ and _are_parts([key, element], target):
            return entries
    return None


def _asks_if_set(condition: e.Expression, value: e.Field) -> bool:
    match condition:
        case e.Apply(_, logic.truth, [inner]):
            return _asks_if_set(inner, value)
        case e.Has(_, message, field) if field == value.descriptor:
            return bool(field.has_presence) and e.not_null(message) == e.not_null(value.message)
    return False


def _is_item(value: e.Expression, target: e.Target) -> bool:
    """Whether it is what the loop binds, perhaps taken apart and put together again."""
    if isinstance(value, e.Apply) and value.operation is coercions.tuple_of:
        return _are_parts(list(value.operands), target)
    return isinstance(value, e.Ref) and value.variable is target


def _are_parts(parts: list[e.Expression], target: e.Target) -> bool:
    if not isinstance(target, e.Variable):
        return len(parts) == len(target) and all(map(_is_item, parts, target))
    if not isinstance(target.type, t.TupleType) or target.type.nullable:
        return False
    places = range(len(target.type.items))
    return parts == [containers.member(e.ref(target), e.constant(at)) for at in places]
