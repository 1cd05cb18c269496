"""What the conditions on the way to an expression have shown."""

from dataclasses import dataclass, replace
from functools import reduce

from prototab.model import expressions as e
from prototab.model.trees import rewrite
from prototab.operations import comparisons, logic

_BOTH = (logic.all_of, logic.and_then)
_EITHER = (logic.any_of, logic.or_else)
_STRICT = (comparisons.ORDERINGS["<"], comparisons.ORDERINGS[">"])
_INCLUSIVE = (comparisons.ORDERINGS["<="], comparisons.ORDERINGS[">="], comparisons.equal)


@dataclass(frozen=True)
class Facts:
    not_null: frozenset[e.Variable] = frozenset()
    not_zero: frozenset[e.Expression] = frozenset()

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
            case e.Apply(_, compared, [value, e.Constant(_, 0)]) if compared in (
                _STRICT if holds else _INCLUSIVE
            ):
                return (self._with_value(value) if holds else self)._with_not_zero(value)
        return self._with_value(condition)._with_not_zero(condition) if holds else self

    def _with_value(self, value: e.Expression) -> "Facts":
        """What follows from the value not being null."""
        return replace(self, not_null=self.not_null.union(e.needed_not_null(value)))

    def _with_not_zero(self, value: e.Expression) -> "Facts":
        return replace(self, not_zero=self.not_zero | {_whatever_is_known(value)})


def _whatever_is_known(value: e.Expression) -> e.Expression:
    """Equal for expressions that differ only in what was known of their nulls."""
    return rewrite(value, lambda n: e.not_null(n) if isinstance(n, e.Expression) else n)
