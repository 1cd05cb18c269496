"""Values and tables that are computed when they are first needed, and then kept."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, ParamSpec, TypeVar, cast

from .source import Slot, Source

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


class SharedTable(Generic[_T]):
    """A table that other tables use. Calling it gives its rows, which its own output shares."""

    def __init__(
        self, row: type[_T], table: Callable[_P, Slot], *arguments: _P.args, **keywords: _P.kwargs
    ) -> None:
        self._slot = once(table, *arguments, **keywords)
        self._computed = once(lambda: cast(Source, self._slot()).computed())

    def __call__(self) -> Sequence[_T]:
        return cast("list[_T]", self._computed().rows if isinstance(self._slot(), Source) else [])

    def slot(self) -> Slot:
        slot = self._slot()
        return slot.kept_by(self._computed) if isinstance(slot, Source) else slot
