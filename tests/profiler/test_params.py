"""The parameters of the bundled tools."""

import json

import pytest

from profile_tables import TOOLS
from profile_tables.tools import trace_viewer, xplane
from profiler.xspaces import event, space
from support.projects import REPOSITORY

SAMPLES = REPOSITORY / "tests/profiler/samples"
OPS = {"/device:TPU:0": {"XLA Ops": [event("add", 0, 1), event("dot", 2, 5), event("pad", 8, 2)]}}


def names_in(trace):
    return [each["name"] for each in json.loads(trace)["traceEvents"] if each.get("ph") == "X"]


@pytest.mark.parametrize("name", ["framework_op_stats", "hlo_stats", "kernel_stats"])
def test_top_keeps_the_first_rows(name):
    every, one = (TOOLS[name].tables(SAMPLES / f"{name}.textproto", top=top) for top in (None, 1))
    assert max(len(table.rows) for table in every.values()) > 1
    for table in every:
        assert one[table].rows == every[table].rows[:1]


def test_the_top_ops_keep_their_shares_of_the_whole():
    (row,) = xplane.tables(space(OPS), top=1)["device_ops"].rows
    assert (row.op, row.share) == ("dot", 5 / 8)


def test_a_time_range_keeps_the_events_that_overlap_it():
    assert names_in(xplane.to_trace(space(OPS), start_ms=3, end_ms=4)) == ["dot"]
    assert names_in(xplane.to_trace(space(OPS), start_ms=6)) == ["dot", "pad"]
    events = b"""
        trace_events { name: "early" timestamp_ps: 0 duration_ps: 1000000000 }
        trace_events { name: "long" timestamp_ps: 1000000000 duration_ps: 5000000000 }
        trace_events { name: "late" timestamp_ps: 9000000000 duration_ps: 1000000000 }
        """
    assert names_in(trace_viewer.to_trace(events, start_ms=2, end_ms=3)) == ["long"]
