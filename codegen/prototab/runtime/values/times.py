"""Times as specs see them: instants that keep their nanoseconds and may be moved to a zone."""

import math
import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Protocol

_UTC = timezone.utc
_EPOCH = datetime(1970, 1, 1, tzinfo=_UTC)
_ISO_8601 = (
    r"(?ai)\s*(\d{4})-?(\d\d)-?(\d\d)"
    r"(?:[T ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)? ?(?:Z|([-+])(\d\d)(?::?([0-5]\d))?)?)?\s*"
)


class _Time(Protocol):
    seconds: int
    nanos: int


class _Fine(datetime):
    """A time that lies between two microseconds."""

    nanos = 0

    def _after(self, other: datetime) -> int:
        return _nanoseconds_between(self, other)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, datetime) and self._after(other) == 0

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: datetime) -> bool:  # type: ignore[override]
        return self._after(other) < 0

    def __le__(self, other: datetime) -> bool:  # type: ignore[override]
        return self._after(other) <= 0

    def __gt__(self, other: datetime) -> bool:  # type: ignore[override]
        return self._after(other) > 0

    def __ge__(self, other: datetime) -> bool:  # type: ignore[override]
        return self._after(other) >= 0

    def __hash__(self) -> int:
        return super().__hash__()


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


def _nanos(moment: datetime) -> int:
    return moment.nanos if isinstance(moment, _Fine) else 0


def _with_nanos(moment: datetime, nanos: int) -> datetime:
    if not nanos:
        return moment
    fine = _Fine.combine(moment, moment.timetz())
    fine.nanos = nanos
    return fine


def _nanoseconds_between(later: datetime, earlier: datetime) -> int:
    apart = later - earlier
    microseconds = (apart.days * 86_400 + apart.seconds) * 1_000_000 + apart.microseconds
    return microseconds * 1000 + _nanos(later) - _nanos(earlier)


def timestamp(seconds: float, microseconds: int = 0) -> datetime | None:
    try:
        return _EPOCH + timedelta(0, seconds, microseconds)
    except (ValueError, OverflowError):
        return None


def from_units(count: float, nanoseconds_each: int, fine: bool = True) -> datetime | None:
    """Unless `fine`, it is cut to whole microseconds."""
    if isinstance(count, int):
        nanoseconds = count * nanoseconds_each
    elif math.isfinite(count):
        nanoseconds = int(count // 1) * nanoseconds_each + round(count % 1 * nanoseconds_each)
    else:
        return None
    try:
        moment = _EPOCH + timedelta(0, 0, nanoseconds // 1000)
    except OverflowError:
        return None
    return _with_nanos(moment, nanoseconds % 1000) if fine else moment


def from_timestamp(time: _Time) -> datetime | None:
    """Cut to whole microseconds."""
    return timestamp(time.seconds, time.nanos // 1000)


def from_fine_timestamp(time: _Time) -> datetime | None:
    return from_units(time.seconds * 1_000_000_000 + time.nanos, 1)


def from_duration(time: _Time) -> float:
    return (time.seconds * 1_000_000_000 + time.nanos) / 1_000_000_000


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
    try:
        later = moment + timedelta(0, seconds)
        if isinstance(later.tzinfo, _Offset):
            later = _pinned(later.astimezone(later.tzinfo.zone))
    except (ValueError, OverflowError):
        return None
    return _with_nanos(later, _nanos(moment))


def seconds_between(later: datetime, earlier: datetime) -> float:
    return _nanoseconds_between(later, earlier) / 1_000_000_000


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
    try:
        return _with_nanos(_pinned(moment.astimezone(zone)), _nanos(moment))
    except OverflowError:
        return None


def from_helper(moment: datetime) -> datetime:
    """One without a zone is in UTC."""
    if moment.tzinfo is None:
        return moment.replace(tzinfo=_UTC)
    return moment if isinstance(moment.tzinfo, (timezone, _Offset)) else _pinned(moment)


def _pinned(local: datetime) -> datetime:
    assert local.tzinfo
    return local.replace(tzinfo=_Offset(local.tzinfo, local.utcoffset(), local.tzname()))


def in_utc(moment: datetime) -> datetime:
    """As a cell holds it: a plain datetime."""
    if moment.tzinfo is not _UTC:
        moment = moment.astimezone(_UTC)
    return moment if type(moment) is datetime else datetime.combine(moment, moment.timetz())
