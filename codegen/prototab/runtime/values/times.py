"""Times as specs see them: instants that keep their nanoseconds and may be moved to a zone."""

import math
import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Any, Protocol, SupportsIndex

from ..errors import ValueWarning, warn_caller

_UTC = timezone.utc
_EPOCH = datetime(1970, 1, 1, tzinfo=_UTC)
_BILLION = 10**9
_FINE_FLOATS = 2**23 * _BILLION
"""Below so many nanoseconds, or 97 days, a float tells each from the next."""
_ISO_8601 = (
    r"(?ai)\s*(\d{4})-?(\d\d)-?(\d\d)"
    r"(?:[T ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)? ?(?:Z|([-+])(\d\d)(?::?([0-5]\d))?)?)?\s*"
)


class _Time(Protocol):
    seconds: int
    nanos: int


class FineTime(datetime):
    """A time that lies between two microseconds. What `datetime`'s methods make of it is cut."""

    nanosecond = 0

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) is True and self.nanosecond == _nanos(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: datetime) -> bool:  # type: ignore[override]
        return _nanoseconds_between(self, other) < 0

    def __le__(self, other: datetime) -> bool:  # type: ignore[override]
        return _nanoseconds_between(self, other) <= 0

    def __gt__(self, other: datetime) -> bool:  # type: ignore[override]
        return _nanoseconds_between(self, other) > 0

    def __ge__(self, other: datetime) -> bool:  # type: ignore[override]
        return _nanoseconds_between(self, other) >= 0

    def __hash__(self) -> int:
        return super().__hash__()

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return *super().__reduce_ex__(protocol), vars(self)

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, nanosecond={self.nanosecond})"

    def isoformat(self, sep: str = "T", timespec: str = "auto") -> str:
        if timespec != "auto" or not self.nanosecond:
            return super().isoformat(sep, timespec)
        text = super().isoformat(sep, "microseconds")
        return f"{text[:26]}{self.nanosecond:03}{text[26:]}"


FINE_EPOCH = FineTime(1970, 1, 1, tzinfo=_UTC)


class _Offset(tzinfo):
    """A zone as it is at one instant.

    Python compares and subtracts the times of one zone by their clocks, which is wrong across a
    change to or from summer time.
    """

    def __init__(self, zone: tzinfo, offset: timedelta | None, name: str | None) -> None:
        self.zone, self._offset, self._name = zone, offset, name

    def utcoffset(self, _: datetime | None) -> timedelta | None:
        return self._offset

    def tzname(self, _: datetime | None) -> str | None:
        return self._name

    def dst(self, _: datetime | None) -> timedelta:
        return timedelta()


def _nanos(moment: object) -> int:
    """The times of pandas have the attribute too."""
    return getattr(moment, "nanosecond", 0)


def _with_nanos(moment: datetime, nanos: int) -> datetime:
    if not nanos:
        return moment
    fine = FineTime.combine(moment, moment.timetz())
    fine.nanosecond = nanos
    return fine


def _nanoseconds_between(later: datetime, earlier: datetime) -> int:
    apart = datetime.__sub__(later, earlier)
    microseconds = (apart.days * 86_400 + apart.seconds) * 1_000_000 + apart.microseconds
    return microseconds * 1000 + _nanos(later) - _nanos(earlier)


def epoch_nanoseconds(moment: datetime) -> int:
    return _nanoseconds_between(moment, _EPOCH)


