"""Times and dates."""

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import (
    Cost,
    Expression,
    Ruling,
)
from prototab.compiler.operations import messages
from prototab.compiler.operations.coercions import expect
from prototab.compiler.operations.declaring import function, giving, operation, wrong
from prototab.compiler.operations.type_rules import Misuse, is_number
from prototab.runtime.values import times
from prototab.schemas.diagnostics import suggest

_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


@function("timestamp")
@operation()
def timestamp(seconds: Expression, unit: Expression = e.OMITTED) -> Ruling:
    """Null if it is out of range."""
    if not is_number(seconds.type):
        hint = "for text, use `datetime`" if isinstance(seconds.type, t.StrType) else ""
        raise wrong("timestamp", "a number of seconds", seconds.type, hint)
    if unit in (e.OMITTED, e.constant("s")):
        return t.optional(t.DATETIME), [seconds]
    if not (isinstance(unit, e.Constant) and unit.value in _NANOSECONDS):
        units = ", ".join(f'"{name}"' for name in _NANOSECONDS)
        raise Misuse("`timestamp` does not know this unit", f"write one of {units}")
    return from_units(seconds, e.constant(_NANOSECONDS[str(unit.value)]))


@operation("timestamp")
def from_units(count: Expression, nanoseconds_each: Expression) -> Ruling:
    return t.optional(t.DATETIME)


@function("datetime")
@operation("datetime", cost=Cost.LINEAR)
def parse(text: Expression) -> Ruling:
    """Null for text that is not ISO 8601."""
    if not isinstance(text.type, t.StrType):
        hint = "for a number, use `timestamp`" if is_number(text.type) else ""
        raise wrong("datetime", "text", text.type, hint)
    if not isinstance(text, e.Constant):
        return t.optional(t.DATETIME)
    if times.parse_time(str(text.value)) is None:
        hint = 'write it as "2024-01-31", "2024-01-31T12:00:00" or "2024-01-31T12:00:00+01:00"'
        raise Misuse(f"`{text.value!s}` is no time in ISO 8601", hint)
    return t.DATETIME


@operation("astimezone", cost=Cost.LINEAR)
def in_zone(time: Expression, zone: Expression) -> Ruling:
    """The same instant. Null for a name that is no zone's."""
    zone = expect(zone, t.STR, "the zone of `astimezone`")
    if isinstance(zone, e.Constant) and times.zone_named(name := str(zone.value)) is None:
        from zoneinfo import available_timezones

        known = sorted(available_timezones())
        of_city = [each for each in known if each.lower().endswith(f"/{name.lower()}")]
        hint = suggest(of_city[0] if of_city else name, known) or "run `pip install tzdata`"
        raise Misuse(f"unknown time zone `{name}`", hint)
    return t.optional(t.DATETIME), [time, zone]


@operation("")
def in_utc(time: Expression) -> Ruling:
    """As a cell holds it: in UTC."""
    made_in_utc = timestamp, from_units, messages.timestamp_value
    if isinstance(time, e.Apply) and time.operation in made_in_utc:
        return time
    return t.DATETIME


date = giving(t.DATE, "date")
weekday = giving(t.IntType(0, 6), "weekday")
"""Monday is 0."""
since_1970 = giving(t.FLOAT, "float")
"""In seconds, with their fraction."""
from_helper = giving(t.DATETIME, "from_helper")
"""A helper's time may have any zone, or none, which means UTC."""


@operation("-")
def difference(later: Expression, earlier: Expression) -> Ruling:
    """In seconds."""
    return t.FLOAT


@operation("+")
def shift(time: Expression, seconds: Expression) -> Ruling:
    return t.optional(t.DATETIME)


PARTS = {
    name: giving(result, name)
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
DATE_PARTS = {name: PARTS[name] for name in ("year", "month", "day")}
