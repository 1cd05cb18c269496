"""Writes the body of a function: named values, loops and conditions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from prototab.compiler.backends.escape import docstring
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python import wrapping as w
from prototab.compiler.backends.python.definitions import Definitions, unnamed
from prototab.compiler.backends.python.expressions import ExpressionWriter
from prototab.compiler.backends.python.lowering import lower, lower_clauses
from prototab.compiler.backends.python.names import LocalNames, ModuleNames
from prototab.compiler.backends.python.narrowing import pinned
from prototab.compiler.backends.python.variables import free_variables, needed, used_variables
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t


class Body:
    def __init__(
        self, module: ModuleNames, definitions: Definitions, outer: "Body | None" = None
    ) -> None:
        """`outer` is the function that this one is defined in."""
        self.module, self.definitions = module, definitions
        self.names: LocalNames = LocalNames(module, outer.names if outer else None)
        self.writer = ExpressionWriter(module, self.names, self)
        self._indent: int = outer._indent + 4 if outer else 4
        self._lines: list[str] = []

    def inner(self) -> "Body":
        return Body(self.module, self.definitions, self)

    def sibling(self) -> "Body":
        """The body of another function of the module."""
        return Body(self.module, self.definitions)

    def take(self) -> str:
        """The lines so far, which are then forgotten."""
        text, self._lines = "\n".join(self._lines), []
        return text

    def add(self, *pieces: w.Doc) -> None:
        self._lines.append(w.wrap(list(pieces), self._indent))

    def define(self, head: str, inner: "Body") -> None:
        gap = [""] if any(self._lines[-1:]) else []
        self._lines += [*gap, " " * self._indent + head, inner.take(), ""]

    def say(self, opening: str, value: py.Expression, closing: str = "") -> None:
        self.add(opening, self.writer.standalone(value), closing)

    def signature(
        self, name: str, parameters: Mapping[py.Variable, t.Type], result: str, *first: str
    ) -> str:
        """`first` are parameters that are already written."""
        declared: list[w.Doc] = list(first)
        for variable, type_ in parameters.items():
            annotation = self.module.annotation(variable.type if variable.lazy else type_)
            if variable.lazy:
                annotation = f"{self.module.standard('Callable')}[[], {annotation}]"
            declared.append(f"{self.names.declare(variable)}: {annotation}")
        return w.wrap([f"def {name}", w.listed("(", declared, ")"), f" -> {result}:"])

    @contextmanager
    def under(self, clauses: Sequence[py.Clause], *uses: object) -> Iterator[None]:
        """What is added in the block stands inside the clauses, and reads only `uses`, if given."""
        clauses = needed(clauses, *uses) if uses else clauses
        outer = self._indent, self.writer.pinned
        for position, clause in enumerate(clauses, 1):
            match clause:
                case py.Binding():
                    self.bind(clause)
                    continue
                case py.For(_, items):
                    used = used_variables(clauses[position:], *uses)
                    self.add(
                        self.writer.loop_head(clause, self.writer.standalone(items), used), ":"
                    )
                case py.If(condition):
                    self.say("if ", condition, ":")
                    self.writer.pinned |= pinned(condition, True)
            self._indent += 4
        yield
        self._indent, self.writer.pinned = outer

    def bind(self, binding: py.Binding) -> None:
        variable, value = binding.variable, binding.value
        if isinstance(value, py.Ref) and value.variable.type == variable.type:
            self.names.alias(variable, value.variable)
            return
        annotation = ""
        if not variable.lazy and _needs_annotation(variable.type):
            annotation = f": {self.module.annotation(variable.type)}"
            if isinstance(value, py.Typed) and isinstance(value.value, py.ListOf | py.DictOf):
                value = value.value
        written = self.writer.standalone(value)
        self.add(f"{self.names.declare(variable)}{annotation} = ", written)

    def spec_function(self, function: e.Function) -> str:
        """Defines one of the spec's functions, and gives its name."""
        written = self.definitions.written
        if function not in written:
            body, value = self.sibling(), lower(function.body.value)
            parameters = {variable: variable.type for variable in function.parameters}
            result = self.module.annotation(function.body.value.type)
            head = body.signature(unnamed(function.name), parameters, result)
            body.add(docstring(function.doc or f"From {function.spec}.", 4))
            with body.under(lower_clauses(function.body.bindings), value):
                body.say("return ", value)
            written[function] = self.definitions.define(function.name, f"{head}\n{body.take()}")
        return written[function]

    def function_for(self, wish: str, value: py.Expression, result: str, later: bool) -> py.Call:
        """Defines a function that gives the value.

        One that is called `later` is handed its arguments before they are known not to be null.
        """
        body, used = self.sibling(), free_variables(value)
        parameters = {variable: variable.type if later else used[variable] for variable in used}
        head = body.signature(unnamed(wish), parameters, result)
        for variable, type_ in parameters.items():
            if type_.nullable and not (used[variable].nullable or variable.lazy):
                body.add(f"assert {body.names[variable]} is not None")
        body.say("return ", value)
        name = self.definitions.define(wish, f"{head}\n{body.take()}")
        arguments = tuple(py.Ref(type_, variable) for variable, type_ in parameters.items())
        return py.Call(value.type, py.Global(t.NEVER, "here", name), arguments)


def _needs_annotation(type_: t.Type) -> bool:
    """mypy would infer a narrower type, or none."""
    return isinstance(type_, t.ListType | t.MapType | t.MemoryType | t.TupleType | t.NeverType)
