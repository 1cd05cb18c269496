"""Turns a search of a list that its loop does not change into a look-up in an index."""

from collections.abc import Iterator, Mapping, Set

from prototab.model import expressions as e
from prototab.model import types as t
from prototab.model.trees import walk
from prototab.model.variables import free_variables
from prototab.operations import coercions, comparisons, logic, numbers, planned
from prototab.operations.type_rules import holds_floats, is_key, item_type
from prototab.plan.costs import is_sized, may_fail
from prototab.plan.passes import Clauses

_DIVISIONS = [numbers.ARITHMETIC[symbol] for symbol in ("/", "//", "%")]


def as_membership(node: e.Apply) -> e.Expression | None:
    """`item in values` as a look-up in a set."""
    if node.operation is comparisons.in_list:
        values, item = node.operands
        if is_sized(values) and is_key(item.type) and is_key(item_type(values.type)):
            return planned.is_member(planned.members_of(values), item)
    return None


def as_lookup(
    loop: e.For,
    following: Clauses,
    home: int,
    depths: Mapping[e.Variable, int],
    failing: Set[e.Variable],
) -> Clauses | None:
    """The loop over only the items that can pass an `==` after it, and the clauses that follow.

    Other conditions stay, so the index may hold more items than pass them, but never fewer.
    `home` is the depth of the innermost loop that changes the list.
    """
    own = set(e.variables_in(loop.target))
    later: set[e.Variable] = set()
    indexing: list[e.Clause] = [loop]
    keys: list[tuple[e.Expression, e.Expression]] = []
    remaining: list[e.Clause] = []
    before: list[e.Clause] = []
    # Conditions that could stand ahead of the loop, and those of them that a probe relies on.
    ahead: list[e.Expression] = []
    gates: list[e.Expression] = []
    skipped: list[e.Clause] = []

    def fits_the_index(value: e.Expression) -> bool:
        outer = set(free_variables(value)) - own
        unchanged = not outer & later and all(depths.get(v, 0) <= home for v in outer)
        return unchanged and _is_safe_without(skipped, value) and not (skipped and outer & failing)

    def could_stand_ahead(value: e.Expression) -> bool:
        outside = (own | later).isdisjoint(free_variables(value))
        return outside and not may_fail(value) and _is_safe_without(before, value)

    def is_probe(value: e.Expression) -> bool:
        changes = any(depths.get(v, 0) > home for v in free_variables(value))
        return changes and could_stand_ahead(value)

    def needs_gates(probe: e.Expression) -> bool:
        is_safe = _is_safe_without([e.If(condition) for condition in ahead], probe)
        return not (is_safe and failing.isdisjoint(free_variables(probe)))

    for clause in _one_condition_each(following):
        remaining.append(clause)
        match clause:
            case e.Binding(variable, value) if fits_the_index(value):
                own.add(variable)
                indexing.append(clause)
            case e.Binding(variable):
                later.add(variable)
            case e.If(condition) if fits_the_index(condition):
                indexing.append(clause)
            case _:
                if isinstance(clause, e.For):
                    later.update(e.variables_in(clause.target))
                for key, probe in _sides(clause):
                    if own.intersection(free_variables(key)):
                        if fits_the_index(key) and is_probe(probe):
                            keys.append((key, probe))
                            gates = list(ahead) if needs_gates(probe) else gates
                            # An index finds a NaN that is the same object, and `==` does not.
                            if not holds_floats(key.type):
                                remaining.pop()
                skipped.append(clause)
        if isinstance(clause, e.If) and could_stand_ahead(clause.condition):
            ahead.append(clause.condition)
        elif not isinstance(clause, e.Binding):
            before.append(clause)
    if not keys:
        return None
    key, probe = (
        coercions.tuple_of(*parts) if len(parts) > 1 or gates else parts[0]
        for parts in zip(*keys, strict=True)
    )
    if gates:  # Null is no tuple, so it finds nothing.
        probe = logic.only_if(logic.all_of(*gates), probe)
    pair = coercions.tuple_of(key, coercions.as_value(loop.target))
    pairs = e.Comprehension(t.ListType(pair.type), tuple(indexing), pair)
    return e.For(loop.target, planned.matches(planned.index_of(pairs), probe)), *remaining


def _one_condition_each(clauses: Clauses) -> Iterator[e.Clause]:
    for clause in clauses:
        match clause:
            case e.If(e.Apply(t.BOOL, logic.all_of | logic.and_then, parts)):
                yield from _one_condition_each(tuple(map(e.If, parts)))
            case _:
                yield clause


def _sides(clause: e.Clause) -> list[tuple[e.Expression, e.Expression]]:
    match clause:
        case e.If(e.Apply(_, comparisons.equal, [a, b])) if is_key(a.type) and is_key(b.type):
            return [(a, b), (b, a)]
    return []


def _is_safe_without(guards: list[e.Clause], value: e.Expression) -> bool:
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
