"""Memory logs, as messy as they come."""

import gzip
import re
from datetime import datetime, timezone
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profile_tables import ConversionError
from profile_tables.tools import log_memory

LOG = (Path(__file__).parent / "records" / "log_memory.txt").read_text()
STEP = '__LOG_MEMORY__ MemoryLogStep { step_id: 1 handle: "h" }\n'
SOURCE = "tensorflow/core/framework/log_memory.cc:35]"


def allocate(number, size, ptr=0, allocator="cpu", dtype="DT_FLOAT"):
    buffer = f'requested_bytes: {size} allocator_name: "{allocator}" allocation_id: {number}'
    tensor = f"tensor {{ dtype: {dtype} allocation_description {{ {buffer} ptr: {ptr} }} }}"
    return f'__LOG_MEMORY__ MemoryLogTensorAllocation {{ kernel_name: "k{size}" {tensor} }}\n'


def free(number, allocator="cpu"):
    fields = f'allocation_id: {number} allocator_name: "{allocator}"'
    return f"__LOG_MEMORY__ MemoryLogTensorDeallocation {{ {fields} }}\n"


def tables(*lines):
    return log_memory.tables("".join(lines).encode())


def levels(*lines):
    return [event.live_bytes for event in tables(*lines)["events"].rows]


@pytest.mark.parametrize(
    "saved",
    [
        LOG.replace("\n", "\r\n").encode(),
        LOG.replace("\n", "\r").encode(),
        LOG.encode("utf-8-sig"),
        LOG.replace("\n", "\r\n").encode("utf-16"),
        gzip.compress(LOG.encode()),
        LOG.rstrip().encode(),
        LOG.replace(" ", "\xa0").encode(),
        LOG.replace("Epoch", "Époque").encode("latin-1"),
        LOG.replace("2024-", " 1/9 [=>..]\b\b\b\r2024-").encode(),
        re.sub(r"(?m)^(.+)$", "[worker 1] \x1b[32m\\1\x1b[0m", LOG).encode(),
        LOG.replace("Epoch 1/2", "+ grep __LOG_MEMORY__ MemoryLogStep train.log").encode(),
        LOG.replace("Epoch 1/2", "__LOG_MEMORY__ MemoryLogTensorMove { to: 1 }").encode(),
        LOG.replace("{ step_id", "{ goo.gle/debugonly  newer { a: 1 } step_id").encode(),
    ],
    ids=[
        *("CRLF", "CR", "BOM", "UTF-16", "gzip", "no last newline", "pasted", "Latin-1"),
        *("progress bar", "launcher", "mention", "newer record", "newer fields"),
    ],
)
def test_the_same_log_gives_the_same_tables(saved):
    assert log_memory.to_json(saved) == log_memory.to_json(LOG.encode())


@pytest.mark.parametrize(
    ("prefix", "time"),
    [
        (f"2024-03-01 10:00:07.000250: I {SOURCE} ", (2024, 3, 1, 10, 0, 7, 250)),
        (f"2017-03-01 10:00:07: I {SOURCE} ", (2017, 3, 1, 10, 0, 7)),
        ("I0000 00:00:1709287207.000250   12 log_memory.cc:35] ", (2024, 3, 1, 10, 0, 7, 250)),
        ("I0301 10:00:07.000250   12 log_memory.cc:35] ", None),
        (f"2024-13-41 10:00:07: I {SOURCE} ", None),
        (f"I {SOURCE} ", None),
    ],
)
def test_line_prefixes(prefix, time):
    (event,) = tables(prefix, STEP)["events"].rows
    assert (event.kind, event.step_id) == ("step", 1)
    assert event.time == (time and datetime(*time, tzinfo=timezone.utc))


@pytest.mark.parametrize("after", ["", "Killed\n"])
def test_a_last_record_may_stop_anywhere(after):
    last = allocate(2, 64).rstrip()
    for length in range(len(last)):
        events = tables(allocate(1, 8), last[:length], after)["events"]
        assert [event.bytes for event in events.rows] == [8]
        assert events.properties == ({"cut_off_line": 2} if "{" in last[:length] else {})


def test_a_damaged_record_among_others_is_an_error():
    with pytest.raises(ConversionError, match="log_memory: the record on line 2 is damaged"):
        tables(STEP, allocate(1, 8)[:-3], "\n", STEP)


def test_a_log_without_records_says_how_to_get_them():
    with pytest.raises(ConversionError, match="log_memory: .*TF_CPP_VMODULE=log_memory=2"):
        tables("Epoch 1/2\nEpoch 2/2\n")


def test_a_type_from_a_newer_release_is_null():
    (event,) = tables(allocate(1, 8, dtype="DT_FLOAT3"))["events"].rows
    assert (event.bytes, event.dtype) == (8, None)


def test_names_may_hold_anything():
    record = r'__LOG_MEMORY__ MemoryLogStep { handle: "} step_id: 4 dtype: DT_X \"caf\303\251\"" }'
    assert tables(record)["events"].rows[0].kernel == '} step_id: 4 dtype: DT_X "café"'


def test_an_id_that_is_used_again():
    assert levels(allocate(1, 100), free(1), allocate(1, 30), free(1)) == [100, 0, 30, 0]


def test_live_buffers_that_share_an_id_are_freed_latest_first():
    assert levels(allocate(0, 100, 1), allocate(0, 30, 2), free(0), free(0)) == [100, 130, 100, 0]


def test_a_buffer_at_a_live_address_replaces_the_one_whose_free_is_missing():
    assert levels(allocate(1, 100, ptr=64), allocate(1, 30, ptr=64), free(1)) == [100, 30, 0]


def test_frees_without_allocation_change_nothing():
    lines = [free(1), allocate(1, 100), free(1, "gpu"), free(1), free(1)]
    assert levels(*lines) == [0, 100, 0, 0, 0]
    rows = tables(*lines)["allocators"].rows
    assert [(row.allocator, row.unmatched_frees) for row in rows] == [("cpu", 2), ("gpu", 1)]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 4), st.integers(1, 999))))
def test_peaks_and_what_each_kernel_holds_at_them(moves):
    lines, live, peaks = [], {}, {}
    for allocator, number, size in moves:
        held = live.setdefault(allocator, {})
        if held.pop(number, None):
            lines.append(free(number, allocator))
        else:
            held[number] = size
            lines.append(allocate(number, size, allocator=allocator))
        peaks[allocator] = max(peaks.get(allocator, 0), sum(held.values()))
    result = tables(*lines)
    assert len(result["events"].rows) == len(moves)
    assert {row.allocator: row.peak_bytes for row in result["allocators"].rows} == peaks
    for row in result["allocators"].rows:
        kernels = [kernel for kernel in result["kernels"].rows if kernel.allocator == row.allocator]
        assert sum(kernel.at_peak_bytes for kernel in kernels) == row.peak_bytes
        assert sum(kernel.live_bytes for kernel in kernels) == row.live_bytes
        assert row.live_bytes == sum(live[row.allocator].values())
