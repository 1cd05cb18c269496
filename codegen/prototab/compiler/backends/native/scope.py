"""The names of a plan."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from prototab.compiler.backends.native.terms import Name, Term, Unsupported
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t

_RESERVED = "_ input null true false empty inf nan".split()
NEW_MEMORY: Term = ("memory",)
"""It is no value, and becomes a clause where it is given its name."""


class Scope(ABC):
    def __init__(self) -> None:
        self.depth = 0
        """How many loops lie around what is being translated."""
        self.constants: list[Term] = []
        self._constants: dict[Term, Name] = {}
        self._taken = dict.fromkeys(_RESERVED, 1)

    @abstractmethod
    def term(self, node: e.Expression) -> Term: ...

    def items(self, values: e.Expression) -> Term:
        """What a loop takes from the value."""
        if isinstance(values.type, t.StrType | t.BytesType):
            raise Unsupported("loops over text")
        if isinstance(values.type, t.MapType):
            return self.each(self.term(values), lambda entry: ("at", entry, "0"), values.type)
        return self.term(values)

    def name(self, wanted: str) -> Name:
        count = self._taken[wanted] = self._taken.get(wanted, 0) + 1
        return Name(wanted if count == 1 else f"{wanted}~{count}", self.depth)

    def named(self, value: Term, wanted: str, clauses: list[Term], lazy: bool = False) -> Name:
        """Adds a clause that binds the value, unless it has a name."""
        if isinstance(value, Name):
            return value
        if value is NEW_MEMORY:
            clauses.append(("memory", name := self.name(wanted)))
            return name
        clauses.append(("lazy" if lazy else "let", name := self.name(wanted), value))
        name.lazy = lazy
        return name

    def naming(self, values: Sequence[Term], use: Callable[..., Term]) -> Term:
        """What `use` makes of a name for each value."""
        clauses: list[Term] = []
        used = use(*(self.named(value, "value", clauses) for value in values))
        return ("with", *clauses, used) if clauses else used

    def each(self, items: Term, change: Callable[[Name], Term], type_: t.Type) -> Term:
        """A list of what `change` makes of each item; null if `items`, of that type, is."""

        def loop(source: Term) -> Term:
            item = self.name("item")
            item.depth += 1
            return ("each", ("for", "_", item, source), change(item))

        if type_.nullable:
            return self.naming([items], lambda name: unless_null(name, loop(name)))
        return loop(items)

    def constant(self, wanted: str, value: Term) -> Name:
        """A value that depends on nothing, computed once."""
        if value not in self._constants:
            self._constants[value] = self.named(value, wanted, self.constants)
        return self._constants[value]


def unless_null(name: Name, value: Term) -> Term:
    return ("if", ("present?", name), value, "null")
