"""Spans of time that keep their nanoseconds, as the `nested` shape holds a Duration."""

from datetime import timedelta
from typing import Any, SupportsIndex

from ..errors import ValueWarning, warn_caller

_BILLION = 10**9
_LONGEST = 315_576_000_001 * _BILLION
"""protobuf's limit: 10,000 years."""


class FineDuration(timedelta):
    """One that lies between two microseconds. What `timedelta`'s arithmetic makes of it is cut."""

    nanoseconds = 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, timedelta) and nanoseconds_of(self) == nanoseconds_of(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: timedelta) -> bool:
        return nanoseconds_of(self) < nanoseconds_of(other)

    def __le__(self, other: timedelta) -> bool:
        return nanoseconds_of(self) <= nanoseconds_of(other)

    def __gt__(self, other: timedelta) -> bool:
        return nanoseconds_of(self) > nanoseconds_of(other)

    def __ge__(self, other: timedelta) -> bool:
        return nanoseconds_of(self) >= nanoseconds_of(other)

    def __hash__(self) -> int:
        return super().__hash__()

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return of_nanoseconds, (nanoseconds_of(self),)

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, nanoseconds={self.nanoseconds})"


def nanoseconds_of(span: timedelta) -> int:
    """The spans of pandas have `nanoseconds` too."""
    microseconds = (span.days * 86_400 + span.seconds) * 1_000_000 + span.microseconds
    return microseconds * 1000 + getattr(span, "nanoseconds", 0)


def of_nanoseconds(count: int) -> timedelta:
    microseconds, nanoseconds = divmod(count, 1000)
    if not nanoseconds:
        return timedelta(0, 0, microseconds)
    fine = FineDuration(0, 0, microseconds)
    fine.nanoseconds = nanoseconds
    return fine


def exact_duration(message: Any) -> timedelta | None:
    """Null, with a warning, outside protobuf's range."""
    if abs(count := message.seconds * _BILLION + message.nanos) < _LONGEST:
        return of_nanoseconds(count)
    warn_caller("a duration is longer than 10,000 years, and is null", ValueWarning)
    return None


def duration_text(span: timedelta) -> str:
    return nanoseconds_text(nanoseconds_of(span))


def nanoseconds_text(count: int) -> str:
    """As in ProtoJSON, such as `1.500s`."""
    seconds, nanos = divmod(abs(count), _BILLION)
    return f"{'-' if count < 0 else ''}{seconds}{fraction_text(nanos)}s"


def fraction_text(nanos: int) -> str:
    """With 0, 3, 6 or 9 digits."""
    return f".{nanos:09}".removesuffix("000").removesuffix("000") if nanos else ""
