"""The Python that generated modules are made of, with the type of each expression."""

from dataclasses import dataclass, replace
from typing import Literal

from prototab.compiler.model.expressions import Function
from prototab.compiler.model.expressions import Target as Target
from prototab.compiler.model.expressions import Variable as Variable
from prototab.compiler.model.trees import Node
from prototab.compiler.model.types import BOOL, Declaration, EnumType, Type


@dataclass(frozen=True)
class Expression(Node):
    type: Type


@dataclass(frozen=True)
class Binding(Node):
    variable: Variable
    value: Expression


@dataclass(frozen=True)
class For(Node):
    target: Target
    items: Expression


@dataclass(frozen=True)
class If(Node):
    condition: Expression


Clause = For | If | Binding


@dataclass(frozen=True)
class Constant(Expression):
    value: None | bool | int | float | str | bytes


@dataclass(frozen=True)
class Ref(Expression):
    """For a lazy variable, the function that gives its value."""

    variable: Variable


@dataclass(frozen=True)
class Assign(Expression):
    """`variable := value`."""

    variable: Variable
    value: Expression


@dataclass(frozen=True)
class Global(Expression):
    """A name of Python, the support code, the helpers or the module; or a table's function."""

    home: Literal["builtins", "standard", "runtime", "helpers", "here", "table"]
    name: str


@dataclass(frozen=True)
class FunctionRef(Expression):
    function: Function


@dataclass(frozen=True)
class Declared(Expression):
    """The class of a message, or the handle of an extension."""

    declaration: Declaration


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
class Once(Expression):
    """A function that computes the value when it is first called, and keeps it."""

    name: str
    value: Expression


@dataclass(frozen=True)
class Truth(Expression):
    """`bool(condition)`, where a condition does not do."""

    condition: Expression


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
    clauses: tuple[Clause, ...]
    key: Expression | None = None
    lazy: bool = False
    """Whether it is a generator, for something that loops over it once."""


@dataclass(frozen=True, kw_only=True)
class Converted(Comprehension):
    """A repeated field or a map whose items need converting. A look-up converts just one."""

    stored: Expression
    item: Variable
    decodes_keys: bool = False


@dataclass(frozen=True)
class Insert(Node):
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
