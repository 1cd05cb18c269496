"""The messages that a table shows as one value, turned back into their fields."""

import math
import re
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

from prototab.api.encoding.model import arrow, compute
from prototab.runtime.descriptors import is_wrapper
from prototab.runtime.values.times import epoch_nanoseconds, parse_time

_BILLION = 10**9
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": _BILLION}
_TIMESTAMP, _DURATION = "google.protobuf.Timestamp", "google.protobuf.Duration"
_SECONDS = {
    _TIMESTAMP: range(-62_135_596_800, 253_402_300_800),
    _DURATION: range(-315_576_000_000, 315_576_000_001),
}
OF_JSON = {f"google.protobuf.{name}" for name in ("Value", "Struct", "ListValue")}
"""Those that stand for any JSON, so that a text in them is not JSON again."""


class _Null:
    def __repr__(self) -> str:
        return "null"


NULL = _Null()
"""JSON's null, where it is a value and does not leave a field unset."""


def takes_null(field: Any) -> bool:
    named = field.message_type or field.enum_type
    return bool(named) and named.full_name in ("google.protobuf.Value", "google.protobuf.NullValue")


def is_one_value(message: Any) -> bool:
    """Whether a text in its place is that value, and not JSON."""
    return is_wrapper(message) or message.full_name in _SECONDS


def opener(message: Any) -> Callable[[Any], Any] | None:
    """What gives the fields of one such value, by name."""
    return _wrapper if is_wrapper(message) else _OPENERS.get(message.full_name)


def columns_of(message: Any, array: Any) -> dict[str, Any] | None:
    """The same for a whole Arrow array, if that is plain."""
    if is_wrapper(message):
        return {"value": array}
    is_time = message.full_name == _TIMESTAMP
    is_own = arrow.types.is_timestamp if is_time else arrow.types.is_duration
    if message.full_name not in _SECONDS or not is_own(array.type):
        return None
    counts, per_second = array.cast(arrow.int64()), _PER_SECOND[array.type.unit]
    seconds = compute.divide(counts, per_second)
    rest = compute.subtract(counts, compute.multiply(seconds, per_second))
    if is_time:  # Its nanoseconds count forward, also before 1970.
        borrowed = compute.less(rest, 0).cast(arrow.int64())
        seconds = compute.subtract(seconds, borrowed)
        rest = compute.add(rest, compute.multiply(borrowed, per_second))
    return {"seconds": seconds, "nanos": compute.multiply(rest, _BILLION // per_second)}


def is_in_range(message: Any, columns: Mapping[str, Any]) -> Any:
    """For each of the values that `columns_of` took apart; None if any value will do."""
    if (held := _SECONDS.get(message.full_name)) is None:
        return None
    seconds = columns["seconds"]
    return compute.and_(compute.greater_equal(seconds, held[0]), compute.less(seconds, held.stop))


def _wrapper(value: Any) -> Any:
    return value if isinstance(value, Mapping) else {"value": value}


def _timestamp(value: Any) -> Any:
    """A time without a zone is in UTC."""
    if isinstance(value, Mapping):
        return value
    # Inside a struct, pyarrow gives pandas a count of nanoseconds. In no other unit is it so large.
    if type(value) is int and 10**17 <= abs(value) < 2**63:
        return dict(zip(("seconds", "nanos"), divmod(value, _BILLION), strict=True))
    moment = parse_time(value) if isinstance(value, str) else value
    if not isinstance(moment, date):
        raise ValueError("is no time")
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    finer = getattr(moment, "nanosecond", 0)
    count = epoch_nanoseconds(datetime.combine(moment, moment.time(), moment.tzinfo or UTC))
    seconds, nanos = divmod(count + finer, _BILLION)
    return {"seconds": seconds, "nanos": nanos}


def _duration(value: Any) -> Any:
    """A float is seconds, as in the other shapes. An integer may be a count of any unit."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, timedelta):
        micros = (value.days * 86_400 + value.seconds) * 10**6 + value.microseconds
        count = micros * 1000 + getattr(value, "nanoseconds", 0)
    elif isinstance(value, str) and re.fullmatch(r"-?\d{1,12}(\.\d{1,9})?s?", value):
        count = int(Decimal(value.removesuffix("s")) * _BILLION)
    elif type(value) is float and math.isfinite(value):
        count = round(Decimal(repr(value)) * _BILLION)
    else:
        raise ValueError("is no duration, nor a float of seconds")
    (seconds, nanos), sign = divmod(abs(count), _BILLION), -1 if count < 0 else 1
    if seconds not in _SECONDS[_DURATION]:
        raise ValueError("is longer than 10,000 years")
    return {"seconds": sign * seconds, "nanos": sign * nanos}


def _field_mask(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    paths = re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", value)
    return {"paths": paths.split(",") if paths else []}


def _value(value: Any) -> Any:
    if value is NULL or value is None:
        return {"null_value": 0}
    kinds = (bool, "bool"), (str, "string"), (Mapping, "struct"), (list, "list")
    kind = next((name for type_, name in kinds if isinstance(value, type_)), "number")
    return {f"{kind}_value": value}


_OPENERS: dict[str, Callable[[Any], Any]] = {
    _TIMESTAMP: _timestamp,
    _DURATION: _duration,
    "google.protobuf.FieldMask": _field_mask,
    "google.protobuf.Value": _value,
    "google.protobuf.Struct": lambda value: {"fields": value},
    "google.protobuf.ListValue": lambda value: {"values": value},
}
