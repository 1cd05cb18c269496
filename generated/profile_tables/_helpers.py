"""What no spec can say: reading a log, and walks that keep a stack or a heap.

An expression carries one number from row to row, with `accumulate`. Each walk here must remember
all allocations or spans that are still open; a spec could only search for them anew for each row.
"""

import contextlib
import functools
import heapq
import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from google.protobuf import text_format

from profile_tables.protos.profiler.memory_log_pb2 import MemoryLog, MemoryLogRecord
from profile_tables.protos.tensorflow.core.framework.tensor_description_pb2 import TensorDescription
from profile_tables.protos.tensorflow.core.framework.types_pb2 import DataType

_RECORD = re.compile(r"__LOG_MEMORY__ +MemoryLog(Step|Tensor|Raw)(\w*) *\{(?: goo.gle\S*)?(.*\})?")
_IDS = re.compile(r'("(?:[^"\\]|\\.)*")| (step_id|allocation_id|ptr): (-?\d+)(?= )')
_DATED = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(?:\.(\d{1,6}))?\d*: [IWEF] ")
_COUNTED = re.compile(r"[IWEF]0000 00:00:(\d{1,11})\.(\d{6}) ")
# Text format refuses a type from a newer release.
_NEWER_TYPE = re.compile(rf"(?<= tensor \{{ )dtype: (?!(?:{'|'.join(DataType.keys())})\b)DT_\w+")


def read_memory_log(data: bytes) -> MemoryLog:
    """Picks the records from among other lines. Only the last record may be cut short."""
    log, parse = MemoryLog(), functools.lru_cache(2**16)(_parse)
    text = data.decode(errors="replace").replace("\xa0", " ")
    # A progress bar's carriage returns do not end a line.
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), 1):
        if not (found := _RECORD.search(line)):
            continue
        if log.cut_off_line:
            raise ValueError(f"the record on line {log.cut_off_line} is damaged; delete that line")
        kind, body = "_".join(filter(None, found.group(1, 2))).lower(), found[3] or ""
        if kind not in MemoryLogRecord.DESCRIPTOR.fields_by_name:
            continue
        record = MemoryLogRecord(line=number, time_us=_time_us(line[: found.start()]))
        try:
            # Parsing text is slow, and each step repeats the last one's records but for their ids.
            record.MergeFrom(parse(kind, _IDS.sub(r"\1", body)))
            for _, name, digits in _IDS.findall(body):
                owner = getattr(record, kind)
                if name in ("allocation_id", "ptr") and hasattr(owner, "tensor"):
                    owner = owner.tensor.allocation_description
                if hasattr(owner, name):
                    setattr(owner, name, int(digits))
            log.records.append(record)
        except (text_format.ParseError, ValueError, RecursionError):
            log.cut_off_line = number
    if data.strip() and not (log.records or log.cut_off_line):
        raise ValueError(
            "the input has no __LOG_MEMORY__ records; TensorFlow writes them to standard error "
            "when TF_CPP_VMODULE=log_memory=2 is set"
        )
    return log


def _parse(kind: str, body: str) -> MemoryLogRecord:
    text = f"{kind} {{{_NEWER_TYPE.sub('', body)}"
    return text_format.Parse(text, MemoryLogRecord(), allow_unknown_field=True)


def _time_us(prefix: str) -> int | None:
    if found := _COUNTED.search(prefix):
        return int(found[1] + found[2])
    if found := _DATED.search(prefix):
        with contextlib.suppress(ValueError):
            seconds = int(datetime.fromisoformat(f"{found[1]}+00:00").timestamp())
            return seconds * 10**6 + int((found[2] or "").ljust(6, "0"))
    return None


class MemoryEvent(NamedTuple):
    line: int
    time_us: int | None
    kind: str
    step_id: int | None = None
    kernel: str | None = None
    allocator: str | None = None
    allocation_id: int | None = None
    size: int | None = None
    tensor: TensorDescription | None = None
    live_bytes: int | None = None
    freed_line: int | None = None


def replay_memory_log(log: MemoryLog) -> list[MemoryEvent]:
    """Matches each free with the latest live allocation of its id, and counts live bytes."""
    events: list[MemoryEvent] = []
    totals: Counter[str] = Counter()
    # An id is not unique: it may be used again, and some allocators give only 0.
    live: dict[tuple[str, int], dict[int, int]] = {}

    def free(index: int, line: int) -> MemoryEvent:
        events[index] = made = events[index]._replace(freed_line=line)
        totals[made.allocator or ""] -= made.size or 0
        return made

    for record in log.records:
        if not (kind := str(record.WhichOneof("kind") or "")):
            continue
        body, line = getattr(record, kind), record.line
        if getattr(body, "deferred", False):  # It is logged again when it takes place.
            kind += "_deferred"
        head = (line, record.time_us if record.HasField("time_us") else None, kind)
        if kind == "step":
            events.append(MemoryEvent(*head, body.step_id, body.handle))
            continue
        tensor = getattr(body, "tensor", None)
        buffer = body if tensor is None else tensor.allocation_description
        allocator, number = buffer.allocator_name, buffer.allocation_id
        kernel = getattr(body, "kernel_name", None) or getattr(body, "operation", None)
        size = getattr(body, "num_bytes", None)
        if tensor is not None:
            size = buffer.allocated_bytes or buffer.requested_bytes
        holders = live.setdefault((allocator, number), {})
        if kind.endswith("_allocation"):
            address = buffer.ptr or -len(events)
            if address in holders:  # Its last holder is gone, though the log does not say so.
                free(holders.pop(address), line)
            if allocator:  # An empty tensor has no buffer.
                holders[address] = len(events)
                totals[allocator] += size or 0
        elif kind.endswith("_deallocation") and holders:
            made = free(holders.popitem()[1], line)
            kernel, size, tensor = made.kernel, made.size, made.tensor
        step, level = getattr(body, "step_id", None), totals[allocator] if allocator else None
        events.append(
            MemoryEvent(*head, step, kernel, allocator or None, number, size, tensor, level)
        )
    return events


def _in_order(spans: Sequence[tuple[int | None, int]]) -> list[tuple[int, int, int]]:
    """The (start, end, index) of each (start, duration) that has a start, outer spans first."""
    keys = sorted((start, -max(n, 0), i) for i, (start, n) in enumerate(spans) if start is not None)
    return [(start, start - negated, index) for start, negated, index in keys]


def lanes(spans: Sequence[tuple[int | None, int]]) -> list[int]:
    """For each (start, duration), the lowest lane in which it meets no other span."""
    found = [0] * len(spans)
    busy: list[tuple[int, int]] = []
    idle: list[int] = []
    for start, end, index in _in_order(spans):
        while busy and busy[0][0] < start:
            heapq.heappush(idle, heapq.heappop(busy)[1])
        found[index] = heapq.heappop(idle) if idle else len(busy)
        heapq.heappush(busy, (end, found[index]))
    return found
