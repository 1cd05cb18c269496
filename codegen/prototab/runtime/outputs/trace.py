"""Builds and encodes the events of a Chrome trace. Times are in microseconds."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple

import orjson

from ..tables.rows import chunks
from .gviz import dumps

Event = dict[str, Any] | None
"""None for one that lacks its place or its time, and is left out."""
Loop = Callable[..., Iterator[Event]]
"""Gives the events of a section, with those of the sections inside it.

Where the engine may run on parts of a stream, it also takes the items of one part, and the number
of those before them.
"""

# Perfetto reads a negative id, or one from here on, as 0.
_ID_LIMIT = 2**32
_HIGHEST_SPARE_ID = 2**31 - 1
_LOWEST_SPARE_ID = 2**30
"""No trace has a billion places to renumber, so the ids below it need not be remembered."""
_MOST_REMEMBERED = 2**14


class Events(NamedTuple):
    """What a generated function makes of one input."""

    sections: Sequence[Loop]
    metadata: Mapping[str, object] = {}


class Trace(NamedTuple):
    """What is known of a tool's trace before any input."""

    events: Callable[..., Events]
    sections: int
    """How many stand outside all others."""
    display_unit: str
    trailing_placeholder: bool = False
    passes: int | None = None
    """How often it passes over a stream, if it keeps no record while it does."""


def process(pid: int | None, name: str | None = None, sort_index: int | None = None) -> list[Event]:
    return [] if pid is None else _metadata("process", {"pid": pid}, name, sort_index)


def thread(
    pid: int | None, tid: int | None, name: str | None = None, sort_index: int | None = None
) -> list[Event]:
    if pid is None or tid is None:
        return []
    return _metadata("thread", {"pid": pid, "tid": tid}, name, sort_index)


def event(
    pid: int | None,
    tid: int | None,
    name: str | None,
    start: float | None,
    duration: float | None = None,
    args: Mapping[str, object] | None = None,
    category: str | None = None,
) -> Event:
    # NaN and infinities would be written as null, for which Perfetto refuses the whole file.
    # Only those differ from themselves when subtracted, which is the quickest test.
    if pid is None or tid is None or start is None or start - start:
        return None
    # The keys are in order, which makes sorting them cheap.
    made: dict[str, Any] = {
        "args": args,
        "dur": duration,
        "name": name or "",
        "ph": "X",
        "pid": pid,
        "tid": tid,
        "ts": start,
    }
    if duration is None or duration - duration:
        del made["dur"]
        made["ph"], made["s"] = "i", "t"
    if not args:
        del made["args"]
    if category:
        made["cat"] = category
    return made


def counter(
    pid: int | None, name: str | None, start: float | None, args: Mapping[str, object] | None
) -> Event:
    values = {key: value for key, value in (args or {}).items() if _is_finite(value)}
    if pid is None or start is None or not _is_finite(start) or not values:
        return None
    return {"ph": "C", "pid": pid, "name": name or "", "ts": start, "args": values}


def without_nulls(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def encode(
    trace: Trace, metadata: Mapping[str, object], chunks: Iterable[bytes]
) -> Iterator[bytes]:
    """Each event in the chunks follows a comma."""
    yield b'{"displayTimeUnit":' + dumps(trace.display_unit)
    if metadata:
        yield b',"metadata":' + dumps(without_nulls(metadata))
    yield b',"traceEvents":['
    rest = filter(None, chain(chunks, [b",{}"] * trace.trailing_placeholder))
    yield next(rest, b"")[1:]
    yield from rest
    yield b"]}"


class Encoder:
    """For the events of one trace. It renumbers the places that Perfetto would merge with others."""

    def __init__(self) -> None:
        self._pids = _Ids(0)
        self._tids: dict[int, _Ids] = {}
        self._unchanged: set[tuple[int, int]] = set()

    def encoded(self, events: Iterable[Event]) -> Iterator[bytes]:
        # Few enough dicts live at once that Python reuses them, and the collector does not run.
        return map(_after_commas, map(self._kept_apart, chunks(filter(None, events), 32)))

    def placed(self, pid: int, tid: int | None, named: str) -> tuple[bytes, list[int | None]]:
        """For an event that is written elsewhere: what must come before it, and its ids."""
        event: Any = {"ph": "M", "name": named, "pid": pid, "tid": tid}
        names = list(self._placed(event))[:-1]
        return _after_commas(names) if names else b"", [event["pid"], event["tid"]]

    def _kept_apart(self, events: list[dict[str, Any]]) -> Sequence[Event]:
        with suppress(KeyError):  # Only some events have a thread.
            if self._unchanged.issuperset(map(itemgetter("pid", "tid"), events)):
                return events
        if len(self._unchanged) > _MOST_REMEMBERED:
            self._unchanged.clear()
        return [placed for event in events for placed in self._placed(event)]

    def _placed(self, event: dict[str, Any]) -> Iterator[Event]:
        """What is renumbered is named by its own id, until the spec names it."""
        pid, tid = event["pid"], event.get("tid")
        named = event["name"] if event["ph"] == "M" else None
        if not 0 <= pid < _LOWEST_SPARE_ID:
            if self._pids.add(pid) and named != "process_name":
                yield from process(self._pids.given[pid], f"Process {pid}")
            event["pid"] = self._pids.given[pid]
        if tid is not None:
            # Perfetto takes thread 0 for the thread that has its process's id.
            if not 0 < tid < _LOWEST_SPARE_ID or tid == event["pid"]:
                if pid not in self._tids:
                    self._tids[pid] = _Ids(event["pid"])
                tids = self._tids[pid]
                if tids.add(tid) and named != "thread_name":
                    yield from thread(event["pid"], tids.given[tid], f"Thread {tid}")
                event["tid"] = tids.given[tid]
            if (event["pid"], event["tid"]) == (pid, tid):
                self._unchanged.add((pid, tid))
        yield event


class _Ids:
    """Lets each process, or each thread of one, keep its id if Perfetto can tell it apart."""

    def __init__(self, meaning_of_zero: int) -> None:
        self.given: dict[int, int] = {}
        self._zero = meaning_of_zero
        self._taken: set[int] = set()
        self._spare = _HIGHEST_SPARE_ID

    def add(self, wanted: int) -> bool:
        """Whether it is new, and has had to take another id."""
        if wanted in self.given:
            return False
        given = wanted
        while not 0 <= given < _ID_LIMIT or (given or self._zero) in self._taken:
            given, self._spare = self._spare, self._spare - 1
        self._taken.add(given or self._zero)
        self.given[wanted] = given
        return given != wanted


def _after_commas(events: Sequence[Event]) -> bytes:
    # Sorted, since protobuf's maps have another order in each process.
    return b"," + memoryview(dumps(events, orjson.OPT_SORT_KEYS))[1:-1]


def _is_finite(value: object) -> bool:
    return value is not None and not (isinstance(value, float) and not -inf < value < inf)


def _metadata(
    scope: str, place: dict[str, int], name: str | None, sort_index: int | None
) -> list[Event]:
    made: list[Event] = []
    if name:
        made.append({"ph": "M", **place, "name": f"{scope}_name", "args": {"name": name}})
    if sort_index is not None:
        args = {"sort_index": sort_index}
        made.append({"ph": "M", **place, "name": f"{scope}_sort_index", "args": args})
    return made
