"""Checked expressions, lowered to the Python that computes them.

Null handling and conversions are spelt out, so each node means what it would mean in Python.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Literal

from prototab.model.types import BOOL, EnumType, MessageType, Type


@dataclass(frozen=True, eq=False)
class Variable:
    """Compared by identity: two variables may share a name."""

    name: str
    type: Type


Target = Variable | tuple["Target", ...]


@dataclass(frozen=True)
class Expression:
    type: Type


@dataclass(frozen=True)
class Binding:
    variable: Variable
    value: Expression


@dataclass(frozen=True)
class For:
    target: Target
    items: Expression


@dataclass(frozen=True)
class If:
    condition: Expression


Clause = For | If | Binding


@dataclass(frozen=True, eq=False)
class Function:
    """One of a spec's `functions`."""

    name: str
    doc: str
    spec: str
    parameters: tuple[Variable, ...]
    bindings: tuple[Binding, ...]
    value: Expression
    source: str
    """The spec's words for it, to tell whether they changed."""


@dataclass(frozen=True)
class Constant(Expression):
    value: None | bool | int | float | str | bytes


@dataclass(frozen=True)
class Ref(Expression):
    variable: Variable


@dataclass(frozen=True)
class Assign(Expression):
    """`variable := value`."""

    variable: Variable
    value: Expression


@dataclass(frozen=True)
class Global(Expression):
    """A function of Python, the support code, the project's helpers or the module itself."""

    home: Literal["builtins", "runtime", "helpers", "here"]
    name: str


@dataclass(frozen=True)
class FunctionRef(Expression):
    function: Function


@dataclass(frozen=True)
class MessageClass(Expression):
    message: MessageType


@dataclass(frozen=True)
class EnumNames(Expression):
    """The table from an enum's numbers to its names."""

    enum: EnumType


@dataclass(frozen=True)
class Attribute(Expression):
    base: Expression
    name: str


@dataclass(frozen=True)
class Index(Expression):
    base: Expression
    index: Expression


@dataclass(frozen=True)
class Slice(Expression):
    base: Expression
    bounds: tuple[Expression | None, Expression | None, Expression | None]


@dataclass(frozen=True)
class Call(Expression):
    function: Expression
    arguments: tuple[Expression, ...]
    keywords: tuple[tuple[str, Expression], ...] = ()


@dataclass(frozen=True)
class Lazy(Expression):
    """A list that is computed as an iterator, and gathered only where it must be."""

    iterator: Expression


@dataclass(frozen=True)
class Invariant(Expression):
    """A costly value that its loop does not change, and that is safe to compute before it."""

    name: str
    source: str
    """Equal for values that the spec writes alike."""
    value: Expression


@dataclass(frozen=True)
class Typed(Expression):
    """A value that is stated to have its type, where mypy would infer another."""

    value: Expression


@dataclass(frozen=True)
class Unary(Expression):
    operator: str
    operand: Expression


@dataclass(frozen=True)
class Binary(Expression):
    """Arithmetic, a comparison, `and` or `or`."""

    operator: str
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Conditional(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass(frozen=True)
class TupleOf(Expression):
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class ListOf(Expression):
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class Spread(Expression):
    """`*items`, inside a list."""

    items: Expression


@dataclass(frozen=True)
class DictOf(Expression):
    items: tuple[tuple[Expression, Expression], ...]


@dataclass(frozen=True)
class Comprehension(Expression):
    """Builds a list or, if it has a key, a dict."""

    element: Expression
    clauses: tuple[For | If, ...]
    key: Expression | None = None
    lazy: bool = False
    """Whether it is a generator, for something that loops over it once."""


@dataclass(frozen=True)
class Insert:
    value: Expression
    format: str


@dataclass(frozen=True)
class Text(Expression):
    """An f-string."""

    parts: tuple[str | Insert, ...]


_OPPOSITES = {"is": "is not", "in": "not in", "==": "!="}
_OPPOSITES |= {negative: positive for positive, negative in _OPPOSITES.items()}


def negate(condition: Expression) -> Expression:
    """The opposite condition. Like its operand, it is only good for its truth."""
    match condition:
        case Unary(_, "not", operand):
            return operand
        case Binary(_, operator) if operator in _OPPOSITES:
            return replace(condition, operator=_OPPOSITES[operator])
    return Unary(BOOL, "not", condition)


def walk(node: object) -> Iterator[object]:
    """`node` and every node below it. Does not enter the functions that are called."""
    if isinstance(node, tuple | list):
        for item in node:
            yield from walk(item)
    elif is_dataclass(node) and not isinstance(node, Type):
        yield node
        if not isinstance(node, Function):
            for member in fields(node):
                yield from walk(getattr(node, member.name))


def reachable(root: object, seen: set[Function] | None = None) -> Iterator[object]:
    """As `walk`, and through the functions that are called."""
    seen = set() if seen is None else seen
    for node in walk(root):
        yield node
        if isinstance(node, Function) and node not in seen:
            seen.add(node)
            yield from reachable((node.bindings, node.value), seen)
