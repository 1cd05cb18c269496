"""Values that are computed when they are first needed, and then kept."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")
_PENDING: Any = object()


def once(compute: Callable[_P, _T], *arguments: _P.args, **keywords: _P.kwargs) -> Callable[[], _T]:
    value: _T = _PENDING

    def get() -> _T:
        nonlocal value
        if value is _PENDING:
            value = compute(*arguments, **keywords)
        return value

    return get