def from_nanoseconds(count: int, field: str = "") -> datetime | None:
    """Null, with a warning, outside protobuf's range. `field` names where it was read."""
    try:
        if not (nanos := count % 1000):
            return _EPOCH + timedelta(0, 0, count // 1000)
        fine = FINE_EPOCH + timedelta(0, 0, count // 1000)
    except OverflowError:
        what = f"a time in the field {field}" if field else "a time"
        warn_caller(f"{what} lies outside the years 1 to 9999, and is null", ValueWarning)
        return None
    fine.nanosecond = nanos
    return fine


def _in_nanoseconds(count: float, nanoseconds_each: int) -> int | None:
    """A float that is too large to hold nanoseconds is rounded to microseconds."""
    if isinstance(count, int):
        return count * nanoseconds_each
    if not math.isfinite(count):
        return None
    is_fine = abs(count) * nanoseconds_each < _FINE_FLOATS or nanoseconds_each == 1
    (fraction, whole), step = math.modf(count), 1 if is_fine else 1000
    return int(whole) * nanoseconds_each + round(fraction * (nanoseconds_each // step)) * step


def from_units(count: float, nanoseconds_each: int = _BILLION) -> datetime | None:
    nanoseconds = _in_nanoseconds(count, nanoseconds_each)
    return None if nanoseconds is None else from_nanoseconds(nanoseconds)


def from_timestamp(time: _Time, field: str = "") -> datetime | None:
    seconds, nanos = time.seconds, time.nanos
    # This is the usual case, and quicker with small numbers.
    if not nanos % 1000 and 0 <= seconds < 2**37:
        return _EPOCH + timedelta(0, seconds, nanos // 1000)
    return from_nanoseconds(seconds * _BILLION + nanos, field)


def from_duration(time: _Time) -> float:
    return (time.seconds * _BILLION + time.nanos) / _BILLION


def parse_time(text: str) -> datetime | None:
    """ISO 8601, read alike by every Python."""
    if not (found := re.fullmatch(_ISO_8601, text)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    fraction, sign, hours, minutes = found.groups("")[6:]
    microsecond, nanos = divmod(int(fraction[:9].ljust(9, "0")), 1000)
    offset = timedelta(hours=int(sign + hours or 0), minutes=int(sign + (minutes or "0")))
    try:
        written = datetime(year, month, day, hour, minute, second, microsecond, timezone(offset))
        return _with_nanos(written.astimezone(_UTC), nanos)
    except (ValueError, OverflowError):
        return None


def shifted(moment: datetime, seconds: float) -> datetime | None:
    if (nanoseconds := _in_nanoseconds(seconds, _BILLION)) is None:
        return None
    later = from_nanoseconds(epoch_nanoseconds(moment) + nanoseconds)
    zone = moment.tzinfo.zone if isinstance(moment.tzinfo, _Offset) else moment.tzinfo
    return later if later is None or zone in (_UTC, None) else _moved(later, zone)


def seconds_between(later: datetime, earlier: datetime) -> float:
    return _nanoseconds_between(later, earlier) / _BILLION


def epoch_seconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(seconds=1)


@lru_cache(maxsize=256)
def zone_named(name: str) -> tzinfo | None:
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError, ImportError):
        return _UTC if name == "UTC" else None


def in_zone(moment: datetime, name: str) -> datetime | None:
    """Null for a name that is no zone's."""
    if (zone := zone_named(name)) is None:
        if zone_named("Etc/UTC") is None:
            raise ValueError("this system has no time zones; run `pip install tzdata`")
        return None
    return _moved(moment, zone)


def _moved(moment: datetime, zone: tzinfo | None) -> datetime | None:
    try:
        return _with_nanos(_pinned(moment.astimezone(zone)), _nanos(moment))
    except OverflowError:
        return None


def from_helper(moment: datetime) -> datetime:
    """One without a zone is in UTC."""
    if moment.tzinfo is None:
        return _with_nanos(moment.replace(tzinfo=_UTC), _nanos(moment))
    if isinstance(moment.tzinfo, (timezone, _Offset)):
        return moment
    return _with_nanos(_pinned(moment), _nanos(moment))


def _pinned(local: datetime) -> datetime:
    assert local.tzinfo
    return local.replace(tzinfo=_Offset(local.tzinfo, local.utcoffset(), local.tzname()))


def in_utc(moment: datetime) -> datetime:
    """As a cell holds it: a plain datetime, unless it has nanoseconds."""
    if moment.tzinfo is _UTC and type(moment) is datetime:
        return moment
    there = moment.astimezone(_UTC)
    return _with_nanos(datetime.combine(there, there.timetz()), _nanos(moment))


def datetime_text(moment: datetime, separator: str = " ") -> str:
    """By its own clock, with a fraction of none, six or nine digits."""
    if type(moment) is datetime:
        return moment.replace(tzinfo=None).isoformat(separator)
    text = datetime.combine(moment, moment.time()).isoformat(separator, "microseconds")
    return f"{text}{nanos:03}" if (nanos := _nanos(moment)) else text.removesuffix(".000000")
