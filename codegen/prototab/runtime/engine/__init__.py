"""Uses the native engine, where it is installed, for the tables that have a plan.

The engine declines whatever is rare or wrong, and the generated loops then take over.
"""

import importlib
import os
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

_VERSION = 7
"""Of the plans, and of the engine's functions."""


class Plan(NamedTuple):
    text: str
    piecewise: str | None = None
    """If it can run on parts of a stream: the field that it loops over, or "" for the records."""


class Plans(NamedTuple):
    tables: Mapping[str, Plan]
    """For the rows."""
    set_ups: Sequence[tuple[str, Plan | bool]]
    """For each entry, its name and a plan; True if it needs none, False if only Python can tell."""
    placeholders: Collection[str] = ()
    reasons: Mapping[str, str] = {}
    """What keeps the other tables in Python, as the words that follow "it"."""

    def of(self, name: str) -> Plan | str:
        """A table that the data has named is one of those that repeat."""
        return self.tables.get(name) or self.reasons.get(name, "repeats with `each`")


def engine() -> Any:
    """The compiled module; None if it is missing, turned off or of another version."""
    return None if is_turned_off() else _installed()


def is_turned_off() -> bool:
    return os.environ.get("PROTOTAB_NATIVE") == "0"


@cache
def _installed() -> Any:
    try:
        module = importlib.import_module("prototab_native")
    except ImportError:
        return None
    return module if getattr(module, "VERSION", None) == _VERSION else None
