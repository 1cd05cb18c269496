"""What an expression can see."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from prototab.compiler.check.catalog import Catalog
from prototab.compiler.check.facts import Facts
from prototab.compiler.model import expressions as e
from prototab.schemas.diagnostics import Faults


@dataclass(frozen=True)
class Unavailable:
    """A name that exists but cannot be used here. With no reason, its fault is already known."""

    reason: str = ""


class Callables(Protocol):
    def defines(self, name: str) -> bool: ...

    def function(self, name: str) -> e.Function | e.Helper:
        """Raises Misuse if there is none."""


class ToolNames(Protocol):
    """What a tool defines in terms of its own tables. Each is checked when it is first named."""

    def table(self, name: str) -> e.Variable:
        """The rows of a table. Raises Misuse if there is none."""

    def value(self, name: str) -> e.Variable: ...

    def has_table(self, name: str) -> bool: ...


class Pending:
    """A tool's `let` that needs its tables."""


Named = e.Variable | Unavailable | Pending


@dataclass(frozen=True)
class Scope:
    catalog: Catalog
    callables: Callables
    faults: Faults
    packages: tuple[str, ...] = ()
    """Where relative message names are looked up."""
    names: Mapping[str, Named] = field(default_factory=dict)
    values: Mapping[e.Variable, e.Expression] = field(default_factory=dict)
    """What each `let` stands for."""
    facts: Facts = Facts()
    reads_defaults: bool = False
    """Whether the file in which the expression is written has `unset: default`."""
    tool: ToolNames | None = None
    incomplete: bool = False
    """Whether a fault hid some names, so that an unknown one is no news."""

    def with_names(self, names: Mapping[str, Named]) -> "Scope":
        return replace(self, names={**self.names, **names})

    def written_out(self, value: e.Expression) -> e.Expression:
        """The literal that a `let` names, if it names one."""
        named = self.values.get(value.variable) if isinstance(value, e.Ref) else None
        return named if isinstance(named, e.Constant) else value

    def assuming(self, condition: e.Expression, holds: bool = True) -> "Scope":
        return replace(self, facts=self.facts.assuming(condition, holds))
