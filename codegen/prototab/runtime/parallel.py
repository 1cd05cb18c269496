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


def in_order(
    works: Iterable[tuple[Callable[[], _T], bool]], is_long: bool = False, per_core: int = 1
) -> Iterator[_T]:
    """The result of each work. If its flag allows and that pays, it runs ahead, in a thread.
    With `is_long`, there is known to be much of it. Short works need several ahead `per_core`, or
    a core would wait while the next is being read.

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
            _POOL.add(running[-1].run, most)
        # Tables that are written side by side share the threads, and need fewer ahead each.
        room = most * per_core if _POOL.backlog <= 2 * most else 1
        while running and (not is_ahead or len(running) > room or running[0].is_done()):
            yield running.popleft().result()
        if not is_ahead:
            yield timed(work)


class _Task(Generic[_T]):
    def __init__(self, work: Callable[[], _T]) -> None:
        self._work: list[Callable[[], _T]] = [work]
        self._error: BaseException | None = None
        self._done = threading.Event()
        self.is_done = self._done.is_set

    def run(self) -> None:
        try:
            self._result = self._work.pop()()  # What it holds is freed as soon as it is done.
        except BaseException as error:
            self._error = error
        self._done.set()

    def result(self) -> _T:
        self._done.wait()
        if self._error:
            raise self._error
        return self._result


class _Pool:
    """Threads that last only while there is work. Those of `concurrent.futures` would stay, and
    take no work once the main thread has ended.
    """

    def __init__(self) -> None:
        self.reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self._lock, self._threads = threading.Lock(), 0
        self._waiting: deque[Callable[[], None]] = deque()

    @property
    def backlog(self) -> int:
        return len(self._waiting)

    def add(self, work: Callable[[], None], most_threads: int) -> None:
        with self._lock:
            self._waiting.append(work)
            if self._threads < most_threads:
                threading.Thread(target=self._serve).start()
                self._threads += 1

    def _serve(self) -> None:
        while work := self._next():
            work()

    def _next(self) -> Callable[[], None] | None:
        with self._lock:
            self._threads -= not self._waiting
            return self._waiting.popleft() if self._waiting else None


_POOL = _Pool()
