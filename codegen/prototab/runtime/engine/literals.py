"""Values as a plan spells them."""

import re
from collections.abc import Mapping
from datetime import date, datetime, time, timezone

_ESCAPED = re.compile(rb"""[^ -~]|["'%\\]""")
"""With these escaped, a plan can stand as it is between three single quotes in Python."""
_PARAM = re.compile(r'\(param\s+"(\w+)"\)')


def quoted(data: bytes) -> str:
    return '"' + _ESCAPED.sub(lambda byte: b"%%%02x" % ord(byte[0]), data).decode() + '"'


def spelt(value: object) -> str:
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case str():
            return quoted(value.encode())
        case list():
            return f"({' '.join(['list', *map(spelt, value)])})"
        case datetime():
            from ..values.times import epoch_seconds

            nanos = value.microsecond * 1000 + getattr(value, "nanosecond", 0)
            return f"(timestamp {epoch_seconds(value)} {nanos})"
        case date():
            return f"(date {spelt(datetime.combine(value, time(), timezone.utc))})"
    return repr(value)


def with_params(plan: str, values: Mapping[str, object]) -> str:
    """The engine knows no parameters: each `(param "name")` becomes its value."""
    return _PARAM.sub(lambda found: spelt(values[found[1]]), plan) if values else plan
