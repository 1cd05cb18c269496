"""Turns a search of a list that its loop does not change into a look-up in an index."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.trees import walk
from prototab.compiler.model.variables import free_variables
from prototab.compiler.operations import aggregates, coercions, comparisons, logic, numbers, planned
from prototab.compiler.operations.type_rules import holds_floats, is_key, item_type
from prototab.compiler.plan.costs import is_sized, may_fail
from prototab.compiler.plan.passes import Clauses

_TRUE: e.Expression = e.constant(True)
_FALSE: e.Expression = e.constant(False)
_DIVISIONS = [numbers.ARITHMETIC[symbol] for symbol in ("/", "//", "%")]


def as_membership(node: e.Apply) -> e.Expression | None:
    """`item in values` as a look-up in a set."""
    if node.operation is comparisons.in_list:
        values, item = node.operands
        if is_sized(values) and is_key(item.type) and is_key(item_type(values.type)):
            return planned.is_member(planned.members_of(values), item)
    return None


def as_filter(node: e.Apply) -> e.Apply | None:
    """`any`, `all` or `sum` over only the items that can change it, which an index may find."""
    match node.operation, node.operands:
        case aggregates.any_true, [e.Comprehension(_, clauses, element, None)]:
            test, kept = logic.truth(element), _TRUE
        case aggregates.all_true, [e.Comprehension(_, clauses, element, None)]:
            test, kept = logic.negation(logic.truth(element)), _FALSE
        case aggregates.total, [e.Comprehension(_, clauses, e.Expression(t.BOOL) as test, None)]:
            kept = e.constant(1)
        case aggregates.total, [
            e.Comprehension(
                _, clauses, e.Apply(_, logic.choose, [test, kept, e.Constant(_, 0)]), None
            )
        ]:
            pass
        case _:
            return None
    values = e.Comprehension(t.ListType(kept.type), (*clauses, e.If(test)), kept)
    return replace(node, operands=(values,))


def as_lookup(
    clauses: Clauses, home: int, depths: Mapping[e.Variable, int], failing: Set[e.Variable]
) -> Clauses | None:
    """The first clause as a loop over only the items that can pass an `==` or `in` after it.

    Other conditions stay, so the index may hold more items than pass them, but never fewer.
    `home` is the depth of the innermost loop that changes the list.
    """
    for loops in range(sum(isinstance(clause, e.For) for clause in clauses), 0, -1):
        index = _Index(home, depths, failing, loops)
        for clause in _one_condition_each(clauses):
            index.meet(clause)
        if index.is_useful():
            return index.loop(), *index.remaining
    return None


@dataclass
class _Index:
    """Sorts the clauses into what builds an index, what probes it, and what stays."""

    home: int
    depths: Mapping[e.Variable, int]
    failing: Set[e.Variable]
    loops: int
    """How many loops it is to hold: the first, and those over lists inside its items."""
    targets: list[e.Target] = field(default_factory=list)
    building: list[e.Clause] = field(default_factory=list)
    remaining: list[e.Clause] = field(default_factory=list)
    keys: list[tuple[e.Expression, e.Expression]] = field(default_factory=list)
    """Each with its probe."""
    own: set[e.Variable] = field(default_factory=set)
    innermost: set[e.Variable] = field(default_factory=set)
    """Those of `own` that its last loop changes."""
    later: set[e.Variable] = field(default_factory=set)
    """Those that are bound after the loop, and not in the index."""
    skipped: list[e.Clause] = field(default_factory=list)
    """The loops and conditions that the index goes without."""
    passed: list[e.Clause] = field(default_factory=list)
    """Those that a probe is computed ahead of."""
    ahead: list[e.Expression] = field(default_factory=list)
    """The conditions that could stand before the loop."""
    gates: list[e.Expression] = field(default_factory=list)
    """Those of them that a probe relies on."""

    def meet(self, clause: e.Clause) -> None:
        stays = True
        match clause:
            case e.For(target, items) if self._takes_loop(items):
                self.innermost = set(e.variables_in(target))
                self.own |= self.innermost
                self.building.append(clause)
                self.targets.append(target)
                self.passed += [clause] if self.targets[1:] else []
                return
            case e.For(target):
                self.later.update(e.variables_in(target))
                self.skipped.append(clause)
            case e.Binding(variable, value) if self._fits(value):
                self.own.add(variable)
                self.innermost |= {variable} if _uses(value, self.innermost) else set()
                self.building.append(clause)
            case e.Binding(variable):
                self.later.add(variable)
            case e.If(condition) if self._fits(condition):
                self.building.append(clause)
            case e.If(condition):
                stays = not self._answers(condition)
                self.skipped.append(clause)
        if isinstance(clause, e.If) and self._could_stand_ahead(clause.condition):
            self.ahead.append(clause.condition)
        elif not isinstance(clause, e.Binding):
            self.passed.append(clause)
        self.remaining += [clause] if stays else []

    def is_useful(self) -> bool:
        deep = self.loops == 1 or any(_uses(key, self.innermost) for key, _ in self.keys)
        return bool(self.keys) and len(self.targets) == self.loops and deep

    def loop(self) -> e.For:
        key, probe = (
            coercions.tuple_of(*parts) if len(parts) > 1 or self.gates else parts[0]
            for parts in zip(*self.keys, strict=True)
        )
        if self.gates:  # Null is no tuple, so it finds nothing.
            probe = logic.only_if(logic.all_of(*self.gates), probe)
        target = tuple(self.targets) if self.loops > 1 else self.targets[0]
        pair = coercions.tuple_of(key, coercions.as_value(target))
        pairs = e.Comprehension(t.ListType(pair.type), tuple(self.building), pair)
        return e.For(target, planned.matches(planned.index_of(pairs), probe))

    def _takes_loop(self, items: e.Expression) -> bool:
        if not self.targets:
            return True
        in_order = not any(isinstance(clause, e.For) for clause in self.skipped)
        inside = _uses(items, self.innermost) and self._fits(items)
        return len(self.targets) < self.loops and in_order and inside

    def _answers(self, condition: e.Expression) -> bool:
        """Takes a key from the condition if it can, and tells whether it need not be asked again."""
        match condition:
            case e.Apply(_, comparisons.equal, [a, b]) if is_key(a.type) and is_key(b.type):
                for key, probe in (a, b), (b, a):
                    if self._is_join(key, probe):
                        self._add_key(key, probe)
                        # An index finds a NaN that is the same object, and `==` does not.
                        return not holds_floats(key.type)
            case e.Apply(_, logic.truth, [inner]):
                return self._answers(inner)
            case e.Apply(_, comparisons.in_list, [values, probe]) if is_sized(values):
                member = e.Variable("member", item_type(values.type))
                if is_key(member.type) and is_key(probe.type) and self._is_join(values, probe):
                    self.building.append(e.For(member, aggregates.distinct(values)))
                    self.innermost |= {member} if _uses(values, self.innermost) else set()
                    self._add_key(e.ref(member), probe)
                    return not holds_floats(member.type)
        return False

    def _add_key(self, key: e.Expression, probe: e.Expression) -> None:
        self.keys.append((key, probe))
        guards = [e.If(condition) for condition in self.ahead]
        if _uses(probe, self.failing) or not _is_safe_without(guards, probe):
            self.gates = list(self.ahead)

    def _is_join(self, key: e.Expression, probe: e.Expression) -> bool:
        changes = any(self.depths.get(v, 0) > self.home for v in free_variables(probe))
        is_probe = changes and self._could_stand_ahead(probe)
        return is_probe and _uses(key, self.own) and self._fits(key)

    def _fits(self, value: e.Expression) -> bool:
        outer = set(free_variables(value)) - self.own
        if outer & self.later or any(self.depths.get(v, 0) > self.home for v in outer):
            return False
        return _is_safe_without(self.skipped, value) and not (self.skipped and outer & self.failing)

    def _could_stand_ahead(self, value: e.Expression) -> bool:
        outside = not _uses(value, self.own | self.later)
        return outside and not may_fail(value) and _is_safe_without(self.passed, value)


def _uses(value: e.Expression, variables: Set[e.Variable]) -> bool:
    return not variables.isdisjoint(free_variables(value))


def _one_condition_each(clauses: Clauses) -> Iterator[e.Clause]:
    for clause in clauses:
        match clause:
            case e.If(e.Apply(t.BOOL, logic.all_of | logic.and_then, parts)):
                yield from _one_condition_each(tuple(map(e.If, parts)))
            case _:
                yield clause


def _is_safe_without(guards: Sequence[e.Clause], value: e.Expression) -> bool:
    """Whether the value can be computed where these clauses would have kept it from being."""
    if not guards:
        return True
    tested = free_variables([guard.condition for guard in guards if isinstance(guard, e.If)])
    for node in walk(value):
        match node:
            case e.Ref(type_, variable) if variable in tested:
                if variable.type.nullable and not type_.nullable:
                    return False
            case e.Apply(_, operation, [_, divisor]) if operation in _DIVISIONS:
                checked = isinstance(divisor, e.Apply) and divisor.operation is coercions.divisor
                used = free_variables(divisor)
                in_doubt = not used or not tested.keys().isdisjoint(used)
                if in_doubt and not checked and coercions.divisor(divisor) is not divisor:
                    return False
    return not may_fail(value)
