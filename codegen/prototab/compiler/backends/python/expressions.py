"""Writes checked expressions as Python 3.10."""

import math
from collections.abc import Sequence
from typing import Protocol

from prototab.compiler.backends.escape import literal
from prototab.compiler.backends.python import build, strings
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python import wrapping as w
from prototab.compiler.backends.python.names import LocalNames, ModuleNames
from prototab.compiler.backends.python.narrowing import may_have_no_items, pinned
from prototab.compiler.backends.python.variables import used_variables
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Function, variables_in
from prototab.compiler.model.trees import children

_CONDITIONAL, _OR, _AND, _NOT, _COMPARISON = range(5)
_BIT_OR, _BIT_XOR, _BIT_AND, _SHIFT, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(5, 14)
_OPERATORS = {
    _OR: ("or",),
    _AND: ("and",),
    _COMPARISON: ("==", "!=", "<", "<=", ">", ">=", "in", "not in", "is", "is not"),
    _BIT_OR: ("|",),
    _BIT_XOR: ("^",),
    _BIT_AND: ("&",),
    _SHIFT: ("<<", ">>"),
    _SUM: ("+", "-"),
    _PRODUCT: ("*", "/", "//", "%"),
    _POWER: ("**",),
}
_PRECEDENCE = {symbol: level for level, symbols in _OPERATORS.items() for symbol in symbols}
_ITEM = py.Variable("item", t.NEVER)
_Written = tuple[w.Doc, int]
"""Code, and how tightly it binds."""


class Definer(Protocol):
    """Adds functions to the module."""

    def spec_function(self, function: Function) -> str: ...

    def function_for(
        self, wish: str, value: py.Expression, result: str, later: bool
    ) -> py.Call: ...


