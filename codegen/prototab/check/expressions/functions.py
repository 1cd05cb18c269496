"""The functions of the expression language, but for those that take a field or a type.

To add one, write its lowering here under `@_function`. Its Python signature is the one that specs
see, and null passes through it unless `sees_null` is set.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from prototab.check.expressions import arithmetic, build, collections, comparisons, text
from prototab.check.expressions.arguments import expect, match_arguments
from prototab.check.typing_rules import (
    FLOAT_SIZED,
    Misuse,
    common_type,
    describe,
    fits,
    integer_bounds,
    is_key,
    is_number,
    is_scalar,
    leaves,
    may_hold_null,
)
from prototab.model import code as c
from prototab.model import types as t

_Lowering = Callable[..., c.Expression]
_FALSE = build.boolean(False)


@dataclass(frozen=True)
class Function:
    name: str
    lower: _Lowering
    sees_null: bool

    def __call__(
        self, arguments: Sequence[c.Expression], keywords: Mapping[str, c.Expression]
    ) -> c.Expression:
        parameters = inspect.signature(self.lower).parameters.values()
        plain = [p for p in parameters if p.kind is not p.VAR_POSITIONAL]
        if len(plain) == len(parameters):
            required = sum(p.default is p.empty for p in plain)
            names = [p.name for p in plain]
            keywords = match_arguments(self.name, names, required, arguments, keywords)
            arguments = []
        elif not arguments:
            raise Misuse(f"`{self.name}` needs an argument")
        else:
            match_arguments(self.name, [p.name for p in plain], 0, [], keywords)

        def lower(*values: c.Expression) -> c.Expression:
            named = dict(zip(keywords, values[len(arguments) :], strict=True))
            return self.lower(*values[: len(arguments)], **named)

        values = [*arguments, *keywords.values()]
        return lower(*values) if self.sees_null else build.passing_null(lower, *values)


FUNCTIONS: dict[str, Function] = {}


def _function(name: str, sees_null: bool = False) -> Callable[[_Lowering], _Lowering]:
    def register(lower: _Lowering) -> _Lowering:
        FUNCTIONS[name] = Function(name, lower, sees_null)
        return lower

    return register


def _wrong(name: str, wanted: str, found: t.Type, hint: str = "") -> Misuse:
    return Misuse(f"`{name}` takes {wanted}, not {describe(found)}", hint)


def _present(values: c.Expression) -> tuple[c.Expression, t.Type]:
    """The items that are not null, and their type."""
    items, item = collections.iterator(values), collections.item_type(values)
    if item.nullable:
        items = build.runtime("containers.present", t.ListType(t.required(item)), items)
    return items, t.required(item)


def _numbers(name: str, values: c.Expression) -> tuple[c.Expression, t.Type]:
    items, item = _present(values)
    if not is_number(item):
        raise _wrong(name, "numbers", values.type)
    return items, item


@_function("len")
def _len(values: c.Expression) -> c.Expression:
    sized = t.ListType | t.MapType | t.TupleType | t.StrType | t.BytesType
    if not isinstance(values.type, sized):
        raise _wrong("len", "a list, a map or text", values.type)
    return build.builtin("len", t.COUNT, collections.stored(values))


@_function("sum")
def _sum(values: c.Expression, start: c.Expression | None = None) -> c.Expression:
    items, item = _numbers("sum", values)
    total: c.Expression = build.runtime("arithmetic.exact_sum", t.FLOAT, items)
    if bounds := integer_bounds(item):
        result = t.IntType(min(0, bounds.low * t.COUNT.high), max(0, bounds.high * t.COUNT.high))
        total = arithmetic.kept_in_range(build.builtin("sum", result, items))
    if start is None:
        return total
    return build.passing_null(lambda plain: arithmetic.binary("+", start, plain), total)


@_function("mean")
def _mean(values: c.Expression) -> c.Expression:
    return build.runtime("arithmetic.mean", t.optional(t.FLOAT), _numbers("mean", values)[0])


def _needs_rank(name: str, item: t.Type) -> bool:
    """Whether Python's own ordering could fail on the items."""
    if not (leaves(item) and is_scalar(leaves(item)[0])):
        hint = "sort `(key, item)` pairs, or the table with `order_by`"
        raise _wrong(name, "values that have an order", item, hint)
    return may_hold_null(item) or not is_key(item)


