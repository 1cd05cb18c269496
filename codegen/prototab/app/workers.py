"""Processes that each do one piece of work at a time.

They end with their parent, however it ends, and one that dies costs only the work that it had.
The pools of the standard library do neither.
"""

import os
import shutil
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

Work = Callable[[Callable[[Any], None]], None]
"""It is called with a function that sends an event to the parent, and must be picklable."""


Event = tuple[int, Any]
"""The position of a work among all, and what it sent, or else `Ended`."""


class Ended(NamedTuple):
    cause: str | None = None
    """Why the worker died, if it did."""


def run_all(works: Sequence[Work], count: int, scratch: str) -> Generator[Event, None, None]:
    """The events as they come. The workers remove the folder `scratch` if their parent dies."""
    waiting = deque(enumerate(works))
    busy: dict[Any, tuple[_Worker, int]] = {}
    idle: list[_Worker] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                worker = idle.pop() if idle else _Worker(scratch)
                position, work = waiting.popleft()
                busy[worker.connection] = worker, position
                with suppress(OSError):  # If it has died, reading from it says so.
                    worker.connection.send(work)
            for connection in wait(list(busy)):
                worker, position = busy[connection]
                try:
                    value = worker.connection.recv()
                except (EOFError, OSError):
                    value = Ended(_death(worker.stop()))
                if isinstance(value, Ended):
                    del busy[connection]
                    idle += [worker] if value.cause is None else []
                yield position, value
    finally:
        for worker in [*idle, *(worker for worker, _ in busy.values())]:
            worker.process.kill()
            worker.stop()


def _death(exit_code: int) -> str:
    if exit_code < 0:
        return "a worker was killed; if memory ran out, try --jobs 1"
    return f"a worker ended with status {exit_code}"


class _Worker:
    def __init__(self, scratch: str) -> None:
        # Forking is unsafe once a library has started threads.
        context = get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, scratch), daemon=True)
        self.process.start()
        theirs.close()

    def stop(self) -> int:
        self.connection.close()
        self.process.join()
        return self.process.exitcode or 0


def _serve(connection: Connection, scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets it too, and ends its workers.
    watcher = threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True)
    watcher.start()
    with suppress(EOFError, ConnectionError):
        while True:
            connection.recv()(connection.send)
            connection.send(Ended())
    watcher.join()


def _end_with_parent(scratch: str) -> None:
    if parent := parent_process():
        parent.join()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
