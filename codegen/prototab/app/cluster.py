"""A Dask cluster in place of the processes of `workers`."""

import hashlib
import logging
import pickle
import sys
import time
import uuid
import warnings
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from ..runtime.extras import require
from ..runtime.spool import pickled
from .console import CommandError, report
from .workers import Ended, Event, Work

_PACKAGE = __name__.partition("._runtime.")[0] if "._runtime." in __name__ else "prototab"
_QUEUED = 256
"""Works that the scheduler gets beyond those that run, so that a cluster which can grow does."""
_SECONDS_BETWEEN_EVENTS, _SECONDS_OF_PATIENCE = 2, 5


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    dask = require("distributed", "dask")
    try:
        with warnings.catch_warnings():
            # Dask also compares the versions of libraries that are not used here, such as pandas.
            warnings.filterwarnings("ignore", r"(?s)Mismatched versions(?!.*\| distributed )")
            client = dask.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CommandError(f"--scheduler: cannot connect to {address}: {error}") from None
    try:
        yield Cluster(dask, client)
    finally:
        # If it has lost its scheduler, it would log the traceback of trying to reach it.
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True
        client.close()
        log.disabled = was_disabled


class Cluster:
    def __init__(self, dask: Any, client: Any) -> None:
        self._dask, self._client = dask, client

    def run_all(self, works: Sequence[Work], count: int | None) -> Generator[Event, None, None]:
        """Dask gives the work of a lost worker to another, until several have died of it.

        It then blames all that they had at hand, so each of those gets another chance alone.
        """
        killed: list[int] = []
        count = count or _QUEUED + sum(self._client.nthreads().values())
        yield from self._events(works, range(len(works)), count, killed)
        if len(killed) > 1:
            suspects, killed = killed, []
            yield from self._events(works, suspects, 1, killed)
        for position in killed:
            yield position, Ended("each worker that read it was killed, as for lack of memory")

    def _events(
        self, works: Sequence[Work], positions: Sequence[int], count: int, killed: list[int]
    ) -> Generator[Event, None, None]:
        client, topic = self._client, f"{_PACKAGE}-{uuid.uuid4().hex}"
        waiting, busy = deque(positions), set[Any]()
        arrived: SimpleQueue[Event] = SimpleQueue()
        client.subscribe_topic(topic, lambda event: arrived.put(event[1]))
        while waiting or busy:
            while waiting and len(busy) < count:
                position = waiting.popleft()
                # As bytes, so that the scheduler need not import what is in them.
                call = pickle.dumps(_Call(_release(), pickled(works[position]), topic, position))
                busy.add(future := client.submit(pickle.loads, call, key=f"{topic}-{position}"))
                future.add_done_callback(partial(_put, arrived, position))
            position, value = self._next_of(arrived)
            if isinstance(value, int):
                yield position, value
                continue
            busy.remove(value)
            try:
                sent = pickle.loads(value.result())
            except self._dask.KilledWorker:
                killed.append(position)
                continue
            except ImportError as error:
                raise CommandError(f"on a worker of the cluster: {error}") from None
            except Exception as error:
                raise CommandError(f"the cluster failed: {str(error) or repr(error)}") from None
            finally:
                value.release()
            yield from ((position, each) for each in sent)

    def _next_of(self, arrived: "SimpleQueue[Event]") -> Event:
        while True:
            with suppress(Empty):
                return arrived.get(timeout=_SECONDS_OF_PATIENCE)
            if self._client.status == "running" and not self._client.nthreads():
                report("note", "the cluster has no workers; waiting for some")
                return arrived.get()


class _Call:
    """Unpickling it does the work."""

    def __init__(self, *arguments: object) -> None:
        self._arguments = arguments

    def __reduce__(self) -> tuple[object, ...]:
        return _serve, self._arguments


def _put(arrived: "SimpleQueue[Event]", position: int, future: Any) -> None:
    arrived.put((position, future))


def _serve(release: str, work: bytes, topic: str, position: int) -> bytes:
    """Passes on a number now and then, and gives all else that the work has sent."""
    if release != _release():
        raise RuntimeError(f"a worker has {_release()}, and this command has {release}")
    require("pyarrow", "arrow")
    worker, kept, due = require("distributed", "dask").get_worker(), [], 0.0

    def send(value: object) -> None:
        nonlocal due
        if not isinstance(value, int):
            kept.append(value)
        elif (now := time.monotonic()) >= due:
            due = now + _SECONDS_BETWEEN_EVENTS
            worker.log_event(topic, (position, value))

    pickle.loads(work)(send)
    return pickled(kept)


@cache
def _release() -> str:
    """A tool travels as bytecode, and calls this very support code."""
    root, digest = Path(__file__).parent.parent, hashlib.sha256()
    # In a generated package, the tools are the worker's own.
    folders = [root / "app", root / "runtime"] if _PACKAGE == "prototab" else [root.parent]
    for path in sorted(path for folder in folders for path in folder.rglob("*.py")):
        digest.update(path.read_text("utf-8").encode())
    python = "Python {}.{}".format(*sys.version_info)
    return f"{python} with build {digest.hexdigest()[:8]} of {_PACKAGE}"
