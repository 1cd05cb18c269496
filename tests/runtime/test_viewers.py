"""What Perfetto and Google Charts need. The conformance tests ask Perfetto itself."""

import json
from math import inf, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.outputs import slices
from support.traces import IDS, jobs_project, trace_of


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return jobs_project(tmp_path_factory.mktemp("jobs"))


@given(places=st.lists(st.tuples(st.sampled_from(IDS), st.sampled_from(IDS)), max_size=40))
def test_lanes_stay_apart_and_whole(project, places):
    events = slices(trace_of(project, [(*place, 0, 1) for place in places * 3]))
    assert all(0 <= event[key] < 2**32 for event in events for key in ("pid", "tid"))
    lanes = [(event["pid"], event["tid"] or event["pid"]) for event in events]
    assert len(set(lanes)) == len(set(places)) == len(set(zip(lanes, places * 3, strict=True)))
    assert len({pid for pid, _ in lanes}) == len({pid for pid, _ in places})


def test_only_ids_that_must_change_do_and_they_are_kept_as_names(project):
    trace = trace_of(project, [(1, 0, 0, 1), (1, 2, 0, 1), (2**40, -5, 0, 1)])
    assert [(e["pid"], e["tid"]) for e in slices(trace)] == [(1, 0), (1, 2), (2**31 - 1,) * 2]
    names = [e["args"]["name"] for e in json.loads(trace)["traceEvents"] if e["ph"] == "M"]
    assert names == [f"Process {2**40}", "Thread -5"]


@pytest.mark.parametrize("bad", [nan, inf, -inf])
def test_no_time_is_null(project, bad):
    trace = trace_of(project, [(1, 1, bad, 1), (1, 1, 5, bad), (1, 1, 7, 2)])
    assert "null" not in trace
    events = json.loads(trace)["traceEvents"]
    assert [(event["ph"], event["ts"]) for event in events] == [("i", 5), ("X", 7), ("C", 7)]


def test_a_tooltip_says_whether_it_is_html(project):
    table = project.load("tools.jobs").tables(b"")["jobs"]
    expected = [{"role": "tooltip"}, {"role": "tooltip", "html": True}]
    assert [column["p"] for column in json.loads(table.to_json())["cols"][1:]] == expected
    assert [column[3] for column in table.description[1:]] == expected
