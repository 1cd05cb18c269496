"""The Python that generated modules are made of, with the type of each expression."""

from dataclasses import replace
from typing import Literal

from prototab.compiler.model.expressions import Function
from prototab.compiler.model.expressions import Target as Target
from prototab.compiler.model.expressions import Variable as Variable
from prototab.compiler.model.trees import Node
from prototab.compiler.model.types import BOOL, Declaration, EnumType, Type


class Expression(Node):
    type: Type


class Binding(Node):
    variable: Variable
    value: Expression


class For(Node):
    target: Target
    items: Expression


class If(Node):
    condition: Expression


Clause = For | If | Binding


class Constant(Expression):
    value: None | bool | int | float | str | bytes


class Ref(Expression):
    """For a lazy variable, the function that gives its value."""

    variable: Variable


class Assign(Expression):
    """`variable := value`."""

    variable: Variable
    value: Expression


class Global(Expression):
    """A name of Python, the support code, the helpers or the module; or a table's function."""

    home: Literal["builtins", "standard", "runtime", "helpers", "here", "table"]
    name: str


class FunctionRef(Expression):
    function: Function


class Declared(Expression):
    """The class of a message, or the handle of an extension."""

    declaration: Declaration


class EnumNames(Expression):
    """The table from an enum's numbers to its names."""

    enum: EnumType


class Attribute(Expression):
    base: Expression
    name: str


class Index(Expression):
    base: Expression
    index: Expression


class Slice(Expression):
    base: Expression
    bounds: tuple[Expression | None, Expression | None, Expression | None]


class Call(Expression):
    function: Expression
    arguments: tuple[Expression, ...]
    keywords: tuple[tuple[str, Expression], ...] = ()


class Lazy(Expression):
    """A list that is computed as an iterator, and gathered only where it must be."""

    iterator: Expression


class Once(Expression):
    """A function that computes the value when it is first called, and keeps it."""

    name: str
    value: Expression


class Truth(Expression):
    """`bool(condition)`, where a condition does not do."""

    condition: Expression


class Typed(Expression):
    """A value that is stated to have its type, where mypy would infer another."""

    value: Expression


class Unary(Expression):
    operator: str
    operand: Expression


class Binary(Expression):
    """Arithmetic, a comparison, `and` or `or`."""

    operator: str
    left: Expression
    right: Expression


class Conditional(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


class TupleOf(Expression):
    items: tuple[Expression, ...]


class ListOf(Expression):
    items: tuple[Expression, ...]


class Spread(Expression):
    """`*items`, inside a list."""

    items: Expression


class DictOf(Expression):
    items: tuple[tuple[Expression, Expression], ...]


class Comprehension(Expression):
    """Builds a list or, if it has a key, a dict."""

    element: Expression
    clauses: tuple[Clause, ...]
    key: Expression | None = None
    lazy: bool = False
    """Whether it is a generator, for something that loops over it once."""


class Converted(Comprehension, kw_only=True):
    """A repeated field or a map whose items need converting. A look-up converts just one."""

    stored: Expression
    item: Variable
    decodes_keys: bool = False


class Insert(Node):
    value: Expression
    format: str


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
