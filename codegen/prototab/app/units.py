"""Numbers with their units, as people read them. The report's script follows the same rule."""

import math
import re

from ..runtime.tables.shape import Column

_TIMES = ("ps", "ns", "µs", "ms", "s")
_SIZES = ("B", "KiB", "MiB", "GiB", "TiB", "PiB")
_LADDERS = {
    **{unit: (_TIMES, at, 1000) for at, unit in enumerate(("ps", "ns", "us", "ms", "s"))},
    "bytes": (_SIZES, 0, 1024),
}
_UNIT_IN_LABEL = r"(?i)\s*[(\[](in )?([pnuµm]?s|bytes|B|%)[)\]]\Z"


def with_unit(value: float, unit: str) -> str:
    """Three significant digits, in the largest unit in which they come to at least 1."""
    if not math.isfinite(value):
        return str(value)
    if unit not in _LADDERS:
        return _digits(value * 100 if unit == "fraction" else value) + "%"
    names, at, step = _LADDERS[unit]
    while value and abs(value) < 1 and at:
        value, at = value * step, at - 1
    while round(abs(value), 0) >= step and at + 1 < len(names):
        value, at = value / step, at + 1
    return f"{_digits(value)} {names[at]}"


def bare_label(column: Column) -> str:
    """Without a unit at its end, if the cells show their own."""
    shows_unit = column.unit and not column.formatted
    return (re.sub(_UNIT_IN_LABEL, "", column.label) if shows_unit else "") or column.label


def _digits(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value or 0:.3g}"
