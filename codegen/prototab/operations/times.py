"""Times and dates."""

from prototab.model import types as t
from prototab.model.expressions import Expression, Operation, Ruling
from prototab.operations.declaring import function, operation, wrong
from prototab.operations.type_rules import is_number


@function("timestamp")
@operation()
def timestamp(seconds: Expression) -> Ruling:
    """Null if it is out of range."""
    if not is_number(seconds.type):
        raise wrong("timestamp", "a number of seconds", seconds.type)
    return t.optional(t.DATETIME)


@operation("-")
def difference(later: Expression, earlier: Expression) -> Ruling:
    """In seconds."""
    return t.FLOAT


@operation("+")
def shift(time: Expression, seconds: Expression) -> Ruling:
    return t.optional(t.DATETIME)


@operation("float")
def since_1970(time: Expression) -> Ruling:
    """In seconds, with their fraction."""
    return t.FLOAT


def _part(name: str, result: t.Type) -> Operation:
    return operation(name)(lambda time: result)


PARTS = {
    name: _part(name, result)
    for name, result in {
        "year": t.IntType(1, 9999),
        "month": t.IntType(1, 12),
        "day": t.IntType(1, 31),
        "hour": t.IntType(0, 23),
        "minute": t.IntType(0, 59),
        "second": t.IntType(0, 59),
        "microsecond": t.IntType(0, 999_999),
        "seconds": t.INT64,
    }.items()
}
