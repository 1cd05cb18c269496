"""Checked expressions: what a spec means, whichever back end computes it.

Nothing here says how null is tested for. Each operation declares what null does to it, and a
field read or a call of null gives null.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from typing import TypeVar

from google.protobuf.descriptor import FieldDescriptor, OneofDescriptor

from prototab.compiler.model import types as t
from prototab.compiler.model.trees import Node, walk


@dataclass(frozen=True, eq=False)
class Variable:
    """Compared by identity: two variables may share a name."""

    name: str
    type: t.Type
    lazy: bool = False
    """Whether its value is computed at its first use, and then kept."""


Target = Variable | tuple["Target", ...]


class Expression(Node):
    type: t.Type


class Binding(Node):
    variable: Variable
    value: Expression


class For(Node):
    """A scan of a list, the keys of a map, text or a tuple. Null has no items."""

    target: Target
    items: Expression


class If(Node):
    condition: Expression
    """A bool that is never null."""


Clause = For | If | Binding


class Nulls(Enum):
    """What a null operand does to an operation."""

    PASS = auto()
    """Any null operand gives null."""
    FIRST = auto()
    """A null first operand gives null, and the operation sees the others."""
    SEE = auto()
    """The operation has an answer of its own."""


class Cost(IntEnum):
    """How an operation's time grows with its operands."""

    CONSTANT = auto()
    VIEW = auto()
    """Nothing beyond a loop over its result; linear for any other use."""
    LINEAR = auto()
    SORTING = auto()


Ruling = t.Type | tuple[t.Type, Sequence[Expression]] | Expression
"""An operation's type; or that and its converted operands; or a simpler expression for it."""


@dataclass(frozen=True, eq=False)
class Operation:
    """One of the closed set that `prototab.operations` declares. Calling it applies it."""

    name: str
    rule: Callable[..., Ruling] = field(repr=False)
    """Checks the operands. Its type leaves aside the nulls that pass through."""
    nulls: Nulls = Nulls.PASS
    cost: Cost = Cost.CONSTANT
    fails: bool = False
    """Whether bad data makes it raise an error."""
    branches: bool = False
    """Whether operands after the first are computed only if they are needed."""

    def __call__(self, *operands: Expression) -> Expression:
        ruling = self.rule(*operands)
        if isinstance(ruling, Expression):
            return ruling
        type_, final = ruling if isinstance(ruling, tuple) else (ruling, operands)
        nullable = any(operand.type.nullable for operand in final[: self.passing(len(final))])
        return Apply(t.optional(type_, nullable), self, tuple(final), type_.nullable)

    def passing(self, count: int) -> int:
        """How many of the first operands pass null on."""
        return {Nulls.PASS: count, Nulls.FIRST: 1, Nulls.SEE: 0}[self.nulls]


class Apply(Expression):
    operation: Operation
    operands: tuple[Expression, ...]
    partial: bool = False
    """Whether it may give null by itself, and not only by passing one on."""


class Constant(Expression):
    value: None | bool | int | float | str | bytes


class TypeName(Expression):
    """An operand that stands for its type, as `T` does in `unpack(any, T)`."""


class Ref(Expression):
    """Its type is not nullable where a condition has shown that the variable is not null."""

    variable: Variable


class Read(Expression):
    """Asks a message something."""

    message: Expression


class Field(Read):
    """An enum is its name. A Timestamp, Duration or wrapper is a value only in a list or map."""

    descriptor: FieldDescriptor
    stored: t.Type
    """Its type as protobuf holds it."""
    null_if_unset: bool = False
    invalid_text: bool = False
    """Whether its strings, or its keys, may hold invalid UTF-8, which is replaced."""
    extension: t.Declaration | None = None
    default_if_unset: bool = field(default=False, compare=False)
    """Whether it would be null if unset, but for `unset: default`."""


class Has(Read):
    """Whether a field or oneof is set; without presence, whether it is not empty or zero."""

    descriptor: FieldDescriptor | OneofDescriptor
    extension: t.Declaration | None = None


class Which(Read):
    descriptor: OneofDescriptor


class Comprehension(Expression):
    """Builds a list or, if it has a key, a map."""

    clauses: tuple[Clause, ...]
    element: Expression
    key: Expression | None = None


class Body(Node):
    bindings: tuple[Clause, ...]
    value: Expression


@dataclass(frozen=True, eq=False)
class Function:
    """One of a spec's `functions`."""

    name: str
    doc: str
    spec: str
    parameters: tuple[Variable, ...]
    body: Body
    source: str
    """The spec's words for it, to tell whether they changed."""


@dataclass(frozen=True, eq=False)
class Helper:
    """One of the project's hand-written functions."""

    name: str
    parameters: tuple[Variable, ...]
    result: t.Type
    required: int
    """How many of the parameters have no default."""
    containers: tuple[str, ...]
    """For each parameter and then the result, the container that its annotation names."""


class Call(Expression):
    """Null if an argument is, unless its parameter takes null."""

    function: Function | Helper
    arguments: tuple[Expression, ...]
    """One for each parameter; OMITTED for a default."""


NONE = Constant(t.NULL, None)
OMITTED = Constant(t.NEVER, None)
"""Stands for an optional operand that was left out."""

_E = TypeVar("_E", bound=Expression)


def constant(value: bool | int | float | str | bytes) -> Constant:
    if type(value) is int:
        return Constant(t.IntType(value, value), value)
    types = {bool: t.BOOL, float: t.FLOAT, str: t.STR, bytes: t.BYTES}
    return Constant(types[type(value)], value)


def ref(variable: Variable) -> Ref:
    return Ref(variable.type, variable)


def not_null(value: _E) -> _E:
    return replace(value, type=t.required(value.type))


def variables_in(target: Target) -> Iterator[Variable]:
    if isinstance(target, Variable):
        yield target
    else:
        for item in target:
            yield from variables_in(item)


def passing_operands(node: Expression) -> Sequence[Expression]:
    """The parts of an expression whose null makes it null."""
    match node:
        case Apply(_, operation, operands):
            return operands[: operation.passing(len(operands))]
        case Read(_, message):
            return [message]
        case Call(_, function, arguments):
            pairs = zip(function.parameters, arguments, strict=True)
            return [argument for parameter, argument in pairs if not parameter.type.nullable]
    return ()


def needed_not_null(value: Expression) -> Iterator[Variable]:
    """The variables whose null would make the value null."""
    if isinstance(value, Ref):
        yield value.variable
    for operand in passing_operands(value):
        yield from needed_not_null(operand)


def reachable(root: object, seen: set[Function] | None = None) -> Iterator[Node]:
    """Every node at or below `root`, also in the functions that are called."""
    seen = set() if seen is None else seen
    for node in walk(root):
        yield node
        if isinstance(node, Call) and isinstance(called := node.function, Function):
            if called not in seen:
                seen.add(called)
                yield from reachable(called.body, seen)
