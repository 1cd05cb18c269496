"""Spreads work that does not hold the GIL over the cores, and keeps its order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Generic, TypeVar

_T = TypeVar("_T")
_MOST_THREADS = 16
"""One thread reads the input, and cannot keep more busy."""

CORES: ContextVar[int | None] = ContextVar("cores", default=None)
"""How many one conversion may use, where several share the machine."""


def usable_cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def cores() -> int:
    if (asked := os.environ.get("PROTOTAB_THREADS", "")).isdecimal():
        return max(1, int(asked))
    return min(CORES.get() or usable_cores(), _MOST_THREADS)


def in_order(works: Iterable[tuple[Callable[[], _T], bool]]) -> Iterator[_T]:
    """The result of each work. It runs ahead, in a thread, if its flag says that it is worth one.

    A failure, also one to come up with the next work, is raised after the results before it.
    """
    running: deque[_Task[_T]] = deque()
    most, pending = cores(), iter(works)
    while True:
        try:
            work, is_large = next(pending)
        except Exception as error:
            while running:
                yield running.popleft().result()
            if isinstance(error, StopIteration):
                return
            raise
        if is_ahead := is_large and most > 1:
            running.append(_Task(work))
        while running and (not is_ahead or len(running) > most or not running[0].is_alive()):
            yield running.popleft().result()
        if not is_ahead:
            yield work()


class _Task(threading.Thread, Generic[_T]):
    def __init__(self, work: Callable[[], _T]) -> None:
        super().__init__()
        self._work: list[Callable[[], _T]] = [work]
        self._error: BaseException | None = None
        self.start()

    def run(self) -> None:
        try:
            self._result = self._work.pop()()  # What it holds is freed as soon as it is done.
        except BaseException as error:
            self._error = error

    def result(self) -> _T:
        self.join()
        if self._error:
            raise self._error
        return self._result
