"""Checks `rows` with `let`, and places each named value in the outermost loop that it can be."""

import ast
import keyword
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from prototab.compiler import MOST_LOOPS
from prototab.compiler.check.cells import parse_value
from prototab.compiler.check.expressions.checker import Checker
from prototab.compiler.check.scope import Pending, Scope, Unavailable
from prototab.compiler.check.syntax import Parsed, free_names, parse_loop
from prototab.compiler.model import expressions as e
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.schemas.diagnostics import UserError, fault
from prototab.schemas.names import identifier

# Python compiles at most 20 nested blocks, and a trace nests three loops of these.
_LONGEST_CHAIN = 100
_PER_ROW = Unavailable("changes from row to row, so it cannot be used here")


@dataclass(frozen=True)
class Block:
    bindings: tuple[e.Binding, ...]
    loop: tuple[e.Clause, ...]
    once: Scope
    """For what is computed once."""
    row: Scope
    """For what is computed in the loop."""


def check_name(name: Scalar, what: str) -> None:
    if identifier(name) != name:
        reason = "a Python keyword" if keyword.iskeyword(name) else "not an identifier"
        message = f"`{name}` cannot name {what}: it is {reason}"
        raise fault(name.position, message, f"did you mean `{identifier(name)}`?")


def check_block(
    scope: Scope, rows: Scalar | None, lets: Mapping[Scalar, shapes.Value], damaged: bool = False
) -> Block:
    """Faults go to the scope's list, and the names that they spoil become unavailable."""
    parsed, loops = None, list[ast.comprehension]()
    if rows is not None:
        try:
            parsed, loops = parse_loop(rows)
            if len(loops) > MOST_LOOPS:
                raise fault(rows.position, f"a table has at most {MOST_LOOPS} `for` clauses")
        except UserError as error:
            scope.faults.extend(error)
            loops, damaged = [], True
    builder = _Builder(replace(scope, incomplete=scope.incomplete or damaged), loops, lets)
    once = builder.define_up_to(0)
    for depth, loop in enumerate(loops, 1):
        assert parsed
        builder.define_up_to(depth - 1)
        builder.add_for(parsed, loop)
        for test in loop.ifs:
            builder.define_up_to(depth, free_names(test))
            builder.add_if(parsed, test)
    row = builder.define_up_to(len(loops))
    return Block(tuple(builder.bindings), tuple(builder.clauses), once, row)


def check_loop(scope: Scope, shape: shapes.Loop) -> Block:
    return check_block(scope, shape.rows, shape.let, lost_names(shape))


def lost_names(shape: shapes.Loop | shapes.Function | shapes.Spec) -> bool:
    """Whether a fault in the shape took away a key that defines names."""
    keys = shape.written("rows", "each", "let", "args")
    return any(not getattr(shape, key) for key in keys) and shape.damaged


class _Builder:
    def __init__(
        self, scope: Scope, loops: list[ast.comprehension], lets: Mapping[Scalar, shapes.Value]
    ) -> None:
        self.bindings: list[e.Binding] = []
        self.clauses: list[e.Clause] = []
        self._depths = {
            name: depth for depth, loop in enumerate(loops, 1) for name in free_names(loop.target)
        }
        self._pending: dict[str, Parsed] = {}
        self._faults = scope.faults
        hidden = {name: _PER_ROW for name in self._depths if name not in scope.names}
        for name, shape in lets.items():
            with scope.faults.collect():
                check_name(name, "a value")
                if name in self._depths or isinstance(scope.names.get(name), e.Variable | Pending):
                    raise fault(
                        name.position, f"duplicate name `{name}`", "it is already a variable"
                    )
                hidden[name] = Unavailable()
                self._pending[name] = parse_value(shape)
        for name in lets:
            self._measure(name, [])
        hidden |= {name: _PER_ROW for name in self._pending if self._depths[name]}
        self._scope = scope.with_names(hidden)

    def define_up_to(self, depth: int, names: Iterable[str] | None = None) -> Scope:
        """Defines those of `names`, or of all, that need no loop deeper than `depth`."""
        for name in list(self._pending if names is None else names):
            if name in self._pending and self._depths[name] <= depth:
                parsed = self._pending.pop(name)
                self.define_up_to(depth, free_names(parsed.tree))
                found: e.Variable | Unavailable = Unavailable()
                with self._faults.collect():
                    value = Checker(parsed, self._scope).value(parsed.tree)
                    found = e.Variable(str(name), value.type)
                    placed = self.clauses if self._depths[name] else self.bindings
                    placed.append(e.Binding(found, value))
                    self._scope = replace(self._scope, values={**self._scope.values, found: value})
                self._scope = self._scope.with_names({name: found})
        return self._scope

    def add_for(self, parsed: Parsed, loop: ast.comprehension) -> None:
        checker = Checker(parsed, self._scope)
        self._scope = self._scope.with_names(dict.fromkeys(free_names(loop.target), Unavailable()))
        with self._faults.collect():
            clause, checker = checker.loop(loop)
            self.clauses.append(clause)
            self._scope = checker.scope

    def add_if(self, parsed: Parsed, test: ast.expr) -> None:
        with self._faults.collect():
            condition = Checker(parsed, self._scope).condition(test)
            self.clauses.append(e.If(condition))
            self._scope = self._scope.assuming(condition)

    def _measure(self, name: str, path: list[str]) -> int:
        """How many loops must have started before the value can be computed."""
        if name not in self._pending or name in self._depths:
            return self._depths.get(name, 0)
        if len(path) > _LONGEST_CHAIN:
            message = f"`{name}` ends a chain of over {_LONGEST_CHAIN} values"
            position = self._pending.pop(name).scalar.position
            self._faults.add(position, message, "write each value after those that it uses")
            return 0
        if name in path:
            cycle = " -> ".join([*path[path.index(name) :], name])
            position = self._pending.pop(name).scalar.position
            self._faults.add(position, f"`{name}` is defined by itself: {cycle}")
            return 0
        uses = free_names(self._pending[name].tree)
        self._depths[name] = max((self._measure(used, [*path, name]) for used in uses), default=0)
        return self._depths[name]
