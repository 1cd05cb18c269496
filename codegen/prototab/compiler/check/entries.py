"""Checks a tool's `let` and `tables`, which may use each other in any order."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from prototab.compiler.check.blocks import check_block, lost_names
from prototab.compiler.check.cells import parse_value
from prototab.compiler.check.library import Library
from prototab.compiler.check.parents import with_parents
from prototab.compiler.check.scope import Pending, Scope
from prototab.compiler.check.syntax import free_names
from prototab.compiler.check.tables import check_entry
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Column, Rows, Table, TableGroup
from prototab.compiler.operations.type_rules import Misuse, item_type
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.schemas.diagnostics import UserError, suggest

Entry = Table | TableGroup


class Entries:
    def __init__(self, library: Library, scope: Scope, spec: shapes.Spec) -> None:
        self._library, self._spec = library, spec
        self._lets = {name: spec.let[name] for name in _lets_on_tables(spec.let)}
        plain = {name: shape for name, shape in spec.let.items() if name not in self._lets}
        block = check_block(scope, None, plain, lost_names(spec))
        self.bindings = list(block.bindings)
        """Each after those that it uses."""
        self.scope = replace(block.row, tool=self).with_names(dict.fromkeys(self._lets, Pending()))
        self._entries: dict[str, Entry | None] = {}
        self._spoilt: set[str] = set()
        self._variables: dict[str, e.Variable | None] = {}
        self._open: list[str] = []

    def checked(self) -> tuple[Entry, ...]:
        """Those of the output."""
        for name in self._lets:
            with self.scope.faults.collect():
                self.value(name)
        entries = [(name, self._entry(name)) for name in self._spec.tables]
        self._check_row_classes(entries)
        written = self._spec.tables
        shown = {str(name): entry for name, entry in entries if not written[name].hidden}
        linked = with_parents(self.scope.faults, written, shown, {})
        # A table that others use is written from its binding.
        for at, binding in enumerate(self.bindings):
            rows = binding.value
            if isinstance(rows, Rows) and isinstance(table := linked.get(rows.table.name), Table):
                self.bindings[at] = replace(binding, value=replace(rows, table=table))
        return tuple(self._with_its_users(entry) for entry in linked.values() if entry)

    def has_table(self, name: str) -> bool:
        return name in self._spec.tables

    def table(self, name: str) -> e.Variable:
        written = next((key for key in self._spec.tables if key == name), None)
        repeated = [key for shape in self._spec.tables.values() for key in shape.tables]
        if name in repeated if written is None else self._spec.tables[written].tables:
            hint = "loop over its items in one table"
            raise Misuse(f"`{name}` is repeated by `each`, so no other table can use it", hint)
        if written is None:
            raise Misuse(f"unknown table `{name}`", suggest(name, self._spec.tables))
        return self._variable(f"tables.{name}", lambda: self._rows(written))

    def value(self, name: str) -> e.Variable:
        written = next(key for key in self._lets if key == name)

        def bind() -> e.Binding:
            names = {other: found for other, found in self.scope.names.items() if other != name}
            block = check_block(
                replace(self.scope, names=names), None, {written: self._lets[written]}
            )
            if not block.bindings:
                raise UserError()
            return block.bindings[0]

        return self._variable(name, bind)

    def _variable(self, name: str, bind: Callable[[], e.Binding]) -> e.Variable:
        if name in self._open:
            cycle = " -> ".join([*self._open[self._open.index(name) :], name])
            raise Misuse(f"`{name}` is defined by itself: {cycle}", "split it into two tables")
        if name not in self._variables:
            self._variables[name] = None
            self._open.append(name)
            try:
                self.bindings.append(binding := bind())
            finally:
                self._open.pop()
            self._variables[name] = binding.variable
        if variable := self._variables[name]:
            return variable
        raise UserError()

    def _rows(self, name: Scalar) -> e.Binding:
        table = self._entry(name)
        if not isinstance(table, Table) or name in self._spoilt:
            raise UserError()
        if not table.columns:
            raise Misuse(f"the table `{name}` has no columns")
        if any(column.spread for column in table.columns):
            hint = "move what they share into a `hidden` table"
            raise Misuse(f"`{name}` has a `spread` column, so no other table can use it", hint)
        fields = tuple((column.attribute, _seen_in_a_row(column)) for column in table.columns)
        rows = t.ListType(t.RecordType(table.row_class, fields, table.name))
        return e.Binding(e.Variable(str(name), rows, lazy=True), Rows(rows, table))

    def _entry(self, name: Scalar) -> Entry | None:
        if name not in self._entries:
            faults, own = self.scope.faults, f"tables.{name}"
            self._entries[name], before = None, len(faults.found)
            outer, self._open = self._open, list(dict.fromkeys([*self._open, own]))
            with faults.collect():
                shape = self._spec.tables[name]
                self._entries[name] = check_entry(self._library, self.scope, name, shape)
            self._open = outer
            if len(faults.found) > before:
                self._spoilt.add(name)
        return self._entries[name]

    def _with_its_users(self, entry: Entry) -> Entry:
        variable = self._variables.get(f"tables.{entry.name}")
        if variable and isinstance(entry, Table):
            return replace(entry, shared_as=e.ref(variable))
        return entry

    def _check_row_classes(self, entries: list[tuple[Scalar, Entry | None]]) -> None:
        first_with: dict[str, str] = {}
        for name, entry in entries:
            written = {str(key): key for key in self._spec.tables[name].tables or [name]}
            for table in entry.tables if isinstance(entry, TableGroup) else filter(None, [entry]):
                if other := first_with.get(table.row_class):
                    both = f"`{other}` and `{table.name}` both have rows of `{table.row_class}`"
                    self.scope.faults.add(written[table.name].position, f"duplicate table: {both}")
                first_with[table.row_class] = table.name


def _seen_in_a_row(column: Column) -> t.Type:
    seen = t.ListType(item_type(column.value.type)) if column.series else column.value.type
    return t.optional(seen, column.when is not None)


def _lets_on_tables(lets: Mapping[Scalar, shapes.Value]) -> Iterator[Scalar]:
    """Those that use `tables`, also through others."""
    uses: dict[Scalar, set[str]] = {}
    for name, shape in lets.items():
        with suppress(UserError):  # It is reported when the value is checked.
            uses[name] = set(free_names(parse_value(shape).tree))
    found: set[str] = set() if "tables" in lets else {"tables"}
    while more := [name for name in uses if name not in found and uses[name] & found]:
        found.update(more)
        yield from more
