"""Computes a named value only if it is needed: never if it is dead, and else perhaps lazily."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Column, Table, TableGroup, Tool, TraceSection
from prototab.compiler.model.trees import Node, children
from prototab.compiler.model.variables import free_variables, needed
from prototab.compiler.operations import logic, planned
from prototab.compiler.plan.costs import has_costly_part, may_fail
from prototab.compiler.plan.passes import Clauses, Pass

_Owner = TypeVar("_Owner", bound=Node)


class Needs(Pass):
    def __init__(self) -> None:
        self._lazy: dict[e.Variable, e.Variable] = {}
        self._functions: dict[e.Function, e.Function] = {}
        self._in_rows = False

    def table(self, table: Table) -> Table:
        return super().table(_with_values_by_their_use(_with_flags(table)))

    def rows(self, table: Table, cells: Callable[[Table], Table]) -> Table:
        self._in_rows = True
        return super().rows(table, cells)

    def expression(self, node: e.Expression) -> e.Expression:
        match node:
            case e.Ref(type_, variable):
                return e.Ref(type_, self._lazy.get(variable, variable))
            case e.Apply(type_) if taken := _only_branch(node):
                return self.expression(planned.known_as(taken, e.TypeName(type_)))
            case e.Call(_, e.Function() as function):
                if function not in self._functions:
                    self._functions[function] = replace(function, body=self.inside(function.body))
                node = replace(node, function=self._functions[function])
        return self.inside(node)

    def block(
        self, clauses: Clauses, owner: _Owner, visit: Callable[[_Owner], _Owner]
    ) -> tuple[Clauses, _Owner]:
        in_rows, self._in_rows = self._in_rows, False
        if not clauses:
            return clauses, visit(owner)
        if isinstance(owner, Table):
            last = _used_by_rows(owner) if in_rows else _used_by_head(owner)
        else:
            last = _surely_used(owner)
        outer, made = dict(self._lazy), []
        for clause, used in zip(clauses, _surely_used_after(clauses, last)[1:], strict=True):
            clause = self.inside(clause)
            if isinstance(clause, e.Binding) and not clause.variable.lazy:
                variable = clause.variable
                self._lazy.pop(variable, None)
                if variable not in used and _is_worth_sparing(clause.value):
                    self._lazy[variable] = replace(variable, lazy=True)
                    clause = e.Binding(self._lazy[variable], clause.value)
            made.append(clause)
        owner = visit(owner)
        self._lazy = outer
        return needed(made, owner), owner


def _only_branch(node: e.Apply) -> e.Expression | None:
    """The side that a literal chooses. What only the other side uses is dead."""
    if node.operation not in (logic.choose, logic.and_then, logic.or_else):
        return None
    first, second, *third = node.operands
    match first:
        case e.Constant(_, value) | e.Apply(_, logic.truth, [e.Constant(_, value)]):
            if third:
                return second if value else third[0]
            return second if bool(value) == (node.operation is logic.and_then) else first
    return None


def _is_worth_sparing(value: e.Expression) -> bool:
    forces = any(variable.lazy for variable in free_variables(value))
    return forces or has_costly_part(value) or may_fail(value)


def _surely_used(root: object) -> set[e.Variable]:
    """The variables that are read whatever the conditions say, if no loop is empty."""
    match root:
        case e.Ref(_, variable):
            return {variable}
        case e.Apply(_, logic.choose, [condition, then, otherwise]):
            return _surely_used(condition) | (_surely_used(then) & _surely_used(otherwise))
        case e.Apply(_, operation, [first, *_]) if operation.branches:
            return _surely_used(first)
        case e.Comprehension(_, clauses, element, key):
            return _surely_used_after(clauses, _surely_used((element, key)))[0]
        case TraceSection(_, loop, fields, inner):
            return _surely_used_after(loop, _surely_used((fields, inner)))[0]
        case TableGroup(key=key):
            return _surely_used(key)
        case Tool() | Table():  # A caller may ask for any one table.
            return set()
    return set().union(*map(_surely_used, children(root)))


def _surely_used_after(clauses: Clauses, last: set[e.Variable]) -> list[set[e.Variable]]:
    """What is sure to be read from each clause on, and then `last`."""
    found = [last]
    for clause in reversed(clauses):
        after = found[-1]
        match clause:
            case e.If():
                after = _surely_used(clause)
            case e.For() | e.Binding(e.Variable(lazy=False)):
                if isinstance(clause, e.For) or clause.variable in after:
                    after = after | _surely_used(clause)
        found.append(after)
    return found[::-1]


def _used_by_rows(table: Table) -> set[e.Variable]:
    return _surely_used([(c.value, c.formatted) for c in table.columns if not c.when])


def _used_by_head(table: Table) -> set[e.Variable]:
    """Leaves out the rows, which may never be asked for."""
    columns = [column.when or column.series for column in table.columns]
    used = _surely_used_after(table.body_head, _surely_used((columns, table.properties)))[0]
    return used.union(table.layout.parameters if table.layout else ())


def _with_flags(table: Table) -> Table:
    """Gives each distinct `when` of a column a variable."""
    flags: dict[e.Expression, e.Variable] = {}

    def flagged(column: Column) -> Column:
        if not column.when or (isinstance(column.when, e.Ref) and column.when.type == t.BOOL):
            return column
        flag = flags.setdefault(column.when, e.Variable(f"show_{column.written_id}", t.BOOL))
        return replace(column, when=e.ref(flag))

    columns = tuple(map(flagged, table.columns))
    bindings = (e.Binding(flag, condition) for condition, flag in flags.items())
    return replace(table, body_head=(*table.body_head, *bindings), columns=columns)


def _with_values_by_their_use(table: Table) -> Table:
    """Moves the values that only the rows need to the start of their loop."""
    once = [(column.when, column.series) for column in table.columns], table.properties
    staying = needed(table.body_head, once)
    kept = set(map(id, staying))
    moved = (clause for clause in table.body_head if id(clause) not in kept)
    return replace(table, body_head=staying, loop=(*moved, *table.loop))
