"""Statistics and running results, with null where there is no answer."""

import math
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any, TypeVar

from .arithmetic import bounded, exact_sum

_T = TypeVar("_T")
_Number = TypeVar("_Number", int, float)


def quantile(numbers: Iterable[float], fraction: float) -> float | None:
    """Interpolates between the two nearest numbers. One NaN makes it NaN."""
    terms = sorted(numbers)
    if not terms or not 0 <= fraction <= 1:
        return None
    if any(map(math.isnan, terms)):
        return math.nan
    position, part = divmod((len(terms) - 1) * fraction, 1)
    low = terms[int(position)]
    if not part or low == (high := terms[int(position) + 1]):
        return float(low)
    if math.isinf(float(high) - float(low)):
        return low * (1 - part) + high * part
    # Measuring from the nearer end keeps the result between the two.
    return low + (high - low) * part if part < 0.5 else high - (high - low) * (1 - part)


def median(numbers: Iterable[float]) -> float | None:
    return quantile(numbers, 0.5)


def stdev(numbers: Iterable[float]) -> float | None:
    """The sample's."""
    terms = list(numbers)
    if len(terms) < 2:
        return None
    if not all(map(math.isfinite, terms)):
        return math.nan
    # Large integers that lie close together would lose their differences as floats.
    offsets = [(term - terms[0]) / 2 for term in terms]
    middle = exact_sum(offset / len(terms) for offset in offsets)
    return 2 * math.hypot(*[offset - middle for offset in offsets]) / math.sqrt(len(terms) - 1)


def int_product(numbers: Iterable[int]) -> int | None:
    """Null if no float could hold it. It stops there, as longer integers multiply ever slower."""
    factors, product = list(numbers), 1
    if 0 in factors:
        return 0
    for factor in factors:
        if bounded(product := product * factor) is None:
            return None
    return product


def float_product(numbers: Iterable[float]) -> float:
    return math.prod(numbers, start=1.0)


def running_sum(numbers: Iterable[_Number | None], zero: _Number) -> list[_Number]:
    return list(accumulate((number or zero for number in numbers), initial=zero))[1:]


def running(pick: Callable[[Any, Any], Any], values: Iterable[_T]) -> list[_T]:
    """Null until the first value that is not."""

    def better(best: Any, value: Any) -> Any:
        return value if best is None else best if value is None else pick(best, value)

    return list(accumulate(values, better))
