"""Arithmetic that gives null where Python would raise."""

import math
import sys
from collections.abc import Callable, Iterable

_LARGEST = int(sys.float_info.max)
_SCALE = 2.0**64
_MOST_POWER_BITS = 1024

int_sum: Callable[[Iterable[int]], int] = sum
"""Inside a comprehension, mypy can pick the wrong one of the built-in's signatures."""


def bounded(number: int) -> int | None:
    """Keeps every integer within what a float can hold."""
    return number if -_LARGEST <= number <= _LARGEST else None


def truncated(number: float) -> int | None:
    try:
        return int(number)
    except (ValueError, OverflowError):
        return None


def rounded(number: float) -> int | None:
    try:
        return round(number)
    except (ValueError, OverflowError):
        return None


def rounded_to(number: float, digits: int) -> float | None:
    try:
        return round(float(number), digits)
    except OverflowError:
        return None


def int_power(base: int, exponent: int) -> int | None:
    """For an exponent that is not negative."""
    if abs(base) > 1 and (abs(base).bit_length() - 1) * exponent > _MOST_POWER_BITS:
        return None
    return bounded(base**exponent)


def power(base: float, exponent: float) -> float | None:
    try:
        rough = math.pow(base, exponent)
    except (ValueError, OverflowError):
        return None
    whole = isinstance(base, int) and isinstance(exponent, int) and exponent >= 0
    return base**exponent if whole and abs(rough) <= _SCALE else rough


def exact_sum(numbers: Iterable[float]) -> float:
    """The same on every Python, which the built-in `sum` of floats is not."""
    terms = list(numbers)
    try:
        try:
            return math.fsum(terms)
        except OverflowError:
            return math.fsum(term / _SCALE for term in terms) * _SCALE
    except ValueError:
        return math.nan  # Infinities of both signs.


def mean(numbers: Iterable[float]) -> float | None:
    terms = list(numbers)
    return exact_sum(terms) / len(terms) if terms else None
