"""How values read as text, for the expressions of specs."""

import binascii
import re
from collections.abc import Callable

_HUGE_WIDTH = re.compile(r"\d{5}")


def decoded(text: str | bytes) -> str:
    """A proto2 string arrives as bytes if it is not valid UTF-8. Those that are not are escaped."""
    return text if isinstance(text, str) else text.decode(errors="backslashreplace")


def base64(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def spelt_if_not_finite(number: float) -> float | str:
    """As in ProtoJSON."""
    if number - number == 0:
        return number
    return "NaN" if number != number else "Infinity" if number > 0 else "-Infinity"


def escape_html(text: str) -> str:
    return (
        text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace('"', "&quot;")
        .replace("'", "&#x27;")
    )


def format_or_empty(value: object, spec: str) -> str:
    """Null is empty, as is a value that does not suit a format that came from the data."""
    if value is None or _HUGE_WIDTH.search(spec):
        return ""
    try:
        text = format(value, spec)
        text.encode()  # The format `c` can give half a character.
    except (ValueError, OverflowError):
        return ""
    return text


def with_commas(numbers: list[int]) -> str:
    """orjson spells integers of up to 64 bits in half the time that `str` takes."""
    return _dumps(numbers)[1:-1].decode()


def _first_dumps(numbers: list[int]) -> bytes:
    """orjson would be a sixth of the time that a tool takes to import."""
    global _dumps
    from orjson import dumps

    _dumps = dumps
    return dumps(numbers)


_dumps: Callable[[list[int]], bytes] = _first_dumps


def parse_int(text: str) -> int | None:
    try:
        number = int(text)
    except ValueError:
        return None
    return number if number.bit_length() <= 192 else None


def parse_float(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
