"""The tools for StepStats, OpPerformanceList and XSpace, and the goldens of all record tools."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from google.protobuf import text_format
from hypothesis import given
from hypothesis import strategies as st

import profile_tables
from profile_tables import TOOLS, ConversionError
from profile_tables.protos.profiler.xplane_pb2 import XSpace
from profile_tables.protos.tensorflow.core.framework.step_stats_pb2 import StepStats
from profile_tables.protos.tensorflow.core.protobuf.config_pb2 import RunMetadata
from profile_tables.tools import op_performance, step_stats, xplane
from support.manual import examples, read_page
from support.outputs import slices

SAMPLES = {path.stem: path for path in sorted((Path(__file__).parent / "records").iterdir())}
MANUAL = "docs/profiler-records.md"
SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 12)), max_size=12)


def one_line(spans, timestamp_ns=0, unit=1):
    """An XSpace whose events are named by their positions."""
    space = XSpace()
    plane = space.planes.add()
    line = plane.lines.add(timestamp_ns=timestamp_ns)
    for number, (start, duration) in enumerate(spans):
        plane.event_metadata[number].name = str(number)
        line.events.add(metadata_id=number, offset_ps=start * unit, duration_ps=duration * unit)
    return space


def self_times(spans):
    ops = xplane.tables(one_line(spans))["ops"].rows
    return [op.self_ps for op in sorted(ops, key=lambda op: int(op.name))]


def pairs_on_one_thread(events):
    """The (start, end) of each two events of a thread, the earlier or outer one first."""
    ordered = sorted(events, key=lambda event: (event["ts"], -event["dur"]))
    for pair in itertools.combinations(ordered, 2):
        if pair[0]["tid"] == pair[1]["tid"]:
            yield [(event["ts"], event["ts"] + event["dur"]) for event in pair]


@pytest.mark.parametrize("name", SAMPLES)
def test_tables(name, golden):
    parts = [
        f"# {table.name} {table.properties or ''}".strip() + "\n" + table.to_csv()
        for table in TOOLS[name].tables(SAMPLES[name]).values()
    ]
    golden(f"profiler/records/{name}.txt", "\n".join(parts).replace("\r\n", "\n"))


@pytest.mark.parametrize("name", ["step_stats", "xplane"])
def test_traces(name, golden):
    events = json.loads(TOOLS[name].to_trace(SAMPLES[name]))["traceEvents"]
    lines = [json.dumps(event, sort_keys=True) + "\n" for event in events]
    golden(f"profiler/records/{name}.trace.jsonl", "".join(lines))


def test_step_stats_inside_run_metadata():
    stats = text_format.Parse(SAMPLES["step_stats"].read_text(), StepStats())
    run = RunMetadata(step_stats=stats)
    cost_graph = b"\x12\x02\x0a\x00"
    forms = [stats.SerializeToString(), run, run.SerializeToString() + cost_graph]
    assert {step_stats.to_json(form) for form in forms} == {step_stats.to_json(stats)}


def test_a_message_of_another_type_is_refused():
    with pytest.raises(ConversionError, match=r"op_performance: .*tensorflow\.StepStats"):
        op_performance.to_json(StepStats())


def test_the_allocators_of_two_tasks_are_two():
    stats = StepStats()
    for task, size in enumerate([10, 30]):
        device = stats.dev_stats.add(device=f"/job:w/task:{task}/device:CPU:0")
        use = device.node_stats.add().memory.add(allocator_name="cpu")
        use.allocation_records.add(alloc_bytes=size)
    rows = step_stats.tables(stats)["allocators"].rows
    assert [(row.allocator, row.peak_bytes) for row in rows] == [
        ("/job:w/task:1 cpu", 30),
        ("/job:w/task:0 cpu", 10),
    ]


@given(SPANS)
def test_nodes_that_run_at_once_get_lanes_of_their_own(spans):
    stats = StepStats()
    device = stats.dev_stats.add()
    for start, duration in spans:
        device.node_stats.add(all_start_micros=start, all_end_rel_micros=duration)
    events = slices(step_stats.to_trace(stats))
    assert [(event["ts"], event["dur"]) for event in events] == spans
    assert all(first[1] < second[0] for first, second in pairs_on_one_thread(events))
    most_at_once = max(sum(s <= time <= s + d for s, d in spans) for time in range(21))
    assert len({event["tid"] for event in events}) == most_at_once


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(0, 10), (1, 6), (2, 3)], [4, 3, 3]),
        ([(2, 3), (0, 10), (5, 5)], [3, 2, 5]),
        ([(0, 4), (0, 10)], [4, 6]),
        ([(0, 5), (0, 5)], [0, 5]),
        ([(0, 5), (5, 5)], [5, 5]),
        ([(0, 6), (4, 6)], [6, 6]),
        ([(0, 20), (0, 10), (5, 10), (12, 2)], [5, 10, 8, 2]),
    ],
    ids=["nested", "unsorted", "same start", "equal", "adjacent", "crossing", "children cross"],
)
def test_self_time(spans, expected):
    assert self_times(spans) == expected


@given(SPANS)
def test_self_times_account_for_all_busy_time(spans):
    own = self_times(spans)
    assert all(0 <= time <= duration for time, (_, duration) in zip(own, spans, strict=True))
    busy = len({moment for start, n in spans for moment in range(start, start + n)})
    cross = any(a < b < a + m < b + n for (a, m), (b, n) in itertools.permutations(spans, 2))
    assert sum(own) >= busy if cross else sum(own) == busy


@given(SPANS)
def test_no_two_events_of_a_thread_cross(spans):
    events = slices(xplane.to_trace(one_line(spans, unit=10**6)))
    assert sorted((event["ts"], event["dur"]) for event in events) == sorted(spans)
    for first, second in pairs_on_one_thread(events):
        assert second[1] <= first[1] or first[1] <= second[0]


def test_times_since_1970_keep_their_picoseconds():
    epoch = 1_600_000_000_123_456_789
    space = one_line([(7, 5)], epoch + 2)
    space.MergeFrom(one_line([(1, 5)], epoch))
    tables = xplane.tables(space)
    assert [event.start_ps for event in tables["events"].rows] == [2007, 1]
    assert tables["planes"].properties == {"epoch_ns": epoch}


def test_the_manuals_list_of_tables():
    rows = re.findall(r"^\| `(\w+)` \| `\*.*?` \| (.*) \| \w+ \|$", read_page(MANUAL), re.MULTILINE)
    listed = {tool: re.findall(r"`(\w+)`", tables) for tool, tables in rows}
    assert listed == {tool: list(TOOLS[tool].DESCRIPTIONS) for tool in SAMPLES}


def test_the_manuals_example(capsys):
    stats = text_format.Parse(SAMPLES["step_stats"].read_text(), StepStats())
    (example,) = examples(MANUAL, "python")
    exec(example, {"run_metadata": RunMetadata(step_stats=stats)})
    assert capsys.readouterr().out == "Conv2D 96 conv:Conv2D\n"


@pytest.mark.parametrize("command", "".join(examples(MANUAL, "sh")).splitlines())
@pytest.mark.slow
def test_the_manuals_commands(command, tmp_path):
    arguments = ["-m", "profile_tables", *command.removeprefix("profile-tables ").split()]
    (tool,) = (name for name in SAMPLES if name in arguments[3])
    shutil.copyfile(SAMPLES[tool], tmp_path / arguments[3])
    (tmp_path / "new").mkdir()
    shutil.copyfile(SAMPLES[tool], tmp_path / "new" / arguments[3])
    variables = {**os.environ, "PYTHONPATH": str(Path(profile_tables.__file__).parents[1])}
    output = subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=variables)
    assert (tmp_path / arguments[-1]).read_bytes() if "-o" in arguments else output
