"""Evaluates expressions, by walking their syntax."""

import ast
import functools
import operator
from dataclasses import dataclass, replace
from datetime import date

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from support.interpreter import values
from support.interpreter.functions import (
    PASSING_NULL,
    SEEING_NULL,
    answer,
    dictionary,
    groups,
    is_true,
)
from support.interpreter.values import Name, Single, Time, text_of, with_leaves

_OPERATORS = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    **{ast.USub: operator.neg, ast.BitAnd: operator.and_, ast.Pow: operator.pow},
}


@functools.cache
def parse(text):
    return ast.parse(text, mode="eval").body


class Later:
    """A named value that is computed if it is used."""

    def __init__(self, compute):
        self.get = functools.cache(compute)


@dataclass(frozen=True)
class Scope:
    unset: str
    pool: object
    functions: dict
    names: dict

    def with_names(self, names):
        return replace(self, names=self.names | names)

    def evaluate(self, text):
        return self.value(parse(text))

    def loop(self, loops, enter=lambda scope: scope):
        """A scope for each round. `enter` may add to each scope that a `for` makes."""
        if not loops:
            yield self
            return
        for item in self.value(loops[0].iter) or ():
            inner = enter(self.with_names(bound(loops[0].target, item)))
            if all(is_true(inner.value(test)) for test in loops[0].ifs):
                yield from inner.loop(loops[1:], enter)

    def value(self, node):
        of = self.value
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                found = self.names[name]
                return found.get() if isinstance(found, Later) else found
            case ast.Attribute(base, name):
                return answer(self._attribute, of(base), name)
            case ast.Subscript(ast.Attribute(base, "Extensions"), name):
                return answer(values.read, of(base), self._extension(name), self.unset)
            case ast.Subscript(base, ast.Slice(start, stop, None)):
                return answer(lambda items, a, b: items[a:b], of(base), of(start), of(stop))
            case ast.Subscript(base, key):
                return answer(operator.getitem, of(base), of(key))
            case ast.UnaryOp(ast.Not(), operand):
                return not is_true(of(operand))
            case ast.UnaryOp(symbol, operand):
                return answer(_OPERATORS[type(symbol)], of(operand))
            case ast.BinOp(left, symbol, right):
                return answer(_OPERATORS[type(symbol)], of(left), of(right))
            case ast.BoolOp(symbol, operands):
                for operand in operands:
                    if is_true(result := of(operand)) != isinstance(symbol, ast.And):
                        break
                return result
            case ast.Compare(left, symbols, rights):
                for symbol, a, b in zip(symbols, [left, *rights], rights, strict=False):
                    if not (result := self._compare(symbol, a, b)):
                        break
                return result
            case ast.IfExp(test, then, otherwise):
                return of(then if is_true(of(test)) else otherwise)
            case ast.Tuple(items):
                return tuple(map(of, items))
            case ast.List(items):
                return list(map(of, items))
            case ast.Dict(keys, items):
                return dictionary(zip(map(of, keys), map(of, items), strict=True))
            case ast.ListComp(element, loops) | ast.GeneratorExp(element, loops):
                return [inner.value(element) for inner in self.loop(loops)]
            case ast.SetComp(element, loops):
                return [key for key, _ in groups((s.value(element), 0) for s in self.loop(loops))]
            case ast.DictComp(key, item, loops):
                return dictionary((s.value(key), s.value(item)) for s in self.loop(loops))
            case ast.Lambda(ast.arguments(args=[only]), body):
                return lambda item: self.with_names({only.arg: item}).value(body)
            case ast.JoinedStr(parts):
                return "".join(map(of, parts))
            case ast.FormattedValue(inserted, _, spec):
                return answer(_formatted, of(inserted), of(spec) if spec else "") or ""
            case ast.Call():
                return self._call(node)
        raise NotImplementedError(ast.dump(node))

    def _attribute(self, base, name):
        if isinstance(base, Message):
            return values.read(base, values.field_named(base, name), self.unset)
        return base.part(name) if isinstance(base, Time) else getattr(base, name)

    def _extension(self, name):
        return self.pool.FindExtensionByName(ast.unparse(name))

    def _compare(self, symbol, *nodes):
        left, right = map(self.value, nodes)
        if isinstance(left, Single) and isinstance(nodes[1], ast.Constant) and right is not None:
            right = Single.nearest(right)
        match symbol:
            case ast.Eq() | ast.NotEq() | ast.Is() | ast.IsNot():
                return (left == right) == isinstance(symbol, ast.Eq | ast.Is)
            case ast.In() | ast.NotIn():
                if isinstance(right, str | bytes):
                    inside = left is not None and left in right
                else:
                    inside = any(left == item for item in right or ())
                return inside == isinstance(symbol, ast.In)
        return answer(_OPERATORS[type(symbol)], left, right)

    def _call(self, node):
        of = self.value
        match node.func, node.args:
            case ast.Name("FLOAT"), [inner]:
                return with_leaves(float, of(inner))
            case ast.Name("has"), [ast.Subscript(ast.Attribute(base), name)]:
                return answer(values.has, of(base), self._extension(name))
            case ast.Name("has"), [ast.Attribute(base, name)]:
                return answer(lambda m: values.has(m, values.field_named(m, name)), of(base))
            case ast.Name("which"), [ast.Attribute(base, name)]:
                return answer(lambda message: message.WhichOneof(name), of(base))
            case ast.Name("default" | "unpack" | "descendants" as name), [*given, message]:
                class_ = GetMessageClass(self.pool.FindMessageTypeByName(ast.unparse(message)))
                return answer(PASSING_NULL[name], *map(of, given), class_)
            case ast.Name("accumulate"), [given, ast.Name(pick)]:
                return answer(PASSING_NULL["accumulate"], of(given), SEEING_NULL[pick])
            case ast.Attribute(enum, "Name"), [number]:
                number = of(number)
                fits = number is not None and -(2**31) <= number < 2**31
                enum = self.pool.FindEnumTypeByName(ast.unparse(enum))
                return Name.of(enum, number) if fits else None
            case ast.Attribute(base, name), given:
                return _method(of(base), name, list(map(of, given)))
        name, given = node.func.id, list(map(of, node.args))
        named = {keyword.arg: of(keyword.value) for keyword in node.keywords}
        if seeing := self.functions.get(name) or SEEING_NULL.get(name):
            return seeing(*given, **named)
        return answer(PASSING_NULL[name], *given, **named)


def bound(target, value):
    if isinstance(target, ast.Name):
        return {target.id: value}
    pairs = zip(target.elts, value, strict=True)
    return {name: item for pair in pairs for name, item in bound(*pair).items()}


def _formatted(value, spec):
    if isinstance(value, Time | date) and spec:
        return format(value.local() if isinstance(value, Time) else value, spec)
    if isinstance(value, Single):
        return format(value.shown(), spec)
    return format(value if isinstance(value, int | float) else text_of(value), spec)


def _method(base, name, arguments):
    if name == "get" and base is not None:
        return SEEING_NULL["coalesce"](base.get(arguments[0]), *arguments[1:])
    named = {"errors": "backslashreplace"} if name == "decode" else {}
    result = answer(lambda base, *rest: getattr(base, name)(*rest, **named), base, *arguments)
    return list(result) if result is not None and isinstance(base, dict) else result
