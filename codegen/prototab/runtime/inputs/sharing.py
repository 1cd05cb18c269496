"""Lets the work on several tables share each pass over a stream.

Each work has a thread, only so that it can wait for a batch in the middle of its own loops. One
runs at a time, in a fixed order, and the caller's thread does the reading.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, TypeVar

_T = TypeVar("_T")
_MOST_AT_ONCE = 64
"""Each may have a file open, and some megabytes of rows."""
_SECONDS_TO_STOP = 2


class _Stopped(BaseException):
    """Another work has failed."""


def side_by_side(works: Sequence[Callable[[], _T]]) -> list[_T]:
    """Their results. The first failure stops them all."""
    if len(works) < 2 or isinstance(threading.current_thread(), _Member):
        return [work() for work in works]
    results = []
    for first in range(0, len(works), _MOST_AT_ONCE):
        members = list(map(_Member, works[first : first + _MOST_AT_ONCE]))
        try:
            _run(members)
        finally:
            for member in members:
                member.stop()
        results += [member.result for member in members]
    return results


def shared_pass(stream: object, start: Callable[[], Iterator[_T]]) -> Iterator[_T]:
    """What `start` gives, or the same from a pass over that stream which others take part in."""
    member = threading.current_thread()
    if not isinstance(member, _Member) or member.wanted or member.is_alone:
        yield from start()
        return
    member.wanted, member.has_joined = (stream, start), False
    try:
        while (item := member.wait()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        member.wanted, member.has_joined = None, False


@contextmanager
def alone() -> Iterator[None]:
    """Its passes are not shared. One that holds a lock must not wait for the others."""
    member = threading.current_thread()
    if not isinstance(member, _Member) or member.is_alone:
        yield
        return
    member.is_alone = True
    try:
        yield
    finally:
        member.is_alone = False


def stop_if_asked() -> None:
    """For a work to call now and then, while it reads no stream."""
    if isinstance(member := threading.current_thread(), _Member) and member.is_stopped:
        raise _Stopped


def _run(members: Sequence["_Member"]) -> None:
    for member in members:
        member.start()
        member.resume(None)
    while wishes := [member.wanted for member in members if member.wanted and not member.is_done]:
        stream, start = wishes[0]
        for member in members:
            member.has_joined = bool(member.wanted and member.wanted[0] is stream)
        items = _with_failure(start)
        while joined := [member for member in members if member.has_joined and not member.is_done]:
            item = next(items, None)
            for member in joined:
                member.resume(item)


def _with_failure(start: Callable[[], Iterator[Any]]) -> Iterator[Any]:
    """A work may have rows to write that came before it, and has its own way to report it."""
    try:
        yield from start()
    except Exception as error:
        yield error


class _Member(threading.Thread):
    def __init__(self, work: Callable[[], Any]) -> None:
        super().__init__(daemon=True)
        self.wanted: tuple[object, Callable[[], Iterator[Any]]] | None = None
        self.has_joined = self.is_alone = self.is_done = self.is_stopped = False
        self.result: Any = None
        self._work, self._variables = work, copy_context()
        self._item: Any = None
        self._error: BaseException | None = None
        self._its_turn, self._callers_turn = threading.Semaphore(0), threading.Semaphore(0)

    def run(self) -> None:
        try:
            self._its_turn.acquire()
            stop_if_asked()
            self.result = self._variables.run(self._work)
        except BaseException as error:
            self._error = error
        self.is_done = True
        self._callers_turn.release()

    def wait(self) -> Any:
        self._callers_turn.release()
        self._its_turn.acquire()
        stop_if_asked()
        return self._item

    def resume(self, item: Any) -> None:
        self._item = item
        self._its_turn.release()
        self._callers_turn.acquire()
        if self._error:
            raise self._error

    def stop(self) -> None:
        self.is_stopped = True
        self._its_turn.release()
        if self.is_alive():
            self.join(_SECONDS_TO_STOP)
