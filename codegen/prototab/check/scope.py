"""What an expression can see."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from prototab.check.catalog import Catalog
from prototab.diagnostics import Faults
from prototab.model import code as c
from prototab.model import types as t


@dataclass(frozen=True)
class Unavailable:
    """A name that exists but cannot be used here. With no reason, its fault is already known."""

    reason: str = ""


@dataclass(frozen=True)
class Parameter:
    name: str
    type: t.Type
    has_default: bool = False
    copy_as: str = ""
    """`list` or `dict`, if a helper asks for one and may be handed a protobuf container."""


@dataclass(frozen=True)
class Signature:
    """A spec's function, or a helper."""

    name: str
    parameters: tuple[Parameter, ...]
    result: t.Type
    function: c.Expression
    lazy: bool = False
    """Whether it returns an iterator."""


class Callables(Protocol):
    def defines(self, name: str) -> bool: ...

    def function(self, name: str) -> Signature:
        """Raises Misuse if there is none."""


@dataclass(frozen=True)
class Scope:
    catalog: Catalog
    callables: Callables
    faults: Faults
    packages: tuple[str, ...] = ()
    """Where relative message names are looked up."""
    names: Mapping[str, c.Variable | Unavailable] = field(default_factory=dict)
    not_null: frozenset[c.Variable] = frozenset()
    not_zero: frozenset[c.Expression] = frozenset()
    varying: frozenset[c.Variable] = frozenset()
    """The variables that the innermost loop changes."""
    incomplete: bool = False
    """Whether a fault hid some names, so that an unknown one is no news."""

    def with_names(self, names: Mapping[str, c.Variable | Unavailable]) -> "Scope":
        return replace(self, names={**self.names, **names})

    def assuming(self, condition: c.Expression, holds: bool = True) -> "Scope":
        """Spares the guards that a condition has made needless. mypy narrows in the same way."""
        match condition, holds:
            case c.Unary(_, "not", operand), _:
                return self.assuming(operand, not holds)
            case (c.Binary(_, "and", left, right), True) | (c.Binary(_, "or", left, right), False):
                return self.assuming(left, holds).assuming(right, holds)
            case c.Binary(_, "is not", c.Ref(_, variable)), True:
                return self._with_not_null(variable)
            case c.Binary(_, "is", c.Ref(_, variable)), False:
                return self._with_not_null(variable)
            case c.Binary(_, ">" | "<" | "!=", value, c.Constant(_, 0)), True:
                return self._with_not_zero(value)
            case c.Binary(_, "==" | "<=" | ">=", value, c.Constant(_, 0)), False:
                return self._with_not_zero(value)
            case c.Ref(_, variable), True:
                return self._with_not_null(variable)._with_not_zero(condition)
            case _, True:
                return self._with_not_zero(condition)
        return self

    def _with_not_null(self, variable: c.Variable) -> "Scope":
        return replace(self, not_null=self.not_null | {variable})

    def _with_not_zero(self, value: c.Expression) -> "Scope":
        plain = replace(value, type=t.required(value.type))
        return replace(self, not_zero=self.not_zero | {plain})
