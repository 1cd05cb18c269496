"""Finds a field by the name that JSON or text format gives it."""

from functools import lru_cache
from typing import Any

from ..descriptors import known_fields


def folded(name: str) -> str:
    return name.replace("_", "").lower()


def field_named(message: Any, name: str) -> Any:
    """None if it has none. Letter case and underscores matter only where they tell two apart."""
    exact, loose = _fields(message)
    if (field := exact.get(name)) or not name.startswith("["):
        return field or loose.get(folded(name))
    try:
        field = message.file.pool.FindExtensionByName(name[1:-1])
    except (KeyError, TypeError, ValueError):
        return None
    return field if field.containing_type == message else None


def folded_names(message: Any) -> frozenset[str]:
    return frozenset(_fields(message)[1])


@lru_cache(maxsize=4096)
def _fields(message: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    exact: dict[str, Any] = {}
    loose: dict[str, Any] = {}
    for field in known_fields(message):
        for name in (
            [f"[{field.full_name}]"] if field.is_extension else [field.json_name, field.name]
        ):
            exact.setdefault(name, field)
            loose[folded(name)] = field if loose.get(folded(name), field) == field else None
    return exact, loose
