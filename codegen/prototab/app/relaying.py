"""Gives a command the warnings about cells, which Python's callers get from `warnings`."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from ..runtime.errors import ValueWarning


@contextmanager
def relaying(warn: Callable[[str], None]) -> Iterator[None]:
    """Passes on each text once."""
    once, usual = cache(warn), warnings.showwarning

    def show(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
        if category is ValueWarning:
            once(str(message))
        else:
            usual(message, category, *place, **more)

    with warnings.catch_warnings():
        warnings.simplefilter("always", ValueWarning)
        warnings.showwarning = show
        yield
