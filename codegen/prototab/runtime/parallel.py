"""Spreads work that does not hold the GIL over the cores, and keeps its order."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import partial
from typing import Generic, TypeVar

_T = TypeVar("_T")
_MOST_THREADS = 16
"""One thread reads the input, and cannot keep more busy."""
_SECONDS_OF_ONE, _SECONDS_OF_ALL = 0.001, 0.1
"""Threads cost more than they save unless each work takes so long, and all so far have."""

CORES: ContextVar[int | None] = ContextVar("cores", default=None)
"""How many one conversion may use, where several share the machine."""


def usable_cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def cores() -> int:
    if (asked := os.environ.get("PROTOTAB_THREADS", "")).isdecimal():
        return max(1, int(asked))
    return min(CORES.get() or usable_cores(), _MOST_THREADS)


def in_order(works: Iterable[tuple[Callable[[], _T], bool]], is_long: bool = False) -> Iterator[_T]:
    """The result of each work. If its flag allows and that pays, it runs ahead, in a thread.
    With `is_long`, there is known to be much of it.

    A failure, also one to come up with the next work, is raised after the results before it.
    """
    running: deque[_Task[_T]] = deque()
    most, pending, seconds, total = cores(), iter(works), 0.0, 0.0

    def timed(work: Callable[[], _T]) -> _T:
        nonlocal seconds, total
        start = time.thread_time()
        result = work()
        seconds = time.thread_time() - start
        total += seconds
        return result

    while True:
        try:
            work, may_be_ahead = next(pending)
        except Exception as error:
            while running:
                yield running.popleft().result()
            if isinstance(error, StopIteration):
                return
            raise
        pays = seconds >= _SECONDS_OF_ONE and (is_long or total >= _SECONDS_OF_ALL)
        if is_ahead := may_be_ahead and most > 1 and pays:
            running.append(_Task(partial(timed, work)))
        while running and (not is_ahead or len(running) > most or not running[0].is_alive()):
            yield running.popleft().result()
        if not is_ahead:
            yield timed(work)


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
