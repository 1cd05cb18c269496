"""Walks an expression's syntax tree. Only what is handled here can reach generated code."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from prototab.check.expressions import (
    arguments,
    arithmetic,
    build,
    collections,
    comparisons,
    fields,
    invariants,
    text,
)
from prototab.check.expressions.functions import FUNCTIONS
from prototab.check.expressions.methods import call_method
from prototab.check.expressions.subset import OUTSIDE_THE_SUBSET, SYMBOLS
from prototab.check.scope import Scope, Unavailable
from prototab.check.syntax import Comprehension, Parsed, dotted_name
from prototab.check.typing_rules import (
    FLOAT_SIZED,
    Misuse,
    common_type,
    describe,
    is_key,
    may_hold_null,
    members,
    unify,
)
from prototab.diagnostics import UserError, suggest
from prototab.model import code as c
from prototab.model import types as t
from prototab.spec.nodes import whole_characters

SPECIAL_FORMS = ("has", "which", "unpack", "default")
BUILT_IN = (*FUNCTIONS, *SPECIAL_FORMS)
_YAML_WORDS = {"true": True, "false": False, "null": None}
_CONSTANT_TYPES: dict[type, t.Type] = {
    type(None): t.NULL,
    bool: t.BOOL,
    float: t.FLOAT,
    bytes: t.BYTES,
}


@dataclass(frozen=True)
class Checker:
    parsed: Parsed
    scope: Scope

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        """Gives the faults of the block the position of `node`."""
        try:
            yield
        except Misuse as misuse:
            raise self.parsed.fault(node, misuse.message, misuse.hint) from None

    def value(self, node: ast.expr) -> c.Expression:
        with self.at(node):
            value = fields.plain_value(self.scope.catalog, self._stored(node))
        if not invariants.is_worth_moving(self.scope, node, value):
            return value
        before_the_loop = replace(self.scope, varying=frozenset(), not_zero=frozenset())
        return invariants.marked(node, replace(self, scope=before_the_loop).value(node))

    def condition(self, node: ast.expr) -> c.Expression:
        """Lowers to something that is only good for its truth."""
        match node:
            case ast.BoolOp(operator, operands):
                parts = [checker.condition(n) for checker, n in self._operands(operator, operands)]
                return build.joined(SYMBOLS[type(operator)], parts)
            case ast.UnaryOp(ast.Not(), operand):
                return c.negate(self.condition(operand))
        with self.at(node):
            return comparisons.truth(self.value(node))

    def loop(self, loop: ast.comprehension) -> tuple[c.For, "Checker"]:
        """The `for` of a comprehension, and the checker for what follows it."""
        with self.at(loop.iter):
            if loop.is_async:
                raise Misuse("`async` is not part of the expression language")
            items, item = collections.loop_items(self.value(loop.iter))
        names: dict[str, c.Variable] = {}
        target = self._target(loop.target, item, names)
        inside = replace(self.scope.with_names(names), varying=frozenset(names.values()))
        return c.For(target, items), replace(self, scope=inside)

    def assuming(self, condition: c.Expression, holds: bool = True) -> "Checker":
        return replace(self, scope=self.scope.assuming(condition, holds))

    def arguments(self, call: ast.Call) -> tuple[list[c.Expression], dict[str, c.Expression]]:
        named = {}
        for keyword in call.keywords:
            if keyword.arg is None:
                raise self.parsed.fault(keyword, "`**` is not part of the expression language")
            named[keyword.arg] = self.value(keyword.value)
        return [self.value(argument) for argument in call.args], named

    def _stored(self, node: ast.expr) -> c.Expression:
        """As `value`, but a Timestamp, Duration or wrapper stays a message."""
        match node:
            case ast.Constant(constant):
                return _constant(constant)
            case ast.Name(name):
                return self._name(name)
            case ast.Attribute(base, name):
                return build.passing_null(
                    lambda plain: fields.attribute(self.scope.catalog, plain, name),
                    self._owner(base, name),
                )
            case ast.Subscript(base, ast.Slice(start, stop, step)):
                return self._slice(self.value(base), [start, stop, step])
            case ast.Subscript(base, key):
                return build.passing_null(collections.index, self.value(base), self.value(key))
            case ast.Call():
                return self._call(node)
            case ast.UnaryOp(ast.Not(), _):
                return comparisons.as_bool(self.condition(node))
            case ast.UnaryOp(operator, operand):
                symbol = SYMBOLS[type(operator)]
                return build.passing_null(
                    lambda x: arithmetic.unary(symbol, x), self.value(operand)
                )
            case ast.BinOp(left, operator, right):
                return self._binary(SYMBOLS[type(operator)], self.value(left), self.value(right))
            case ast.BoolOp():
                return self._boolean(node)
            case ast.Compare():
                return self._compare(node)
            case ast.IfExp(test, then, otherwise):
                return self._choose(self.condition(test), then, otherwise)
            case ast.JoinedStr():
                return self._text(node, self.parsed.html and node is self.parsed.tree)
            case ast.Tuple(items):
                values = tuple(map(self.value, items))
                return c.TupleOf(t.TupleType(tuple(value.type for value in values)), values)
            case ast.List(items):
                values = tuple(map(self.value, items))
                types = [value.type for value in values]
                listed = t.ListType(common_type(types, "the items of a list"))
                return build.typed(c.ListOf(listed, values), types)
            case ast.Dict():
                return self._dict(node)
            case ast.SetComp():
                return collections.distinct(self._comprehension(node))
            case ast.ListComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
        what, hint = OUTSIDE_THE_SUBSET.get(type(node), ("this", ""))
        raise Misuse(f"{what} is not part of the expression language", hint)

    def _name(self, name: str) -> c.Expression:
        found = self.scope.names.get(name)
        if isinstance(found, c.Variable):
            known = found in self.scope.not_null and found.type != t.NULL
            return c.Ref(t.required(found.type) if known else found.type, found)
        if isinstance(found, Unavailable) and found.reason:
            raise Misuse(
                f"`{name}` {found.reason}", "sum it up over the rows in a `let` of its own"
            )
        if found or self.scope.incomplete:
            raise UserError()
        if name in _YAML_WORDS:
            if self.parsed.scalar == name and not self.parsed.scalar.style:
                return _constant(_YAML_WORDS[name])
            raise Misuse(f"unknown name `{name}`", f"did you mean `{_YAML_WORDS[name]}`?")
        hint = self.parsed.quotes_hint() or suggest(name, self.scope.names)
        raise Misuse(f"unknown name `{name}`", hint)

    def _owner(self, node: ast.expr, field: str) -> c.Expression:
        """What a field is read from. The fields of a well-known type stay within reach."""
        with self.at(node):
            base = self._stored(node)
        own = field in ("seconds", "nanos", "value")
        return base if own else fields.plain_value(self.scope.catalog, base)

    def _slice(self, base: c.Expression, nodes: list[ast.expr | None]) -> c.Expression:
        values = [self.value(node) if node else build.NONE for node in nodes]
        bounds = [None if value == build.NONE else value for value in values]
        return build.passing_null(lambda plain: collections.slice_(plain, *bounds), base)

    def _binary(self, symbol: str, left: c.Expression, right: c.Expression) -> c.Expression:
        return build.passing_null(
            lambda a, b: arithmetic.binary(symbol, a, b, b not in self.scope.not_zero), left, right
        )

    def _operands(
        self, operator: ast.boolop, operands: list[ast.expr]
    ) -> Iterator[tuple["Checker", ast.expr]]:
        """Each operand, with what is known by the time it is reached."""
        checker = self
        for operand in operands:
            yield checker, operand
            if operand is operands[-1]:
                return
            if isinstance(operand, ast.Name | ast.Attribute | ast.Compare):
                checker = checker.assuming(
                    checker.condition(operand), isinstance(operator, ast.And)
                )

    def _boolean(self, node: ast.BoolOp) -> c.Expression:
        symbol = SYMBOLS[type(node.op)]
        result, *rest = [checker.value(n) for checker, n in self._operands(node.op, node.values)]
        for right in rest:
            comparisons.truth(result)
            left = t.required(result.type) if symbol == "or" else result.type
            if unify(left, right.type) is None and t.BOOL in map(t.required, (left, right.type)):
                if isinstance(right, c.Constant | c.Text) and t.required(left) == t.BOOL:
                    message = f"`{symbol}` joins a condition and {describe(right.type)}"
                    raise Misuse(message, "to choose a value, write `a if condition else b`")
                return comparisons.as_bool(self.condition(node))
            both = common_type([left, right.type], f"both sides of `{symbol}`")
            result = c.Binary(both, symbol, result, right)
        return result

    def _compare(self, node: ast.Compare) -> c.Expression:
        parts = []
        lefts = [node.left, *node.comparators]
        for left, operator, right in zip(lefts, node.ops, node.comparators, strict=False):
            with self.at(left if isinstance(left, ast.Constant) else right):
                symbol = SYMBOLS[type(operator)]
                parts.append(comparisons.compare(symbol, self.value(left), self.value(right)))
        if len(parts) == 1:
            return parts[0]
        nullable = any(part.type.nullable for part in parts)
        return replace(build.joined("and", parts), type=t.optional(t.BOOL, nullable))

    def _choose(self, condition: c.Expression, yes: ast.expr, no: ast.expr) -> c.Expression:
        then = self.assuming(condition).value(yes)
        otherwise = self.assuming(condition, holds=False).value(no)
        result = common_type([then.type, otherwise.type], "both sides of `if ... else`")
        if isinstance(condition, c.Constant):
            # mypy would not look at the other side, and so would infer another type.
            return c.Typed(result, then if condition.value else otherwise)
        if otherwise == build.NONE:
            return build.guard([c.negate(condition)], then)
        return c.Conditional(result, condition, then, otherwise)

    def _text(self, node: ast.expr | None, html: bool = False) -> c.Expression:
        parts: list[str | c.Insert] = []
        for part in node.values if isinstance(node, ast.JoinedStr) else [node]:
            if isinstance(part, ast.Constant):
                parts.append(_whole(str(part.value)))
            elif isinstance(part, ast.FormattedValue):
                value, format_ = self.value(part.value), self._text(part.format_spec)
                conversion = chr(part.conversion) if part.conversion > 0 else ""
                with self.at(part.value):
                    parts.append(text.insert(value, conversion, format_, html))
        return text.concatenate(parts)

    def _dict(self, node: ast.Dict) -> c.Expression:
        if None in node.keys:
            raise Misuse("`**` is not part of the expression language")
        keys = [self.value(key) for key in node.keys if key]
        values = [self.value(value) for value in node.values]
        key = common_type([key.type for key in keys], "the keys of a dict")
        value = common_type([value.type for value in values], "the values of a dict")
        made = c.DictOf(_map_type(key, value), tuple(zip(keys, values, strict=True)))
        return build.typed(made, [t.TupleType((k.type, v.type)) for k, v in made.items])

    def _comprehension(self, node: Comprehension) -> c.Expression:
        checker = self
        clauses: list[c.For | c.If] = []
        for loop in node.generators:
            clause, checker = checker.loop(loop)
            clauses.append(clause)
            for test in loop.ifs:
                condition = checker.condition(test)
                clauses.append(c.If(condition))
                checker = checker.assuming(condition)
        if isinstance(node, ast.DictComp):
            key, value = checker.value(node.key), checker.value(node.value)
            return c.Comprehension(_map_type(key.type, value.type), value, tuple(clauses), key)
        element = checker.value(node.elt)
        return c.Comprehension(t.ListType(element.type), element, tuple(clauses))

    def _target(self, node: ast.expr, type_: t.Type, names: dict[str, c.Variable]) -> c.Target:
        with self.at(node):
            if isinstance(node, ast.Name):
                if node.id in names and node.id != "_":
                    raise Misuse(f"duplicate loop variable `{node.id}`")
                names[node.id] = c.Variable(node.id, type_)
                return names[node.id]
            if not isinstance(node, ast.Tuple | ast.List):
                raise Misuse("a loop variable must be a name, or a tuple of names")
            items = members(type_)
            if items is None or len(items) != len(node.elts):
                raise Misuse(
                    f"cannot unpack {describe(type_)} into {len(node.elts)} names",
                    "for a map's keys and values, loop over its `.items()`"
                    if items is None
                    else "",
                )
            if type_.nullable:
                raise Misuse("cannot unpack an item that may be null")
        return tuple(self._target(*pair, names) for pair in zip(node.elts, items, strict=True))

    def _call(self, node: ast.Call) -> c.Expression:
        match node.func:
            case ast.Attribute(base, name):
                owner, given = self.value(base), self.arguments(node)
                with self.at(node.func):
                    return build.passing_null(lambda plain: call_method(plain, name, *given), owner)
            case ast.Name("has" | "which" as name):
                return self._ask(name, node)
            case ast.Name("unpack" | "default" as name):
                return self._with_message_class(name, node)
            case ast.Name(name) if name in FUNCTIONS and not self.scope.callables.defines(name):
                return FUNCTIONS[name](*self.arguments(node))
            case ast.Name(name):
                return arguments.call(self.scope.callables.function(name), *self.arguments(node))
        self.value(node.func)
        raise Misuse("only functions and methods can be called")

    def _ask(self, function: str, node: ast.Call) -> c.Expression:
        match node:
            case ast.Call(_, [ast.Attribute(base, name) as field], []):
                ask = fields.has if function == "has" else fields.which
                with self.at(base):
                    message = self._stored(base)
                with self.at(field):
                    return build.passing_null(lambda m: ask(self.scope.catalog, m, name), message)
        example = "has(msg.field)" if function == "has" else "which(msg.oneof)"
        raise Misuse(f"`{function}` takes one field of a message", f"call it as `{example}`")

    def _with_message_class(self, function: str, node: ast.Call) -> c.Expression:
        usage = "unpack(any, Message)" if function == "unpack" else "default(Message)"
        count = 2 if function == "unpack" else 1
        name = dotted_name(node.args[-1]) if node.args else None
        if not name or node.keywords or len(node.args) != count:
            raise Misuse(f"wrong arguments for `{function}`", f"call it as `{usage}`")
        catalog = self.scope.catalog
        with self.at(node.args[-1]):
            message = catalog.resolve(name, *self.scope.packages)
            if not isinstance(message, t.MessageType):
                raise Misuse(f"{describe(message)} is an enum, not a message")
        if function == "default":
            return c.Call(message, c.MessageClass(t.NEVER, message), ())
        return build.passing_null(
            lambda packed: fields.unpack(catalog, packed, message), self.value(node.args[0])
        )


def _constant(value: object) -> c.Expression:
    if type(value) is int:
        if value > FLOAT_SIZED.high:
            raise Misuse("this number is too large")
        return build.integer(value)
    if isinstance(value, str):
        return build.text(_whole(value))
    if not (value is None or isinstance(value, bool | float | bytes)):
        raise Misuse(f"`{value}` is not part of the expression language")
    return c.Constant(_CONSTANT_TYPES[type(value)], value)


def _whole(written: str) -> str:
    if (whole := whole_characters(written)) is None:
        raise Misuse("an escape here is half of a character")
    return whole


def _map_type(key: t.Type, value: t.Type) -> t.MapType:
    if key != t.NEVER and not is_key(key):
        raise Misuse(f"{describe(key)} cannot be the key of a dict")
    if may_hold_null(key):
        raise Misuse("the key of a dict cannot be null", "give it a fallback with `coalesce`")
    return t.MapType(key, value)