def _extreme(
    name: str, values: Sequence[c.Expression], default: c.Expression | None
) -> c.Expression:
    def of_items(plain: c.Expression) -> c.Expression:
        items, item = _present(plain)
        rank = {"key": c.Global(t.NEVER, "runtime", "ordering.rank")}
        keywords = rank if _needs_rank(name, item) else {}
        return build.builtin(name, t.optional(item), items, default=build.NONE, **keywords)

    if len(values) == 1:
        found = build.passing_null(of_items, values[0])
        return _coalesce(found, default) if default else found
    types = [value.type for value in values]
    item = common_type(types, f"the arguments of `{name}`")
    if default:
        raise Misuse(f"`{name}` takes a `default` only with one list")
    if _needs_rank(name, item):
        found = of_items(c.TupleOf(t.TupleType(tuple(types)), tuple(values)))
        if all(type_.nullable for type_ in types):
            return found
        return c.Typed(t.required(item), found)
    bounds = [type_ for type_ in types if isinstance(type_, t.IntType)]
    if len(bounds) == len(types):
        pick = min if name == "min" else max
        item = t.IntType(pick(b.low for b in bounds), pick(b.high for b in bounds))
    return build.builtin(name, item, *values)


@_function("min", sees_null=True)
def _min(*values: c.Expression, default: c.Expression | None = None) -> c.Expression:
    return _extreme("min", values, default)


@_function("max", sees_null=True)
def _max(*values: c.Expression, default: c.Expression | None = None) -> c.Expression:
    return _extreme("max", values, default)


@_function("abs")
def _abs(number: c.Expression) -> c.Expression:
    if not is_number(number.type):
        raise _wrong("abs", "a number", number.type)
    bounds = integer_bounds(number.type)
    result = t.IntType(0, max(-bounds.low, bounds.high)) if bounds else t.FLOAT
    return build.builtin("abs", result, number)


@_function("round")
def _round(number: c.Expression, ndigits: c.Expression | None = None) -> c.Expression:
    if not is_number(number.type):
        raise _wrong("round", "a number", number.type)
    bounds = integer_bounds(number.type)
    if ndigits is None:
        if bounds:
            return _int(number)
        return build.runtime("arithmetic.rounded", t.optional(FLOAT_SIZED), number)

    def to_digits(digits: c.Expression) -> c.Expression:
        if bounds:
            limit = 2 * max(-bounds.low, bounds.high)
            result = t.IntType(-limit if bounds.low < 0 else 0, limit)
            return arithmetic.kept_in_range(build.builtin("round", result, number, digits))
        if isinstance(digits.type, t.IntType) and digits.type.low >= 0:
            return build.builtin("round", t.FLOAT, number, digits)
        return build.runtime("arithmetic.rounded_to", t.optional(t.FLOAT), number, digits)

    digits = expect(ndigits, t.IntType(-400, 400), "the digits of `round`")
    return build.passing_null(to_digits, digits)


@_function("int")
def _int(value: c.Expression) -> c.Expression:
    match value:
        case c.Index(t.EnumType(), c.EnumNames(), number):
            return number
        case c.Expression(t.EnumType() as enum):
            return build.method(c.EnumNames(t.NEVER, enum), "number", t.INT32, value)
        case c.Expression(t.StrType()):
            return build.runtime("text.parse_int", t.optional(t.INT), value)
        case c.Expression(t.FloatType()):
            if bounds := _quotient_bounds(value):
                return build.builtin("int", bounds, value)
            return build.runtime("arithmetic.truncated", t.optional(FLOAT_SIZED), value)
        case c.Expression(t.BoolType()):
            return build.builtin("int", t.IntType(0, 1), value)
        case c.Expression(t.IntType()):
            return value
    raise _wrong("int", "a number, text or an enum", value.type)


def _quotient_bounds(value: c.Expression) -> t.IntType | None:
    """An integer divided by one, or by a constant of at least 1, is finite and no larger."""
    match value:
        case c.Binary(_, "/", c.Expression(t.IntType() as top), bottom) if fits(top, t.INT):
            limit = 2 * max(-top.low, top.high)
            match bottom:
                case c.Expression(t.IntType()):
                    return t.IntType(-limit, limit)
                case c.Constant(_, float(constant)) if constant >= 1:
                    return t.IntType(-limit, limit)
    return None


@_function("float")
def _float(value: c.Expression) -> c.Expression:
    if value.type == t.STR:
        return build.runtime("text.parse_float", t.optional(t.FLOAT), value)
    if not is_number(value.type):
        raise _wrong("float", "a number or text", value.type)
    return build.builtin("float", t.FLOAT, value)


@_function("str")
def _str(value: c.Expression) -> c.Expression:
    return text.as_text(value)


@_function("bool")
def _bool(value: c.Expression) -> c.Expression:
    return comparisons.never_null(value)


def _quantifier(name: str, values: c.Expression) -> c.Expression:
    comparisons.truth(c.Expression(collections.item_type(values)))
    return build.builtin(name, t.BOOL, collections.iterator(values))


@_function("any")
def _any(values: c.Expression) -> c.Expression:
    return _quantifier("any", values)


@_function("all")
def _all(values: c.Expression) -> c.Expression:
    return _quantifier("all", values)


@_function("sorted")
def _sorted(values: c.Expression, reverse: c.Expression = _FALSE) -> c.Expression:
    items, item = collections.iterator(values), collections.item_type(values)
    keywords = {} if reverse is _FALSE else {"reverse": expect(reverse, t.BOOL, "`reverse`")}
    if _needs_rank("sorted", item) or t.FLOAT in leaves(item):
        return build.runtime("ordering.ordered", t.ListType(item), items, **keywords)
    return build.builtin("sorted", t.ListType(item), items, **keywords)


