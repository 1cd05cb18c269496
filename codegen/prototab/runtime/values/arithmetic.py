"""Arithmetic that gives null where Python would raise."""

import math
import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

_T = TypeVar("_T")
_LARGEST = int(sys.float_info.max)
_SCALE = 2.0**64
_MOST_POWER_BITS = 1024

int_sum: Callable[[Iterable[int]], int] = sum
"""Inside a comprehension, mypy can pick the wrong one of the built-in's signatures."""


def bounded(number: int) -> int | None:
    """Keeps every integer within what a float can hold."""
    return number if -_LARGEST <= number <= _LARGEST else None


def _or_null(function: Callable[[float], _T]) -> Callable[[float], _T | None]:
    def answer(number: float) -> _T | None:
        try:
            return function(number)
        except (ValueError, OverflowError):
            return None

    return answer


truncated: Callable[[float], int | None] = _or_null(int)
rounded: Callable[[float], int | None] = _or_null(round)
floor: Callable[[float], int | None] = _or_null(math.floor)
ceil: Callable[[float], int | None] = _or_null(math.ceil)
sqrt = _or_null(math.sqrt)
exp = _or_null(math.exp)


def log(number: float, base: float = math.e) -> float | None:
    try:
        if base in (2, 10):  # These are exact at the powers of their bases.
            return math.log2(number) if base == 2 else math.log10(number)
        return math.log(number, base)
    except (ValueError, ZeroDivisionError):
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
        return math.pow(base, exponent)
    except (ValueError, OverflowError):
        return None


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
