"""What an expression can see."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from prototab.check.catalog import Catalog
from prototab.check.facts import Facts
from prototab.diagnostics import Faults
from prototab.model import expressions as e


@dataclass(frozen=True)
class Unavailable:
    """A name that exists but cannot be used here. With no reason, its fault is already known."""

    reason: str = ""


class Callables(Protocol):
    def defines(self, name: str) -> bool: ...

    def function(self, name: str) -> e.Function | e.Helper:
        """Raises Misuse if there is none."""


@dataclass(frozen=True)
class Scope:
    catalog: Catalog
    callables: Callables
    faults: Faults
    packages: tuple[str, ...] = ()
    """Where relative message names are looked up."""
    names: Mapping[str, e.Variable | Unavailable] = field(default_factory=dict)
    facts: Facts = Facts()
    incomplete: bool = False
    """Whether a fault hid some names, so that an unknown one is no news."""

    def with_names(self, names: Mapping[str, e.Variable | Unavailable]) -> "Scope":
        return replace(self, names={**self.names, **names})

    def assuming(self, condition: e.Expression, holds: bool = True) -> "Scope":
        return replace(self, facts=self.facts.assuming(condition, holds))
