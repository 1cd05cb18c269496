"""The built-in functions. Where one raises, the language gives null."""

import itertools
import math
import re
import statistics
import sys
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction

import numpy
import orjson
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from support.interpreter.values import (
    EPOCH,
    Name,
    Single,
    Time,
    nanoseconds_in,
    text_of,
    with_leaves,
)


def answer(function, *arguments, **keywords):
    """Null passes through, and stands for what has no answer."""
    if any(argument is None for argument in [*arguments, *keywords.values()]):
        return None
    try:
        result = function(*arguments, **keywords)
    except (ArithmeticError, LookupError, ValueError):
        return None
    return None if isinstance(result, int) and abs(result) > sys.float_info.max else result


def is_true(value):
    return isinstance(value, Message) or bool(value)


def is_missing(value):
    return value is None or value != value


def present(values):
    return [value for value in values if value is not None]


def _rank(value, missing):
    if is_missing(value):
        return (missing,)
    return (0, [_rank(item, missing) for item in value] if isinstance(value, tuple) else value)


def in_order(values, key=lambda value: value, reverse=False):
    return sorted(values, key=lambda v: _rank(key(v), -1 if reverse else 1), reverse=reverse)


def _sum(values):
    values = present(values)
    if all(isinstance(value, int) for value in values):
        return sum(values)
    if not all(map(math.isfinite, values)):
        return sum(value for value in values if not math.isfinite(value))
    try:
        return math.fsum(values)
    except OverflowError:
        return math.fsum(value / 2**64 for value in values) * 2**64


def _product(values):
    return math.prod(present(values))


def _is_one_key(one, other):
    return one == other or (one != one and other != other)


def groups(pairs):
    found = []
    for key, item in pairs:
        alike = (items for other, items in found if _is_one_key(other, key))
        if (items := next(alike, None)) is None:
            found.append((key, items := []))
        items.append(item)
    return in_order(found, key=lambda group: group[0])


def _extreme(pick, *values, key=None):
    listed = values[0] if len(values) == 1 else values
    if key is None:
        return pick(present(listed or ()), default=None)
    keyed = [value for value in listed or () if not is_missing(key(value))]
    return next(iter(in_order(keyed, key, reverse=pick is max)), None)


def _accumulate(values, pick=None):
    prefixes = [present(values[: count + 1]) for count in range(len(values))]
    if pick:
        return [pick(prefix) for prefix in prefixes]
    return [answer(lambda terms: [0, *itertools.accumulate(terms)][-1], p) for p in prefixes]


def _quantile(values, q):
    values = present(values)
    if not values or not 0 <= q <= 1:
        return None
    if any(map(is_missing, values)):
        return math.nan
    position = (len(values) - 1) * q
    low, high = (sorted(values)[end(position)] for end in (math.floor, math.ceil))
    if low == high or math.isinf(low) or math.isinf(high):
        return float(low if low == high else low + high)
    return float(Fraction(low) + (Fraction(high) - Fraction(low)) * Fraction(position % 1))


def _stdev(values):
    values = present(values)
    if len(values) > 1 and not all(map(math.isfinite, values)):
        return math.nan
    try:
        return statistics.stdev(values)
    except OverflowError:
        return math.inf


def _int(value):
    if isinstance(value, Name):
        return value.number
    return None if isinstance(value, str) and int(value).bit_length() > 192 else int(value)


def _timestamp(number, unit="s"):
    return Time(nanoseconds_in(number, {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}[unit]))


def _datetime(text):
    moment = datetime.fromisoformat(text)
    since = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - EPOCH
    return Time(since // timedelta(microseconds=1) * 1000)


def _json(value):
    def plain(leaf):
        match leaf:
            case Message():
                return MessageToDict(leaf, preserving_proto_field_name=True)
            case float() if not math.isfinite(leaf):
                return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[repr(float(leaf))]
            case Single():
                return leaf.shown()
            case Time():
                return leaf.text(leaf.utc(), "T") + "Z"
            case bytes() | date() | str():
                return text_of(leaf)
        return orjson.Fragment(str(leaf)) if type(leaf) is int else leaf

    return orjson.dumps(with_leaves(plain, value)).decode()


def _unpack(packed, class_):
    if isinstance(packed, list):
        return [_unpack(item, class_) for item in packed if item.Is(class_.DESCRIPTOR)]
    if packed.Is(class_.DESCRIPTOR) or not packed.ListFields():
        return class_.FromString(packed.value)
    return None


def _descendants(root, class_, depth=0):
    inside = root if isinstance(root, list) else []
    for _, value in [] if isinstance(root, list) else root.ListFields():
        if isinstance(value, Mapping):
            inside += [value[key] for key in sorted(value)]
        else:
            inside += value if hasattr(value, "add") else [value]
    found = []
    for message in inside:
        if isinstance(message, class_):
            found += [(depth, message), *_descendants(message, class_, depth + 1)]
        elif isinstance(message, Message):
            found += _descendants(message, class_, depth)
    return found


def _extract(text, pattern):
    found = re.search(pattern, text)
    return found and (*found.groups(), found.group())[0]


def _numbers(data, name):
    items = numpy.frombuffer(data, numpy.dtype(name).newbyteorder("<")).tolist()
    return [*map(Single, items)] if name == "float32" else items


def dictionary(pairs):
    entries = {key: value for key, value in pairs if key is not None}
    return {key: entries[key] for key in sorted(entries)}


SEEING_NULL = {
    "coalesce": lambda *values: next(iter(present(values)), None),
    "min": lambda *values, **key: _extreme(min, *values, **key),
    "max": lambda *values, **key: _extreme(max, *values, **key),
}
PASSING_NULL = {
    **{function.__name__: function for function in (len, abs, round, float, bool, any, all)},
    **{name: getattr(math, name) for name in ("floor", "ceil", "sqrt", "exp", "log")},
    "int": _int,
    "str": text_of,
    "json": _json,
    "join": lambda values, separator: separator.join(map(text_of, present(values))),
    "matches": lambda text, pattern: bool(re.search(pattern, text)),
    "extract": _extract,
    "sub": lambda text, pattern, new: re.sub(pattern, lambda _: new, text),
    "numbers": _numbers,
    "sum": _sum,
    "prod": _product,
    "mean": lambda values: _sum(map(float, present(values))) / len(present(values)),
    "median": lambda values: _quantile(values, 0.5),
    "quantile": _quantile,
    "stdev": _stdev,
    "accumulate": _accumulate,
    "sorted": in_order,
    "groups": groups,
    "dict": dictionary,
    "first": lambda values: list(values)[0],
    "last": lambda values: list(values)[-1],
    "reversed": lambda values: list(values)[::-1],
    "pairwise": lambda values: list(itertools.pairwise(values)),
    "enumerate": lambda *arguments: list(enumerate(*arguments)),
    "zip": lambda *lists: list(zip(*lists, strict=False)),
    "range": lambda *bounds: list(range(*bounds)),
    "timestamp": _timestamp,
    "datetime": _datetime,
    "default": lambda class_: class_(),
    "unpack": _unpack,
    "descendants": _descendants,
}
