"""Moves what a loop does not change out of it, as a value that is computed at its first use.

It follows calls, so a function may gain parameters for the values that were moved out of it.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from prototab.compiler.model import expressions as e
from prototab.compiler.model.tools import Column, Table, Tool
from prototab.compiler.model.trees import Node, rewrite, walk
from prototab.compiler.model.variables import free_variables
from prototab.compiler.operations import (
    aggregates,
    comparisons,
    containers,
    logic,
    planned,
    sequences,
)
from prototab.compiler.plan import indexing, remembering
from prototab.compiler.plan.costs import is_costly, is_sized, may_fail, reads_one_item
from prototab.compiler.plan.passes import Clauses, Pass
from prototab.compiler.plan.spelling import name_for, spell

_Owner = TypeVar("_Owner", bound=Node)


@dataclass
class _Level:
    """The code between the start of one loop and that of the next."""

    waiting: list[e.Binding] = field(default_factory=list)
    """Values that have been moved here, and are not yet among the clauses."""
    known: dict[Hashable, e.Variable] = field(default_factory=dict)


class Hoisting(Pass):
    def __init__(self) -> None:
        self._levels = [_Level()]
        self._depths: dict[e.Variable, int] = {}
        """How many of the open loops change each variable."""
        self._stand_ins: dict[e.Variable, tuple[int, e.Expression]] = {}
        """For a variable that is bound deeper than it changes: that depth, and its value."""
        self._by_keys: dict[e.Variable, remembering.Dependence] = {}
        self._failing: set[e.Variable] = set()
        """Those whose values can fail, and so may not be read ahead of a condition."""
        self._rescans: list[str] = []

    @property
    def _depth(self) -> int:
        return len(self._levels) - 1

    def _depth_of(self, *roots: object) -> int:
        return max((self._depths.get(v, 0) for v in free_variables(*roots)), default=0)

    def tool(self, tool: Tool) -> Tool:
        return replace(super().tool(tool), rescans=tuple(dict.fromkeys(self._rescans)))

    def table(self, table: Table) -> Table:
        outer, self._rescans = self._rescans, []
        table = replace(super().table(table), rescans=tuple(dict.fromkeys(self._rescans)))
        self._rescans = outer
        return table

    def cell(self, column: Column) -> Column:
        before, made = len(self._rescans), super().cell(column)
        if column.series and isinstance(column.value, e.Comprehension):
            # A row has to pass over its columns.
            scan = column.value.clauses[0]
            assert isinstance(scan, e.For)
            self._rescans[before:] = [s for s in self._rescans[before:] if s != spell(scan.items)]
        return made

    def expression(self, node: e.Expression) -> e.Expression:
        if isinstance(node, e.Apply) and reads_one_item(node):
            first, *rest = node.operands
            return replace(node, operands=(self.inside(first), *map(self.expression, rest)))
        if not is_costly(node):
            match made := self.inside(node):
                case e.Apply(_, sequences.first, [values]):  # It stops at the first item.
                    return replace(made, operands=(remembering.forgotten(values),))
            return made
        if (home := self._depth_of(node)) < self._depth:
            return self._moved(node, home)
        match made := self._in_place(node):
            case e.Apply(_, aggregates.any_true | aggregates.all_true, [values]):
                match found := remembering.forgotten(values):
                    case e.Comprehension(_, [e.For()], e.Constant()):  # One item settles it.
                        return replace(made, operands=(found,))
        return self._once_for_each_key(made) if is_costly(made) else made

    def _in_place(self, node: e.Expression) -> e.Expression:
        match node:
            case e.Apply(_, _, operands):
                unchanged = [self._depth_of(operand) < self._depth for operand in operands]
                if unchanged[0] and (lookup := indexing.as_membership(node)):
                    return self.inside(lookup)
                if (filtered := indexing.as_filter(node)) and self._gains_an_index(filtered, node):
                    return self.inside(filtered)
            case e.Call(_, e.Function() as function):
                return self._call(self.inside(node), function)
        if isinstance(node, e.Apply | e.Call) and not self._is_a_window(node):
            for operand in node.operands if isinstance(node, e.Apply) else node.arguments:
                self._note_rescan(operand)
        match made := self.inside(node):
            case e.Comprehension(
                _, [e.For(target, e.Apply(_, planned.matches) as found)], item, None
            ):
                return found if isinstance(item, e.Ref) and item.variable is target else made
        return made

    def _gains_an_index(self, filtered: e.Apply, node: e.Apply) -> bool:
        new, old = (each.operands[0] for each in (filtered, node))
        assert isinstance(new, e.Comprehension) and isinstance(old, e.Comprehension)
        return bool(self._lookup(new.clauses)) and not self._lookup(old.clauses)

    def _is_a_window(self, node: e.Expression) -> bool:
        """A slice whose two ends move with the loop, such as `rows[n - 3:n]`."""
        match node:
            case e.Apply(_, containers.slice_, [_, start, stop, _]):
                return self._depth_of(start) == self._depth_of(stop) == self._depth
        return False

    def _dependence(self, value: e.Expression) -> remembering.Dependence | None:
        return remembering.dependence(value, self._depth, self._depth_of, self._by_keys)

    def _once_for_each_key(self, value: e.Expression) -> e.Expression:
        if not (found := self._dependence(value)):
            return value
        empty = planned.memory(e.TypeName(value.type))
        memory = e.Variable(f"{name_for(value)}_by_key", empty.type)
        self._levels[found.home].waiting.append(e.Binding(memory, empty))
        self._depths[memory] = found.home
        return _with_its_nulls_in_sight(value, remembering.remembered(memory, found, value))

    def block(
        self, clauses: Clauses, owner: _Owner, visit: Callable[[_Owner], _Owner]
    ) -> tuple[Clauses, _Owner]:
        start, outer = self._depth, self._levels[-1]
        if not isinstance(owner, e.Comprehension):  # Its first loop has nothing before it.
            self._levels[start] = _Level(known=dict(outer.known))
        # For each level, its clauses so far.
        placed: list[list[e.Clause]] = [[]]

        def place_waiting(depth: int) -> None:
            if (level := self._levels[depth]) is not outer:
                placed[depth - start] += level.waiting
                level.waiting = []

        loops: list[e.For] = []
        while clauses:
            if (lookup := self._lookup(clauses)) and isinstance(owner, e.Comprehension):
                self._note_sifting(clauses[0], lookup)
            clause, *following = lookup or clauses
            clauses = tuple(following)
            if isinstance(clause, e.For):
                loops.append(self._open_loop(clause))
                placed.append([])
                continue
            clause = self.inside(clause)
            place_waiting(self._depth)
            placed[-1].append(clause)
            if isinstance(clause, e.Binding):
                self._bind(clause.variable, clause.value)
                if may_fail(clause.value) or self._failing.intersection(free_variables(clause)):
                    self._failing.add(clause.variable)
                if found := self._dependence(clause.value):
                    self._by_keys[clause.variable] = found
        owner = visit(owner)
        for depth in range(start, self._depth + 1):
            place_waiting(depth)
        self._levels[start:] = [outer]
        made = placed[0]
        for loop, after in zip(loops, placed[1:], strict=True):
            made += [loop, *after]
        return tuple(made), owner

    def _lookup(self, clauses: Clauses) -> Clauses | None:
        """If the first is a loop over a list that an outer loop does not change."""
        loop = clauses[0]
        if isinstance(loop, e.For) and is_sized(loop.items):
            if (home := self._depth_of(loop.items)) < self._depth:
                return indexing.as_lookup(clauses, home, self._depths, self._failing)
        return None

    def _open_loop(self, loop: e.For) -> e.For:
        self._note_rescan(items := loop.items)
        is_view = isinstance(items, e.Apply) and items.operation.cost is e.Cost.VIEW
        items = self.inside(items) if is_view and not may_fail(items) else self.expression(items)
        self._levels.append(_Level())
        self._depths |= dict.fromkeys(e.variables_in(loop.target), self._depth)
        return e.For(loop.target, remembering.forgotten(items))

    def _note_rescan(self, values: e.Expression) -> None:
        if is_sized(values) and free_variables(values) and self._depth_of(values) < self._depth:
            self._rescans.append(spell(values))

    def _note_sifting(self, loop: e.Clause, lookup: Clauses) -> None:
        """Rows that share a key each pass over all its matches, to compare them with themselves."""
        found, *following = lookup
        assert isinstance(loop, e.For) and isinstance(found, e.For)
        own, outer = set(e.variables_in(found.target)), free_variables(lookup)
        changing = {variable for variable in outer if self._depths.get(variable) == self._depth}
        tests = [c.condition for c in following if isinstance(c, e.If)]
        for test in tests:
            used = free_variables(test).keys()
            is_key = isinstance(test, e.Apply) and test.operation is comparisons.equal
            if used & own and used & changing and not is_key:
                self._rescans.append(f"the items of {spell(loop.items)} that share a key")

    def _bind(self, variable: e.Variable, value: e.Expression) -> None:
        self._depths[variable] = self._depth if may_fail(value) else self._depth_of(value)
        self._stand_ins.pop(variable, None)
        self._by_keys.pop(variable, None)
        if self._depths[variable] < self._depth:
            self._stand_ins[variable] = self._depth, value

    def _call(self, node: e.Call, function: e.Function) -> e.Call:
        for parameter, argument in zip(function.parameters, node.arguments, strict=True):
            self._bind(parameter, argument)
        body = self.inside(function.body)
        moved = tuple(v for v in free_variables(body) if v not in function.parameters)
        made = replace(function, parameters=function.parameters + moved, body=body)
        return replace(node, function=made, arguments=(*node.arguments, *map(e.ref, moved)))

    def _moved(self, node: e.Expression, home: int) -> e.Expression:
        value, level = self._as_seen_at(node, home), self._levels[home]
        if (key := _whatever_the_names(value)) not in level.known:
            inner, self._levels = self._levels[home + 1 :], self._levels[: home + 1]
            depths, stand_ins = dict(self._depths), dict(self._stand_ins)
            variable = e.Variable(name_for(value), value.type, lazy=True)
            planned_value = self.expression(value)
            level.waiting.append(e.Binding(variable, planned_value))
            level.known[key] = variable
            self._levels += inner
            self._depths |= {**depths, variable: home}
            self._stand_ins = stand_ins
        return _with_its_nulls_in_sight(node, e.ref(level.known[key]))

    def _as_seen_at(self, node: e.Expression, home: int) -> e.Expression:
        """Without the variables that are not yet bound at that depth."""

        def substitute(part: Any) -> Any:
            if isinstance(part, e.Ref) and part.variable in self._stand_ins:
                depth, value = self._stand_ins[part.variable]
                if depth > home:
                    return planned.known_as(self._as_seen_at(value, home), e.TypeName(part.type))
            return part

        return rewrite(node, substitute)


def _with_its_nulls_in_sight(value: e.Expression, use: e.Expression) -> e.Expression:
    """A condition on a value shows that its variables are not null, also once it has moved."""
    nullable = [variable for variable, type_ in free_variables(value).items() if type_.nullable]
    known = [variable for variable in nullable if variable in e.needed_not_null(value)]
    tests = [logic.negation(logic.is_null(e.ref(variable))) for variable in known]
    return logic.only_if(logic.all_of(*tests), use) if tests else use


def _whatever_the_names(value: e.Expression) -> Hashable:
    """Equal for expressions that differ only in the variables of their own loops."""
    loops = [node.target for node in walk(value) if isinstance(node, e.For)]
    numbers: dict[Any, Any] = {v: n for n, v in enumerate(e.variables_in(tuple(loops)))}

    def numbered(target: Any) -> Any:
        return tuple(map(numbered, target)) if isinstance(target, tuple) else numbers[target]

    def number(node: Any) -> Any:
        if isinstance(node, e.For):
            return replace(node, target=numbered(node.target))
        if isinstance(node, e.Ref) and node.variable in numbers:
            return replace(node, variable=numbers[node.variable])
        return node

    return rewrite(value, number)
