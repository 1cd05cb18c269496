"""The functions, helpers and layouts that every spec can use."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from prototab.compiler.check.annotations import declared_type
from prototab.compiler.check.blocks import check_block, check_name, lost_names
from prototab.compiler.check.catalog import Catalog
from prototab.compiler.check.cells import check_value
from prototab.compiler.check.expressions.calls import BUILT_IN, RESERVED
from prototab.compiler.check.expressions.hints import instead_of
from prototab.compiler.check.helpers import HelperFile
from prototab.compiler.check.scope import Scope, Unavailable
from prototab.compiler.model import expressions as e
from prototab.compiler.operations.type_rules import Misuse
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.schemas.diagnostics import Faults, UserError, fault, suggest

_DEEPEST = 16
_Shape = TypeVar("_Shape", shapes.Function, shapes.Layout)


@dataclass(frozen=True)
class Definition(Generic[_Shape]):
    name: Scalar
    shape: _Shape
    scope: Scope
    """That of its own file, without the tool's names."""

    def arguments(self) -> tuple[list[e.Variable], Scope]:
        """The arguments whose types are sound, and the scope that holds them."""
        names: dict[str, e.Variable | Unavailable] = {}
        for name, written in self.shape.args.items():
            names[name] = Unavailable()
            with self.scope.faults.collect():
                check_name(name, "an argument")
                names[name] = e.Variable(str(name), declared_type(self.scope, written))
        variables = [found for found in names.values() if isinstance(found, e.Variable)]
        return variables, replace(self.scope, names=names, incomplete=lost_names(self.shape))


class Library:
    def __init__(
        self, catalog: Catalog, faults: Faults, helpers: HelperFile | None, unreadable: str
    ) -> None:
        """`unreadable` is the text of the files that could not be parsed."""
        self.scope = Scope(catalog, self, faults)
        self.helpers = helpers
        self.layouts: dict[str, Definition[shapes.Layout]] = {}
        self.functions: dict[str, Definition[shapes.Function]] = {}
        self._unreadable = set(re.findall(r"\w+", unreadable))
        self._checked: dict[str, e.Function | None] = {}
        self._entered: list[str] = []

    def add(self, spec: shapes.Spec, scope: Scope) -> None:
        """`scope` is that of the spec's file."""
        for name, layout in spec.layouts.items():
            with scope.faults.collect():
                self._check_is_free(name, "layout")
                self.layouts[name] = Definition(name, layout, scope)
        for name, function in spec.functions.items():
            with scope.faults.collect():
                self._check_is_free(name, "function")
                self.functions[name] = Definition(name, function, scope)

    def defines(self, name: str) -> bool:
        """Such a function comes before the language's own, so that adding one breaks no spec."""
        return name in self.functions or bool(self.helpers and name in self.helpers.functions)

    def function(self, name: str) -> e.Function | e.Helper:
        if name in self.functions:
            return self._function(self.functions[name])
        helpers = self.helpers.functions if self.helpers else {}
        if self.helpers and name in helpers:
            return self.helpers.signature(name)
        if name in self.layouts:
            raise Misuse(f"`{name}` is a layout, not a function", "a table takes it with `use`")
        self.stop_if_unreadable(name)
        known = [*self.functions, *helpers, *BUILT_IN]
        hint = instead_of(name) or suggest(name, known)
        raise Misuse(f"unknown function `{name}`", hint)

    def layout(self, name: str) -> Definition[shapes.Layout]:
        if name in self.layouts:
            return self.layouts[name]
        self.stop_if_unreadable(name)
        raise Misuse(f"unknown layout `{name}`", suggest(name, self.layouts))

    def stop_if_unreadable(self, name: str) -> None:
        """Stops without a new fault if a file that could not be parsed may define the name."""
        if name in self._unreadable:
            raise UserError()

    @contextmanager
    def entering(self, name: Scalar) -> Iterator[None]:
        """Refuses a function or layout that needs itself."""
        if name in self._entered:
            cycle = self._entered[self._entered.index(name) :]
            # The same words wherever the cycle was entered, so that it is reported once.
            first = min(cycle)
            cycle = [*cycle[cycle.index(first) :], *cycle[: cycle.index(first)], first]
            position = (self.functions.get(first) or self.layouts[first]).name.position
            raise fault(position, f"`{first}` is recursive: {' -> '.join(cycle)}")
        if len(self._entered) >= _DEEPEST:
            message = f"`{name}` is more than {_DEEPEST} calls deep"
            raise fault(name.position, message, "define it before the functions that call it")
        self._entered.append(name)
        try:
            yield
        finally:
            self._entered.pop()

    def _check_is_free(self, name: Scalar, what: str) -> None:
        check_name(name, f"a {what}")
        hint = "that name is part of the language" if name in RESERVED else ""
        if other := self.functions.get(name) or self.layouts.get(name):
            hint = f"first defined at {other.name.position}"
        elif self.helpers and name in self.helpers.functions:
            hint = f"first defined at {self.helpers.position(self.helpers.functions[name])}"
        if hint:
            raise fault(name.position, f"duplicate {what} `{name}`", hint)

    def _function(self, definition: Definition[shapes.Function]) -> e.Function:
        name = definition.name
        if name not in self._checked:
            with self.entering(name):
                checked = None
                with self.scope.faults.collect():
                    checked = _check_function(definition)
                self._checked[name] = checked
        if function := self._checked[name]:
            return function
        raise UserError()


def _check_function(definition: Definition[shapes.Function]) -> e.Function:
    name, shape = definition.name, definition.shape
    variables, scope = definition.arguments()
    block = check_block(scope, None, shape.let)
    value = check_value(block.row, shape)
    if len(variables) != len(shape.args) or scope.incomplete:
        raise UserError()
    source = shape.source("args", "let", "value", "text", "html")
    body = e.Body(block.bindings, value)
    return e.Function(str(name), shape.doc or "", name.span.path, tuple(variables), body, source)
