"""Walks an expression's syntax tree. Only what is handled here can reach generated code."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce

from google.protobuf.descriptor import FieldDescriptor

from prototab.compiler.check.expressions import calls, fields
from prototab.compiler.check.expressions.nulls import warn_if_never_null
from prototab.compiler.check.expressions.subset import OUTSIDE_THE_SUBSET, SYMBOLS
from prototab.compiler.check.scope import Pending, Scope, Unavailable
from prototab.compiler.check.syntax import Comprehension, Parsed, dotted_name
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import (
    aggregates,
    coercions,
    containers,
    conversions,
    logic,
    operators,
    sequences,
    singles,
    text,
    type_rules,
)
from prototab.compiler.operations.comparisons import compare
from prototab.compiler.operations.type_rules import Misuse, describe, item_type
from prototab.compiler.spec.nodes import whole_characters
from prototab.schemas.diagnostics import UserError, suggest

_YAML_WORDS = {"true": True, "false": False, "null": None}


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

    def value(self, node: ast.expr) -> e.Expression:
        with self.at(node):
            value = fields.plain_value(self.scope, self.stored(node))
        return _with_exact_floats(value)

    def condition(self, node: ast.expr) -> e.Expression:
        """A bool that is never null."""
        match node:
            case ast.BoolOp(operator, operands):
                parts = [checker.condition(n) for checker, n in self._operands(operator, operands)]
                return (logic.all_of if isinstance(operator, ast.And) else logic.any_of)(*parts)
            case ast.UnaryOp(ast.Not(), operand):
                return logic.negation(self.condition(operand))
        with self.at(node):
            return logic.truth(self.value(node))

    def loop(self, loop: ast.comprehension) -> tuple[e.For, "Checker"]:
        """The `for` of a comprehension, and the checker for what follows it."""
        with self.at(loop.iter):
            if loop.is_async:
                raise Misuse("`async` is not part of the expression language")
            items = fields.as_container(self.scope, self.value(loop.iter))
            item = item_type(items.type)
        names: dict[str, e.Variable] = {}
        target = self._target(loop.target, item, names)
        return e.For(target, items), self.with_names(names)

    def with_names(self, names: dict[str, e.Variable]) -> "Checker":
        return replace(self, scope=self.scope.with_names(names))

    def assuming(self, condition: e.Expression, holds: bool = True) -> "Checker":
        return replace(self, scope=self.scope.assuming(condition, holds))

    def arguments(self, call: ast.Call) -> tuple[list[e.Expression], dict[str, e.Expression]]:
        named = {}
        for keyword in call.keywords:
            if keyword.arg is None:
                raise self.parsed.fault(keyword, "`**` is not part of the expression language")
            named[keyword.arg] = self.value(keyword.value)
        return [self.value(argument) for argument in call.args], named

    def stored(self, node: ast.expr) -> e.Expression:
        """As `value`, but a Timestamp, Duration or wrapper stays a message."""
        with self.at(node):
            return self._stored(node)

    def _stored(self, node: ast.expr) -> e.Expression:
        match node:
            case ast.Constant(constant):
                return _constant(constant)
            case ast.Name(name):
                return self._name(name)
            case ast.Attribute(ast.Name("tables"), name) | ast.Subscript(
                ast.Name("tables"), ast.Constant(str(name))
            ) if "tables" not in self.scope.names:
                return self._table(name)
            case ast.Attribute(ast.Name("params"), name) if "params" not in self.scope.names:
                return self._param(name)
            case ast.Subscript(ast.Attribute(base, "Extensions"), written):
                return fields.read(self.scope, *self.extension(base, written))
            case ast.Attribute(base, name):
                return fields.attribute(self.scope, self._owner(base, name), name)
            case ast.Subscript(base, ast.Slice(start, stop, step)):
                return containers.slice_(self.value(base), *map(self._bound, (start, stop, step)))
            case ast.Subscript(base, key):
                owner, at = self.value(base), self.value(key)
                return containers.index(fields.as_container(self.scope, owner, at.type), at)
            case ast.Call():
                return calls.check_call(self, node)
            case ast.UnaryOp(ast.Not(), _):
                return self.condition(node)
            case ast.UnaryOp(operator, operand):
                return operators.unary(SYMBOLS[type(operator)], self.value(operand))
            case ast.BinOp(left, operator, right):
                a, b = self.value(left), self.value(right)
                may_be_zero = self.scope.facts.may_be_zero(b)
                return operators.binary(SYMBOLS[type(operator)], a, b, may_be_zero)
            case ast.BoolOp():
                return self._boolean(node)
            case ast.Compare():
                return self._compare(node)
            case ast.IfExp(test, then, otherwise):
                condition = self.condition(test)
                yes, no = self.assuming(condition), self.assuming(condition, holds=False)
                return logic.choose(condition, yes.value(then), no.value(otherwise))
            case ast.JoinedStr():
                return self._text(node, self.parsed.html and node is self.parsed.tree)
            case ast.Tuple(items):
                return coercions.tuple_of(*map(self.value, items))
            case ast.List(items):
                return coercions.list_of(*map(self.value, items))
            case ast.Dict(keys, values):
                if None in keys:
                    raise Misuse("`**` is not part of the expression language")
                parts = [part for pair in zip(keys, values, strict=True) for part in pair if part]
                return coercions.dict_of(*map(self.value, parts))
            case ast.SetComp():
                return aggregates.distinct(self._comprehension(node))
            case ast.ListComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
        what, hint = OUTSIDE_THE_SUBSET.get(type(node), ("this", ""))
        raise Misuse(f"{what} is not part of the expression language", hint)

    def extension(self, base: ast.expr, written: ast.expr) -> tuple[e.Expression, FieldDescriptor]:
        """The message and the field of `base.Extensions[written]`."""
        message = self.value(base)
        with self.at(written):
            extended = fields.message_of(message, "Extensions")
            name = written.value if isinstance(written, ast.Constant) else dotted_name(written)
            if not isinstance(name, str):
                raise Misuse("`Extensions` takes the name of an extension")
            return message, self.scope.catalog.extension(name, extended, *self.scope.packages)

    def _table(self, name: str) -> e.Expression:
        if self.scope.tool is None:
            hint = "a function or layout sees only its arguments"
            raise Misuse("`tables` is known only in a tool's own tables, `let` and trace", hint)
        return e.ref(self.scope.tool.table(name))

    def _param(self, name: str) -> e.Expression:
        known = [key.removeprefix("params.") for key in self.scope.names if "." in key]
        if name in known or self.scope.incomplete:
            return self._name(f"params.{name}")
        hint = suggest(name, known) or (
            "a tool declares it under `params`; a function or layout sees only its arguments"
        )
        raise Misuse(f"unknown parameter `{name}`", hint)

    def _name(self, name: str) -> e.Expression:
        found = self.scope.names.get(name)
        if isinstance(found, Pending) and self.scope.tool:
            found = self.scope.tool.value(name)
        if isinstance(found, e.Variable):
            known = found in self.scope.facts.not_null and found.type != t.NULL
            return e.Ref(t.required(found.type) if known else found.type, found)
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
        if self.scope.tool and self.scope.tool.has_table(name):
            hint = f"for the rows of that table, write `tables.{name}`"
        if f"params.{name}" in self.scope.names:
            hint = f"for that parameter, write `params.{name}`"
        raise Misuse(f"unknown name `{name}`", hint)

    def _owner(self, node: ast.expr, field: str) -> e.Expression:
        """What a field is read from. The fields of a well-known type stay within reach."""
        return self.stored(node) if field in ("seconds", "nanos", "value") else self.value(node)

    def _bound(self, node: ast.expr | None) -> e.Expression:
        value = self.value(node) if node else e.NONE
        return e.OMITTED if value == e.NONE else value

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

    def _boolean(self, node: ast.BoolOp) -> e.Expression:
        symbol = SYMBOLS[type(node.op)]
        result, *rest = [checker.value(n) for checker, n in self._operands(node.op, node.values)]
        for right in rest:
            logic.require_truth(result.type)
            left = t.required(result.type) if symbol == "or" else result.type
            if type_rules.unify(left, right.type) is None and t.BOOL in map(
                t.required, (left, right.type)
            ):
                if _is_written_out(right) and t.required(left) == t.BOOL:
                    message = f"`{symbol}` joins a condition and {describe(right.type)}"
                    raise Misuse(message, "to choose a value, write `a if condition else b`")
                return self.condition(node)
            result = (logic.or_else if symbol == "or" else logic.and_then)(result, right)
        return result

    def _compare(self, node: ast.Compare) -> e.Expression:
        parts = []
        lefts = [node.left, *node.comparators]
        for left, operator, right in zip(lefts, node.ops, node.comparators, strict=False):
            with self.at(left if isinstance(left, ast.Constant) else right):
                parts.append(self._compare_pair(SYMBOLS[type(operator)], left, right))
        return reduce(logic.and_then, parts)

    def _compare_pair(self, symbol: str, left: ast.expr, right: ast.expr) -> e.Expression:
        a, b = self.value(left), self.value(right)
        if symbol in ("in", "not in"):
            b = fields.as_container(self.scope, b, a.type)
        elif e.NONE in (a, b):
            warn_if_never_null(self.scope, self.parsed, *((right, b) if a == e.NONE else (left, a)))
        if singles.is_single(a.type) or singles.is_single(b.type):
            a, b = self.scope.written_out(a), self.scope.written_out(b)
        return compare(symbol, a, b)

    def _text(self, node: ast.expr | None, html: bool = False) -> e.Expression:
        parts: list[e.Expression] = []
        for part in node.values if isinstance(node, ast.JoinedStr) else [node]:
            if isinstance(part, ast.Constant):
                parts.append(_constant(str(part.value)))
            elif isinstance(part, ast.FormattedValue):
                value, format_ = self.value(part.value), self._text(part.format_spec)
                conversion = chr(part.conversion) if part.conversion > 0 else ""
                with self.at(part.value):
                    parts.append(text.insert(value, conversion, format_, html))
        return text.concatenate(*parts)

    def _comprehension(self, node: Comprehension) -> e.Expression:
        checker = self
        clauses: list[e.For | e.If] = []
        for loop in node.generators:
            clause, checker = checker.loop(loop)
            clauses.append(clause)
            for test in loop.ifs:
                condition = checker.condition(test)
                clauses.append(e.If(condition))
                checker = checker.assuming(condition)
        if isinstance(node, ast.DictComp):
            key, value = checker.value(node.key), checker.value(node.value)
            return sequences.keyed(tuple(clauses), key, value)
        element = checker.value(node.elt)
        return e.Comprehension(t.ListType(element.type), tuple(clauses), element)

    def _target(self, node: ast.expr, type_: t.Type, names: dict[str, e.Variable]) -> e.Target:
        with self.at(node):
            if isinstance(node, ast.Name):
                if node.id in names and node.id != "_":
                    raise Misuse(f"duplicate loop variable `{node.id}`")
                names[node.id] = e.Variable(node.id, type_)
                return names[node.id]
            if not isinstance(node, ast.Tuple | ast.List):
                raise Misuse("a loop variable must be a name, or a tuple of names")
            items = type_rules.members(type_)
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


def _with_exact_floats(value: e.Expression) -> e.Expression:
    """An int in a list of floats becomes one as it is read, which `join` does unseen."""
    match value:
        case e.Expression(t.FloatType(mixed=True)):
            return conversions.widen(value)
        case e.Apply(_, text.join, [values, separator]):
            item = e.Variable("item", item_type(values.type))
            if not isinstance(exact := _with_exact_floats(e.ref(item)), e.Ref):
                floats = e.Comprehension(t.ListType(exact.type), (e.For(item, values),), exact)
                return text.join(logic.unless_null(values, floats), separator)
    return value


def _constant(value: object) -> e.Expression:
    if value is None:
        return e.NONE
    if not isinstance(value, int | float | str | bytes):
        raise Misuse(f"`{value}` is not part of the expression language")
    if isinstance(value, int) and value > type_rules.FLOAT_SIZED.high:
        raise Misuse("this number is too large")
    if not isinstance(value, str):
        return e.constant(value)
    if (whole := whole_characters(value)) is None:
        raise Misuse("an escape here is half of a character")
    return e.constant(whole)


def _is_written_out(value: e.Expression) -> bool:
    is_text = isinstance(value, e.Apply) and value.operation in (text.concatenate, text.formatted)
    return is_text or isinstance(value, e.Constant)
