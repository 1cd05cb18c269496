"""What the conditions on the way to an expression have shown."""

from dataclasses import dataclass, replace
from functools import reduce

from google.protobuf.descriptor import FieldDescriptor

from prototab.compiler.model import expressions as e
from prototab.compiler.model.trees import Node, rewrite
from prototab.compiler.operations import comparisons, logic

_BOTH = (logic.all_of, logic.and_then)
_EITHER = (logic.any_of, logic.or_else)
_STRICT = (comparisons.ORDERINGS["<"], comparisons.ORDERINGS[">"])
_INCLUSIVE = (comparisons.ORDERINGS["<="], comparisons.ORDERINGS[">="], comparisons.equal)


@dataclass(frozen=True)
class Facts:
    not_null: frozenset[e.Variable] = frozenset()
    not_zero: frozenset[e.Expression] = frozenset()
    present: frozenset[tuple[e.Expression, str]] = frozenset()
    """Messages, each with the full name of a field that is set."""

    def is_set(self, message: e.Expression, field: FieldDescriptor) -> bool:
        return bool(self.present) and (_whatever_is_known(message), field.full_name) in self.present

    def may_be_zero(self, value: e.Expression) -> bool:
        return not (self.not_zero and _whatever_is_known(value) in self.not_zero)

    def assuming(self, condition: e.Expression, holds: bool) -> "Facts":
        match condition:
            case e.Apply(_, logic.negation, [inner]):
                return self.assuming(inner, not holds)
            case e.Apply(_, logic.truth, [inner]):
                return self.assuming(inner, holds)
            case e.Apply(_, junction, parts) if junction in (_BOTH if holds else _EITHER):
                return reduce(lambda facts, part: facts.assuming(part, holds), parts, self)
            case e.Apply(_, logic.is_null, [value]):
                return self if holds else self._with_value(value)
            case e.Apply(_, logic.choose, [test, value, e.NONE]) if holds:
                return self.assuming(test, True).assuming(value, True)
            case e.Has(_, message, asked) if holds:
                return self._with_value(message)._with_set(message, asked.full_name)
            case e.Apply(_, comparisons.equal, [e.Which(_, message, oneof), e.Constant(_, name)]):
                members = [field.full_name for field in oneof.fields if field.name == name]
                return self._with_set(message, members[0]) if holds and members else self
            case e.Apply(_, compared, [value, e.Constant(_, 0)]) if compared in (
                _STRICT if holds else _INCLUSIVE
            ):
                return (self._with_value(value) if holds else self)._with_not_zero(value)
        return self._with_value(condition)._with_not_zero(condition) if holds else self

    def _with_value(self, value: e.Expression) -> "Facts":
        """What follows from the value not being null."""
        facts = reduce(Facts._with_value, e.passing_operands(value), self)
        if isinstance(value, e.Ref):
            return replace(facts, not_null=facts.not_null | {value.variable})
        if isinstance(value, e.Field) and value.null_if_unset:
            return facts._with_set(value.message, value.descriptor.full_name)
        return facts

    def _with_set(self, message: e.Expression, field: str) -> "Facts":
        return replace(self, present=self.present | {(_whatever_is_known(message), field)})

    def _with_not_zero(self, value: e.Expression) -> "Facts":
        return replace(self, not_zero=self.not_zero | {_whatever_is_known(value)})


def _whatever_is_known(value: e.Expression) -> e.Expression:
    """Equal for expressions that differ only in what was known of their nulls."""

    def plain(node: Node) -> Node:
        if isinstance(node, e.Field):
            node = replace(node, null_if_unset=False)
        return e.not_null(node) if isinstance(node, e.Expression) else node

    return rewrite(value, plain)