def _lazy(iterator: c.Expression) -> c.Expression:
    return c.Lazy(iterator.type, iterator)


@_function("enumerate")
def _enumerate(values: c.Expression, start: c.Expression | None = None) -> c.Expression:
    def count(*first: c.Expression) -> c.Expression:
        bounds = (first and integer_bounds(first[0].type)) or t.IntType(0, 0)
        position = t.IntType(bounds.low, bounds.high + t.COUNT.high)
        pairs = t.ListType(t.TupleType((position, collections.item_type(values))))
        return _lazy(build.builtin("enumerate", pairs, collections.iterator(values), *first))

    return build.passing_null(count, expect(start, t.INT, "`start`")) if start else count()


@_function("zip")
def _zip(*lists: c.Expression) -> c.Expression:
    result = t.ListType(t.TupleType(tuple(map(collections.item_type, lists))))
    return _lazy(build.builtin("zip", result, *map(collections.iterator, lists), strict=_FALSE))


@_function("range")
def _range(*bounds: c.Expression) -> c.Expression:
    if len(bounds) > 3:
        raise Misuse("too many arguments for `range`", "call it as `range(start, stop, step)`")
    checked = [expect(bound, t.INT, "a bound of `range`") for bound in bounds]
    checked[2:] = [build.passing_null(build.truthy, step) for step in checked[2:]]
    ends = [integer_bounds(bound.type) or t.INT for bound in checked[:2]] + [t.IntType(0, 0)]
    item = t.IntType(min(end.low for end in ends), max(end.high for end in ends))
    # A field of 32 bits can ask for billions of items; a length only for as many as there are.
    from_lengths = all(fits(end, arithmetic.SIZE) or _is_about_a_length(end) for end in ends)

    def numbers(*plain: c.Expression) -> c.Expression:
        if from_lengths:
            return _lazy(build.builtin("range", t.ListType(item), *plain))
        result = t.ListType(item, nullable=True)
        return build.passing_null(_lazy, build.runtime("containers.bounded_range", result, *plain))

    return build.passing_null(numbers, *checked)


def _is_about_a_length(bounds: t.IntType) -> bool:
    return max(abs(bounds.low), abs(bounds.high - t.COUNT.high)) < 1024


@_function("timestamp")
def _timestamp(seconds: c.Expression) -> c.Expression:
    if not is_number(seconds.type):
        raise _wrong("timestamp", "a number of seconds", seconds.type)
    return build.runtime("fields.timestamp", t.optional(t.DATETIME), seconds)


@_function("groups")
def _groups(pairs: c.Expression) -> c.Expression:
    match collections.item_type(pairs):
        case t.TupleType([key, item], nullable=False):
            if not is_key(key):
                raise _wrong("groups", "keys that are plain values or tuples of them", key)
            floats = any(isinstance(leaf, t.FloatType) for leaf in leaves(key))
            result = t.ListType(t.TupleType((key, t.ListType(item))))
            name = "containers.float_groups" if floats else "containers.groups"
            return build.runtime(name, result, collections.iterator(pairs))
    hint = "as in `groups((item.kind, item) for item in items)`"
    raise _wrong("groups", "`(key, item)` pairs", pairs.type, hint)


@_function("coalesce", sees_null=True)
def _coalesce(*values: c.Expression) -> c.Expression:
    def first_of(fallback: c.Expression, value: c.Expression) -> c.Expression:
        result = common_type([t.required(value.type), fallback.type], "the arguments of `coalesce`")
        return build.or_else(value, fallback, result)

    return reduce(first_of, reversed(values))


@_function("join")
def _join(values: c.Expression, separator: c.Expression) -> c.Expression:
    separator = expect(separator, t.STR, "the separator of `join`")
    items, type_ = _present(values)
    field = values.base if isinstance(values, c.Slice) else values
    if isinstance(field, c.Attribute) and collections.item_type(field) in t.FIELD_INTEGERS:
        # A slice of a repeated field is a plain list.
        listed = c.Slice(values.type, field, (None, None, None)) if field is values else values
        joined = build.runtime("text.with_commas", t.STR, listed)
        comma = build.text(",")
        if separator == comma:
            return joined
        return build.method(joined, "replace", t.STR, comma, separator)
    if not isinstance(type_, t.StrType):
        if is_number(type_):
            as_str = c.Global(t.NEVER, "builtins", "str")
            return build.method(
                separator, "join", t.STR, build.builtin("map", t.NEVER, as_str, items)
            )
        item = c.Variable("item", type_)
        shown = text.as_text(build.ref(item))
        items = c.Comprehension(t.ListType(t.STR), shown, (c.For(item, items),))
    return build.method(separator, "join", t.STR, items)
