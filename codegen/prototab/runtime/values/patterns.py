"""Regular expressions. Their patterns were checked when the spec was compiled."""

import re
from collections.abc import Callable
from functools import cache

_compiled: Callable[[str], "re.Pattern[str]"] = cache(re.compile)


def matches(text: str, pattern: str) -> bool:
    return _compiled(pattern).search(text) is not None


def extract(text: str, pattern: str) -> str | None:
    """The first group of the first match; all of the match if the pattern has no group."""
    compiled = _compiled(pattern)
    found = compiled.search(text)
    return None if found is None else found[1 if compiled.groups else 0]


def sub(text: str, pattern: str, template: str) -> str:
    return _compiled(pattern).sub(template, text)


def sub_text(text: str, pattern: str, replacement: str) -> str:
    """A backslash in the replacement is only a backslash."""
    return _compiled(pattern).sub(replacement.replace("\\", r"\\"), text)
