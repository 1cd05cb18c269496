"""Writes the body of a function: named values and loops, without what nothing uses."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from prototab.emit.tools import wrapping as w
from prototab.emit.tools.expressions import ExpressionWriter
from prototab.emit.tools.names import LocalNames
from prototab.emit.tools.variables import (
    bound_variables,
    free_variables,
    identity,
    needed,
    used_variables,
)
from prototab.model import code as c
from prototab.model import types as t


class Body:
    def __init__(self, writer: ExpressionWriter, indent: int = 4) -> None:
        self.writer = writer
        self._indent = indent
        self._lines: list[str] = []

    def inner(self) -> "Body":
        """The body of a function that is defined in this one."""
        module = self.writer.module
        names = LocalNames(module, self.writer.names)
        return Body(ExpressionWriter(module, self.writer.extracted, names), self._indent + 4)

    def take(self) -> str:
        """The lines so far, which are then forgotten."""
        text, self._lines = "\n".join(self._lines), []
        return text

    def add(self, *pieces: w.Doc) -> None:
        self._lines.append(w.wrap(list(pieces), self._indent))

    def say(self, opening: str, value: c.Expression, closing: str = "") -> None:
        self.compute_invariants(value)
        self.add(opening, self.writer.standalone(value), closing)

    @contextmanager
    def under(self, clauses: Sequence[c.Clause], *uses: object) -> Iterator[None]:
        """What is added in the block stands inside the clauses, and needs only `uses`."""
        kept = needed(clauses, *uses)
        used = used_variables(kept, *uses)
        outer, computed = self._indent, dict(self.writer.computed)
        for position, clause in enumerate(kept):
            match clause:
                case c.Binding():
                    self.bind(clause)
                    continue
                case c.For(target, items):
                    self.compute_invariants(kept[position:], *uses)
                    self.say(f"for {self.writer.target(target, used)} in ", items, ":")
                case c.If(condition):
                    self.say("if ", condition, ":")
            self._indent += 4
        yield
        self._indent, self.writer.computed = outer, computed

    def compute_invariants(self, *ahead: object) -> None:
        """Names those invariants of the code ahead that can be computed at this point."""
        writer, later = self.writer, bound_variables(*ahead)
        for node in c.walk(ahead):
            if not isinstance(node, c.Invariant) or identity(node) in writer.computed:
                continue
            if all(needs in writer.names and needs not in later for needs in free_variables(node)):
                variable = c.Variable(node.name, node.value.type)
                self.bind(c.Binding(variable, node.value))
                writer.computed[identity(node)] = variable

    def bind(self, *bindings: c.Binding) -> None:
        names = self.writer.names
        for binding in bindings:
            variable, value = binding.variable, binding.value
            self.compute_invariants(value)
            if isinstance(value, c.Ref) and value.variable.type == variable.type:
                names.alias(variable, value.variable)
                continue
            annotation = ""
            if isinstance(variable.type, t.ListType | t.MapType | t.TupleType | t.NeverType):
                annotation = f": {self.writer.module.annotation(variable.type)}"
                if isinstance(value, c.Typed) and isinstance(value.value, c.ListOf | c.DictOf):
                    value = value.value
            written = self.writer.standalone(value)
            self.add(f"{names.declare(variable)}{annotation} = ", written)
