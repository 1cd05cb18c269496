"""The record tools agree with TensorFlow, with JAX and with calculations of their own."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from conformance.environments import JAX, TENSORFLOW
from profile_tables.protos.tensorflow.core.grappler.costs import op_performance_data_pb2
from profile_tables.tools import log_memory, op_performance, step_stats, xplane
from support.outputs import slices
from support.projects import REPOSITORY

SCRIPTS = Path(__file__).parent / "scripts"
GPU_SAMPLE = REPOSITORY / "tests/profiler/records/step_stats.textproto"


def op_events(trace):
    return Counter(
        (e["cat"], e["name"], e["args"]["name"], e["ts"], e["dur"]) for e in slices(trace)
    )


@pytest.fixture(scope="module")
def recorded(shared_data):
    return shared_data / "profiles" / "tf1_mlp"


@pytest.fixture(scope="module")
def in_tensorflow():
    variables = {
        **TENSORFLOW.variables([REPOSITORY / "generated"]),
        "TF_CPP_VMODULE": "log_memory=2",
    }
    command = [TENSORFLOW.python, SCRIPTS / "tensorflow_objects.py", GPU_SAMPLE]
    result = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return {**json.loads(result.stdout), "log": result.stderr}


@pytest.mark.parametrize("name", ["step_stats.pb", "run_metadata.pb"])
def test_step_stats_against_a_recorded_timeline(recorded, name):
    expected = op_events((recorded / "timeline.json").read_text())
    assert op_events(step_stats.to_trace(recorded / name)) == expected
    assert len(step_stats.tables(recorded / name)["nodes"].rows) == expected.total() > 0


def test_step_stats_against_the_timeline_of_a_new_run_and_of_a_gpu(in_tensorflow):
    for ours, theirs in in_tensorflow["traces"]:
        assert op_events(ours) == op_events(theirs) != Counter()


def test_other_libraries_objects(in_tensorflow):
    forms = in_tensorflow["forms"]
    assert forms == dict.fromkeys(forms, forms["bytes"])
    assert "MatMul" in forms["bytes"]
    other_types = ["tensorflow.OpPerformanceList", "tensorboard.DeviceStepStats"]
    for refusal, name in zip(in_tensorflow["refusals"], other_types, strict=True):
        assert refusal.startswith("step_stats: ") and name in refusal


def check_log(text):
    """Counts with patterns alone, sharing no code with the tool."""
    records = [line for line in text.splitlines() if "__LOG_MEMORY__" in line]
    sizes, live, peaks = {}, Counter(), Counter()
    for line in records:
        fields = dict(re.findall(r'(\w+): "?([^" ]+)', line))
        key = allocator, _ = fields.get("allocator_name"), fields.get("allocation_id")
        if re.search(r"MemoryLog\w+Allocation", line) and allocator:
            sizes[key] = int(fields.get("allocated_bytes") or fields.get("num_bytes", 0))
            live[allocator] += sizes[key]
            peaks[allocator] = max(peaks[allocator], live[allocator])
        elif re.search(r"MemoryLog\w+Deallocation", line):
            live[allocator] -= sizes.pop(key, 0)
    tables = log_memory.tables(text.encode())
    assert len(tables["events"].rows) == len(records) > 0
    assert all(event.time for event in tables["events"].rows)
    assert Counter({row.allocator: row.peak_bytes for row in tables["allocators"].rows}) == peaks
    assert Counter({row.allocator: row.live_bytes for row in tables["allocators"].rows}) == live
    assert max(peaks.values()) > 0


def test_a_recorded_log(recorded):
    check_log((recorded / "log_memory.log").read_text())


def test_a_log_with_the_older_prefix(recorded):
    text, changed = re.subn(r"(:\d\d)\.\d{6}: ", r"\1: ", (recorded / "log_memory.log").read_text())
    assert changed
    check_log(text)


def test_a_log_made_as_the_manual_says(in_tensorflow):
    check_log(in_tensorflow["log"])


def test_recorded_op_costs(recorded):
    data = (recorded / "op_performance.pb").read_bytes()
    items = op_performance_data_pb2.OpPerformanceList.FromString(data).op_performance
    tables = op_performance.tables(data)
    rows = [(row.node, row.op, row.compute_cost_ns) for row in tables["ops"].rows]
    assert rows == [(item.node, item.op.op, item.compute_cost) for item in items]
    assert sum(row.percent for row in tables["op_types"].rows) == pytest.approx(100)


@pytest.fixture(scope="module")
def in_jax(shared_data, tmp_path_factory):
    paths = sorted(shared_data.glob("profiles/*/*.xplane.pb"))
    variables = {**JAX.variables(), "JAX_PLATFORMS": "cpu"}
    folder = tmp_path_factory.mktemp("jax")
    report = json.loads(JAX.run(SCRIPTS / "jax_events.py", folder, *paths, env=variables))
    assert len(report) == len(paths) + 1
    return report


def test_xplane_has_the_events_that_jax_reads(in_jax):
    for path, expected in in_jax.items():
        # JAX rounds down to nanoseconds.
        events = [
            [row.plane, row.line, row.name, row.start_ps // 1000, row.duration_ps // 1000]
            for row in xplane.tables(Path(path))["events"].rows
        ]
        assert events == [event[:5] for event in expected] != []
        drawn = [(e["name"], round(e["dur"] * 1e6) // 1000) for e in slices(xplane.to_trace(path))]
        assert Counter(drawn) == Counter((event[2], event[4]) for event in expected)


def test_xplane_has_the_stats_that_jax_reads(in_jax):
    for path, events in in_jax.items():
        rows = [row for row in xplane.tables(Path(path))["stats"].rows if row.line is not None]
        expected = [(event[2], name, str(value)) for event in events for name, value in event[5]]
        assert [(row.name, row.stat, row.value) for row in rows] == expected != []
