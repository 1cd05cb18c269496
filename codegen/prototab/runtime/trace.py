"""Builds and encodes the events of a Chrome trace. Times are in microseconds."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import orjson

from .gviz import dumps
from .source import chunks

Event = dict[str, Any] | None
"""None for one that lacks its place or its time, and is left out."""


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
    if pid is None or tid is None or start is None:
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
    if duration is None:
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
    if pid is None or start is None or not args:
        return None
    return {"ph": "C", "pid": pid, "name": name or "", "ts": start, "args": args}


def without_nulls(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def encode_trace(
    events: Iterable[Event],
    display_unit: str,
    metadata: Mapping[str, object] | None = None,
    trailing_placeholder: bool = False,
) -> Iterator[bytes]:
    yield b'{"displayTimeUnit":' + dumps(display_unit)
    if metadata:
        yield b',"metadata":' + dumps(without_nulls(metadata))
    yield b',"traceEvents":['
    comma = b""
    # Few enough dicts live at once that Python reuses them, and the collector does not run.
    for chunk in chunks(filter(None, events), 32):
        # Sorted, since protobuf's maps have another order in each process.
        yield comma
        yield dumps(chunk, orjson.OPT_SORT_KEYS)[1:-1]
        comma = b","
    yield comma + b"{}]}" if trailing_placeholder else b"]}"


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
