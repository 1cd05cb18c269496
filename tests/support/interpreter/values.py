"""The values of the language, and how fields become them."""

import base64
import dataclasses
import functools
import struct
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy
from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

from support.messages import is_repeated

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
PLAIN_MESSAGES = ("Timestamp", "Duration", "DoubleValue")


class Single(float):
    """A float of 32 bits."""

    @classmethod
    def nearest(cls, number):
        return cls(struct.unpack("f", struct.pack("f", number))[0])

    def shown(self):
        return float(str(numpy.float32(self)))


class Name(str):
    """The name of an enum's value."""

    @classmethod
    def of(cls, enum, number):
        name = cls(next((v.name for v in enum.values if v.number == number), number))
        name.number = number
        return name


def nanoseconds_in(count, each):
    """A float of over 2**23 seconds counts only to the microsecond."""
    exact = Fraction(count) * each
    is_coarse = isinstance(count, float) and each > 1 and abs(exact) >= 2**23 * 10**9
    return round(exact, -3).numerator if is_coarse else round(exact)


@dataclasses.dataclass(frozen=True, order=True)
class Time:
    nanoseconds: int
    zone: str = dataclasses.field(default="UTC", compare=False)

    def __post_init__(self):
        self.local()  # It raises if the time is out of range.

    def utc(self):
        return EPOCH + timedelta(microseconds=self.nanoseconds // 1000)

    def text(self, moment, separator):
        text = moment.replace(tzinfo=None).isoformat(separator, "microseconds")
        return f"{text}{self.nanoseconds % 1000:03}".removesuffix("000").removesuffix(".000000")

    def local(self):
        return self.utc().astimezone(ZoneInfo(self.zone))

    def __add__(self, seconds):
        return Time(self.nanoseconds + nanoseconds_in(seconds, 10**9), self.zone)

    def __sub__(self, other):
        if isinstance(other, Time):
            return (self.nanoseconds - other.nanoseconds) / 10**9
        return self + -other

    def astimezone(self, zone):
        return Time(self.nanoseconds, zone)

    def date(self):
        return self.local().date()

    def weekday(self):
        return self.local().weekday()

    def part(self, name):
        return self.nanoseconds // 10**9 if name == "seconds" else getattr(self.local(), name)


def text_of(value):
    match value:
        case Single():
            return str(value.shown())
        case bytes():
            return base64.b64encode(value).decode()
        case Time():
            return value.text(value.local(), " ")
    return "" + str(value)


def with_leaves(change, value):
    match value:
        case list() | tuple():
            return type(value)(with_leaves(change, item) for item in value)
        case dict():
            return {key: with_leaves(change, value[key]) for key in sorted(value)}
    return None if value is None else change(value)


def field_named(message, name):
    return message.DESCRIPTOR.fields_by_name[name.rstrip("_")]


def _unknown_number(message, field):
    """What a closed enum lacks is kept among the unknown fields."""
    found = [item.data for item in UnknownFieldSet(message) if item.field_number == field.number]
    return found[-1] if found else None


def _is_listed(message, field):
    return any(listed.full_name == field.full_name for listed, _ in message.ListFields())


def has(message, field):
    return _is_listed(message, field) or _unknown_number(message, field) is not None


@functools.cache
def unset_message(class_):
    """An empty one, which a cell knows by its identity and shows as null."""
    return class_()


def read(message, field, unset):
    value = message.Extensions[field] if field.is_extension else getattr(message, field.name)
    if isinstance(value, Mapping):
        inner = field.message_type.fields_by_name["value"]
        return {key: _item(inner, value[key]) for key in sorted(value)}
    if is_repeated(field):
        return [_item(field, item) for item in value]
    if not has(message, field):
        if field.message_type:
            return None if field.message_type.name in PLAIN_MESSAGES else unset_message(type(value))
        shows_default = field.has_default_value and not field.containing_oneof
        if unset == "null" and field.has_presence and not shows_default:
            return None
    elif not _is_listed(message, field):
        value = _unknown_number(message, field)
    return _item(field, value)


def _item(field, value):
    if field.enum_type:
        return Name.of(field.enum_type, value)
    if field.type == field.TYPE_FLOAT:
        return Single(value)
    match isinstance(value, Message) and value.DESCRIPTOR.name:
        case "DoubleValue":
            return value.value
        case "Duration":
            return (value.seconds * 10**9 + value.nanos) / 10**9
        case "Timestamp":
            try:
                return Time(value.seconds * 10**9 + value.nanos)
            except OverflowError:
                return None
    return value