class ExpressionWriter:
    """Writes the expressions of one function."""

    def __init__(self, module: ModuleNames, names: LocalNames, definer: Definer) -> None:
        self.module, self.names, self._definer = module, names, definer
        self.pinned: frozenset[py.Expression] = frozenset()
        """What the conditions so far have narrowed."""
        self._comprehensions = 0
        self._read: set[py.Variable] = set()

    def write(self, node: py.Expression, at_least: int = _CONDITIONAL) -> w.Doc:
        """Code to stand inside brackets."""
        doc, precedence = self._write(node)
        return doc if precedence >= at_least else w.enclosed("(", doc, ")")

    def standalone(self, node: py.Expression) -> w.Doc:
        """Code to stand in a statement."""
        self._read |= used_variables(node)
        doc, precedence = self._write(node)
        return doc if precedence == _ATOM else w.bracketed_if_broken(doc)

    def after(
        self, condition: py.Expression, holds: bool, node: py.Expression, at_least: int
    ) -> w.Doc:
        """As `write`, for code that is reached only if the condition holds, or does not."""
        outer = self.pinned
        self.pinned |= pinned(condition, holds)
        written = self.write(node, at_least)
        self.pinned = outer
        return written

    def loop_head(self, loop: py.For, items: w.Doc, used: set[py.Variable]) -> w.Doc:
        silence = [w.Silence("var-annotated")] if may_have_no_items(loop.items) else []
        return [f"for {self.target(loop.target, used)} in ", *silence, items]

    def target(self, target: py.Target, used: set[py.Variable], nested: bool = False) -> str:
        if isinstance(target, py.Variable):
            return self.names.declare(target) if target in used else "_"
        inside = ", ".join(self.target(item, used, nested=True) for item in target)
        if len(target) == 1:
            return f"({inside},)"
        return f"({inside})" if nested or not target else inside

    def _write(self, node: py.Expression) -> _Written:
        match node:
            case py.Constant(_, str(text)):
                return self._text([text])
            case py.Constant(_, int(number) | float(number)) if not isinstance(number, bool):
                return _number(number), _SIGN if number < 0 else _ATOM
            case py.Assign(_, variable, value) if variable not in self._read:
                return self._write(value)
            case py.Unary(_, "not", operand):
                return ["not ", self.write(operand, _NOT)], _NOT
            case py.Unary(_, operator, operand):
                return [operator, self.write(operand, _POWER)], _SIGN
            case py.Binary(_, operator):
                return w.chain(self._operands(node)), _PRECEDENCE[operator]
            case py.Conditional():
                return w.chain(self._branches(node)), _CONDITIONAL
            case py.Text(_, parts):
                return self._text(parts)
        return self._atom(node), _ATOM

    def _atom(self, node: py.Expression) -> w.Doc:
        match node:
            case py.Constant(_, value):
                return literal(value)
            case py.Ref(_, variable):
                return self.names[variable]
            case py.Assign(_, variable, value):
                written = self.write(value)
                return w.enclosed("(", [f"{self.names.declare_inline(variable)} := ", written], ")")
            case py.Global(_, "runtime", name):
                return self.module.runtime(name)
            case py.Global(_, "builtins", "sum") if self._comprehensions:
                return self.module.runtime("values.arithmetic.int_sum")
            case py.Global(_, "standard", name):
                return self.module.standard(name)
            case py.Global(_, "table", name):
                return self.module.table(name)
            case py.Once():
                return self._once(node)
            case py.Global(_, home, name):
                return self.module.helper(name) if home == "helpers" else name
            case py.FunctionRef(_, function):
                return self._definer.spec_function(function)
            case py.Declared(_, declaration):
                return self.module.declared(declaration)
            case py.EnumNames(_, enum):
                return self.module.enum(enum)
            case py.Attribute(_, base, name):
                return [self.write(base, _ATOM), f".{name}"]
            case py.Index(_, base, index):
                return [self.write(base, _ATOM), w.enclosed("[", self.write(index), "]")]
            case py.Slice(_, base, bounds):
                owner = self.write(base, _ATOM)
                ends = [self.write(bound, _OR) if bound else "" for bound in bounds]
                return [owner, w.enclosed("[", w.joined(":", ends if bounds[2] else ends[:2]), "]")]
            case py.Call():
                return self._call(node)
            case py.Truth(_, condition):
                return ["bool", w.enclosed("(", self.write(condition), ")")]
            case py.Lazy(_, iterator):
                return ["list", w.enclosed("(", self.write(iterator), ")")]
            case py.Typed(type_, value):
                written_type = literal(self.module.annotation(type_))
                cast = self.module.standard("cast")
                return [cast, w.listed("(", [written_type, self.write(value)], ")")]
            case py.TupleOf(_, [only]):
                return w.enclosed("(", [self.write(only), ","], ")")
            case py.TupleOf(_, items):
                return w.listed("(", [self.write(item) for item in items], ")", line_each=True)
            case py.ListOf(_, items):
                return w.listed("[", [self.write(item) for item in items], "]", line_each=True)
            case py.Spread(_, spread):
                return ["*", self.write(spread, _ATOM)]
            case py.DictOf(_, pairs):
                entries: list[w.Doc] = [
                    [self.write(key, _OR), ": ", self.standalone(value)] for key, value in pairs
                ]
                return w.listed("{", entries, "}", line_each=True)
            case py.Comprehension(key=py.Expression()):
                return w.enclosed("{", self._comprehension(node), "}")
            case py.Comprehension(lazy=True):
                return w.enclosed("(", self._comprehension(node), ")")
            case py.Comprehension():
                return w.enclosed("[", self._comprehension(node), "]")
        raise TypeError(f"no way to write {node}")

    def _operands(self, node: py.Binary) -> list[w.Doc]:
        own = _PRECEDENCE[node.operator]
        left: list[w.Doc]
        if own in (_COMPARISON, _POWER):
            left = [self.write(node.left, _ATOM if own == _POWER else own + 1)]
        elif isinstance(node.left, py.Binary) and _PRECEDENCE[node.left.operator] == own:
            left = self._operands(node.left)
        else:
            left = [self.write(node.left, own)]
        if own in (_OR, _AND):
            right = self.after(node.left, own == _AND, node.right, own)
        else:
            right = self.write(node.right, own if own == _POWER else own + 1)
        if self.pinned and pinned(node, node.operator in ("==", "in")) & self.pinned:
            right = [w.Silence("comparison-overlap"), right] if own == _COMPARISON else right
        return [*left, [f"{node.operator} ", right]]

    def _branches(self, node: py.Conditional) -> list[w.Doc]:
        condition, then, otherwise = node.condition, node.then, node.otherwise
        # `a / b if b else None` reads better, but a `:=` should stand before its uses.
        if (
            isinstance(condition, py.Unary)
            and condition.operator == "not"
            and not _assigns(condition)
        ):
            condition, then, otherwise = condition.operand, otherwise, then
        test = self.write(condition, _OR)
        first = self.after(condition, True, then, _OR)
        if isinstance(otherwise, py.Conditional):
            outer = self.pinned
            self.pinned |= pinned(condition, False)
            next_first, *rest = self._branches(otherwise)
            self.pinned = outer
            return [first, ["if ", test], ["else ", next_first], *rest]
        return [
            first,
            ["if ", test],
            ["else ", self.after(condition, False, otherwise, _CONDITIONAL)],
        ]

    def _call(self, node: py.Call) -> w.Doc:
        function = self.write(node.function, _ATOM)
        match node:
            case py.Call(_, _, [py.Comprehension(lazy=True) as only], []):
                return [function, w.enclosed("(", self._comprehension(only), ")")]
        arguments = [self.write(argument) for argument in node.arguments]
        arguments += [[f"{name}=", self.standalone(value)] for name, value in node.keywords]
        return [function, w.listed("(", arguments, ")")]

    def _comprehension(self, node: py.Comprehension) -> w.Doc:
        used = used_variables(node)
        own: list[py.Target] = []
        clauses: list[w.Doc] = []
        self._comprehensions, outer = self._comprehensions + 1, self.pinned
        with self.names.comprehension(own):
            for clause in node.clauses:
                if isinstance(clause, py.If):
                    clauses.append(["if ", self.write(clause.condition, _OR)])
                    self.pinned |= pinned(clause.condition, True)
                    continue
                if isinstance(clause, py.Binding):
                    # Python compiles a loop over one item to a plain assignment.
                    clause = py.For(clause.variable, py.ListOf(t.NEVER, (clause.value,)))
                items = self._items(clause)
                own.append(clause.target)
                clauses.append(self.loop_head(clause, items, used))
            key: w.Doc = [self.write(node.key, _OR), ": "] if node.key else ""
            element = self.write(node.element)
        self._comprehensions, self.pinned = self._comprehensions - 1, outer
        # mypy reports a loop's variable at the start of the comprehension.
        loops = (clause for clause in node.clauses if isinstance(clause, py.For))
        unseen = any(may_have_no_items(loop.items) for loop in loops)
        silence: w.Doc = w.Silence("var-annotated") if unseen else ""
        return w.chain([[silence, key, element], *clauses])

    def _items(self, clause: py.For) -> w.Doc:
        """Python allows no `:=` in what a comprehension loops over, so a function takes it."""
        if not _assigns(clause.items):
            return self.write(clause.items, _OR)
        wish = f"each_{next(variables_in(clause.target), _ITEM).name}"
        item = self.module.annotation(_type_of(clause.target))
        result = f"{self.module.standard('Iterable')}[{item}]"
        return self.write(self._definer.function_for(wish, clause.items, result, later=False))

    def _once(self, node: py.Once) -> w.Doc:
        match node.value:
            case py.Call(_, py.FunctionRef(), arguments, []) if all(map(_is_at_hand, arguments)):
                call = node.value
            case _:
                result = self.module.annotation(node.type)
                call = self._definer.function_for(node.name, node.value, result, later=True)
        return self._call(
            build.runtime("values.lazy.once", node.type, call.function, *call.arguments)
        )

    def _text(self, parts: Sequence[str | py.Insert]) -> _Written:
        written = [part if isinstance(part, str) else self._insert(part) for part in parts]
        if strings.suits_percent(written):
            self.module.lints_off.add("UP031")
            return strings.write_with_percent(written), _PRODUCT
        doc = strings.write_text(written)
        silences = w.silences([part.code for part in written if isinstance(part, strings.Insert)])
        return [silences, doc], _SUM if isinstance(doc, w.Group) else _ATOM

    def _insert(self, insert: py.Insert) -> strings.Insert:
        code, precedence = self._write(insert.value)
        term: w.Doc = code if precedence >= _SUM else w.enclosed("(", code, ")")
        if insert.format or not isinstance(insert.value.type, t.StrType):
            arguments = [code, literal(insert.format)] if insert.format else [code]
            term = ["format", w.listed("(", arguments, ")")]
        return strings.Insert(code, insert.format, term)


def _assigns(node: object) -> bool:
    if isinstance(node, py.Assign | py.Once):
        return isinstance(node, py.Assign)
    return any(map(_assigns, children(node)))


def _is_at_hand(value: py.Expression) -> bool:
    """Whether it is free to compute, and has its type wherever its variable is bound."""
    if isinstance(value, py.Ref):
        return value.variable.lazy or value.type.nullable == value.variable.type.nullable
    return isinstance(value, py.Constant)


def _type_of(target: py.Target) -> t.Type:
    if isinstance(target, py.Variable):
        return target.type
    return t.TupleType(tuple(map(_type_of, target)))


def _number(number: float) -> str:
    if isinstance(number, float) and not math.isfinite(number):
        return literal(number)
    return f"{number:_}" if abs(number) >= 100_000 else repr(number)
