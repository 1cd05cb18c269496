"""Gives a command the warnings about cells, which Python's callers get from `warnings`."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from ..runtime.errors import ValueWarning

# `warnings` is one for the process, and a cluster's worker converts a file on each of its threads.
_LOCK, _CATCHING = threading.Lock(), ExitStack()
_listeners: list[tuple[int, Callable[[str], None]]] = []


@contextmanager
def relaying(warn: Callable[[str], None]) -> Iterator[None]:
    """Passes on each text once."""
    with _LOCK:
        if not _listeners:
            _catch()
        _listeners.append(listener := (threading.get_ident(), cache(warn)))
    try:
        yield
    finally:
        with _LOCK:
            _listeners.remove(listener)
            if not _listeners:
                _CATCHING.close()


def _catch() -> None:
    usual = warnings.showwarning

    def show(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
        listeners = _listeners[:] if category is ValueWarning else []
        if listeners:
            dict(listeners).get(threading.get_ident(), listeners[-1][1])(str(message))
        else:
            usual(message, category, *place, **more)

    _CATCHING.enter_context(warnings.catch_warnings())
    warnings.simplefilter("always", ValueWarning)
    warnings.showwarning = show
