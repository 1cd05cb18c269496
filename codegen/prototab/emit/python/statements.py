"""Writes the body of a function: named values and loops, without what nothing uses."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from prototab.emit.python import syntax as py
from prototab.emit.python import wrapping as w
from prototab.emit.python.expressions import ExpressionWriter
from prototab.emit.python.names import LocalNames
from prototab.emit.python.variables import (
    needed,
    used_variables,
)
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

    def say(self, opening: str, value: py.Expression, closing: str = "") -> None:
        self.add(opening, self.writer.standalone(value), closing)

    @contextmanager
    def under(self, clauses: Sequence[py.Clause], *uses: object) -> Iterator[None]:
        """What is added in the block stands inside the clauses, and needs only `uses`."""
        kept = needed(clauses, *uses)
        used = used_variables(kept, *uses)
        outer = self._indent
        for clause in kept:
            match clause:
                case py.Binding():
                    self.bind(clause)
                    continue
                case py.For(target, items):
                    self.say(f"for {self.writer.target(target, used)} in ", items, ":")
                case py.If(condition):
                    self.say("if ", condition, ":")
            self._indent += 4
        yield
        self._indent = outer

    def bind(self, *bindings: py.Binding) -> None:
        names = self.writer.names
        for binding in bindings:
            variable, value = binding.variable, binding.value
            if isinstance(value, py.Ref) and value.variable.type == variable.type:
                names.alias(variable, value.variable)
                continue
            annotation = ""
            if isinstance(variable.type, t.ListType | t.MapType | t.TupleType | t.NeverType):
                annotation = f": {self.writer.module.annotation(variable.type)}"
                if isinstance(value, py.Typed) and isinstance(value.value, py.ListOf | py.DictOf):
                    value = value.value
            written = self.writer.standalone(value)
            self.add(f"{names.declare(variable)}{annotation} = ", written)
