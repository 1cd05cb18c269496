"""A slow, plain reading of docs/expressions.md, to compare compiled expressions with."""

import ast
import math
import operator
import sys
from collections.abc import Mapping

from google.protobuf.message import Message

from support.messages import is_repeated

_OPERATORS = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    **{ast.USub: operator.neg, ast.BitAnd: operator.and_, ast.Pow: operator.pow},
}


def evaluate(text, message):
    return _value(ast.parse(text, mode="eval").body, {"msg": message})


def _answer(function, *arguments):
    if any(argument is None for argument in arguments):
        return None
    try:
        result = function(*arguments)
    except (ArithmeticError, LookupError, ValueError):
        return None
    return None if isinstance(result, int) and abs(result) > sys.float_info.max else result


def _item(field, value):
    if field.enum_type:
        names = [known.name for known in field.enum_type.values if known.number == value]
        return names[0] if names else str(value)
    return value.value if field.message_type and field.message_type.name == "DoubleValue" else value


def _field(message, name):
    field = message.DESCRIPTOR.fields_by_name[name.rstrip("_")]
    value = getattr(message, field.name)
    if isinstance(value, Mapping):
        inner = field.message_type.fields_by_name["value"]
        return {key: _item(inner, value[key]) for key in sorted(value)}
    if is_repeated(field):
        return [_item(field, item) for item in value]
    if field.name == "celsius" and not message.HasField(field.name):
        return None
    return _item(field, value)


def _present(values):
    return [value for value in values if value is not None]


def _sum(values):
    values = _present(values)
    if all(isinstance(value, int) for value in values):
        return sum(values)
    if not all(map(math.isfinite, values)):
        return sum(value for value in values if not math.isfinite(value))
    try:
        return math.fsum(values)
    except OverflowError:
        return math.fsum(value / 2**64 for value in values) * 2**64


def _sorted(values):
    missing = [value for value in values if value is None or value != value]
    return sorted(value for value in values if value is not None and value == value) + missing


def _groups(pairs):
    keys = _sorted(list(dict.fromkeys(key for key, _ in pairs)))
    return [(key, [item for other, item in pairs if other == key]) for key in keys]


def _extreme(pick, *values):
    listed = values[0] if len(values) == 1 else values
    return None if listed is None else pick(_present(listed), default=None)


_SEEING_NULL = {
    "coalesce": lambda *values: next(iter(_present(values)), None),
    "min": lambda *values: _extreme(min, *values),
    "max": lambda *values: _extreme(max, *values),
}
_FUNCTIONS = {
    **{function.__name__: function for function in (len, abs, round, int, float, str, any, all)},
    "sum": _sum,
    "mean": lambda values: _sum(map(float, _present(values))) / len(_present(values)),
    "join": lambda values, separator: separator.join(map(str, _present(values))),
    "sorted": _sorted,
    "groups": _groups,
    "enumerate": lambda *arguments: list(enumerate(*arguments)),
    "zip": lambda *lists: list(zip(*lists, strict=False)),
    "range": lambda *bounds: list(range(*bounds)),
}


def _bind(target, value, names):
    if isinstance(target, ast.Name):
        return {**names, target.id: value}
    for inner, item in zip(target.elts, value, strict=True):
        names = _bind(inner, item, names)
    return names


def _scopes(loops, names):
    if not loops:
        yield names
        return
    for item in _value(loops[0].iter, names) or ():
        inner = _bind(loops[0].target, item, names)
        if all(_is_true(_value(test, inner)) for test in loops[0].ifs):
            yield from _scopes(loops[1:], inner)


def _is_true(value):
    return isinstance(value, Message) or bool(value)


def _method(base, name, arguments):
    if name == "get" and base is not None:
        return _SEEING_NULL["coalesce"](base.get(arguments[0]), *arguments[1:])
    result = _answer(lambda base, *rest: getattr(base, name)(*rest), base, *arguments)
    return list(result) if result is not None and isinstance(base, dict) else result


def _compare(symbol, left, right):
    match symbol:
        case ast.Eq() | ast.NotEq():
            return (left == right) == isinstance(symbol, ast.Eq)
        case ast.In() | ast.NotIn():
            inside = right is not None and not (left is None and isinstance(right, str))
            return (inside and left in right) == isinstance(symbol, ast.In)
    return _answer(_OPERATORS[type(symbol)], left, right)


def _value(node, names):
    def of(child):
        return _value(child, names)

    match node:
        case ast.Constant(constant):
            return constant
        case ast.Name(name):
            return names[name]
        case ast.Attribute(base, name):
            return _answer(_field, of(base), name)
        case ast.Subscript(base, ast.Slice(start, stop, None)):
            return _answer(lambda items, a, b: items[a:b], of(base), of(start), of(stop))
        case ast.Subscript(base, key):
            return _answer(operator.getitem, of(base), of(key))
        case ast.UnaryOp(ast.Not(), operand):
            return not _is_true(of(operand))
        case ast.UnaryOp(symbol, operand):
            return _answer(_OPERATORS[type(symbol)], of(operand))
        case ast.BinOp(left, symbol, right):
            return _answer(_OPERATORS[type(symbol)], of(left), of(right))
        case ast.BoolOp(symbol, [left, right]):
            return (
                of(right) if _is_true(first := of(left)) == isinstance(symbol, ast.And) else first
            )
        case ast.Compare(left, [symbol], [right]):
            return _compare(symbol, of(left), of(right))
        case ast.IfExp(test, then, otherwise):
            return of(then if _is_true(of(test)) else otherwise)
        case ast.Tuple(items):
            return tuple(map(of, items))
        case ast.List(items):
            return list(map(of, items))
        case ast.ListComp(element, loops) | ast.GeneratorExp(element, loops):
            return [_value(element, inner) for inner in _scopes(loops, names)]
        case ast.SetComp(element, loops):
            return _sorted({_value(element, inner) for inner in _scopes(loops, names)})
        case ast.JoinedStr(parts):
            return "".join(map(of, parts))
        case ast.FormattedValue(inserted, _, spec):
            return _answer(format, of(inserted), of(spec) if spec else "") or ""
        case ast.Call(ast.Attribute(base, name), arguments):
            return _method(of(base), name, list(map(of, arguments)))
        case ast.Call(ast.Name(name), arguments) if name in _SEEING_NULL:
            return _SEEING_NULL[name](*map(of, arguments))
        case ast.Call(ast.Name(name), arguments):
            return _answer(_FUNCTIONS[name], *map(of, arguments))
    raise NotImplementedError(ast.dump(node))
