"""An `Any` in text or JSON whose type the schema lacks. It cannot be encoded, so it stays text."""

import json
from functools import lru_cache
from typing import Any

from .descriptors import find_class

_MARK = b"\0as written\0"
"""No message starts with a zero."""


def payload_of(members: dict[str, Any]) -> bytes:
    return _MARK + json.dumps(members).encode()


def members_in(payload: bytes) -> dict[str, Any] | None:
    """None for any other payload."""
    try:
        members = json.loads(payload.removeprefix(_MARK)) if payload.startswith(_MARK) else None
    except (ValueError, RecursionError):
        return None
    return members if isinstance(members, dict) else None


@lru_cache(1024)
def is_unknown(pool: Any, url: str) -> bool:
    found = find_class(pool, url.rpartition("/")[2])
    return found is None or found.DESCRIPTOR.file.pool is not pool
