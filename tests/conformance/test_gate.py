"""Steps and the gate on new JAX runs, and on made-up GPUs and TPUs, against XProf.

No test here asks that two recordings be equally quick, since the machine may be busy.
"""

import json
from collections import Counter
from pathlib import Path

import pytest

from conformance.environments import JAX, XPROF
from profile_tables.protos.profiler.xplane_pb2 import XSpace
from profile_tables.tools import xplane
from profiler.commands import run_bundled
from profiler.xspaces import dispatching, event, space
from support.projects import REPOSITORY

SCRIPTS = Path(__file__).parent / "scripts"


def steps_in_xprof(paths):
    return json.loads(XPROF.run(SCRIPTS / "xprof_steps.py", *paths))


def gate(old, new):
    return run_bundled("compare", old, new, "--fail-above=15")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    JAX.run(SCRIPTS / "jax_runs.py", folder, env={**JAX.variables(), "JAX_PLATFORMS": "cpu"})
    return {run.name: next(run.rglob("*.xplane.pb")) for run in folder.iterdir()}


def test_recorded_steps_have_xprof_s_names_and_times(runs):
    for path, theirs in steps_in_xprof(runs.values()).items():
        # XProf leaves out the first step and the last.
        ours = xplane.tables(path)["steps"].rows[1:-1]
        assert len(theirs) >= 4
        assert {f"{step.name} {step.step}": step.duration_ms for step in ours} == pytest.approx(
            dict(theirs)
        )


def test_steps_on_devices_have_xprof_s_times(tmp_path):
    paths = []
    for kind in "GPU", "TPU":
        for waits in False, True:
            paths.append(tmp_path / f"{kind}-{waits}" / "host.xplane.pb")
            paths[-1].parent.mkdir()
            planes = dispatching(kind, [10, 15, 5], waits=waits)
            paths[-1].write_bytes(space(planes).SerializeToString())
    for path, theirs in steps_in_xprof(paths).items():
        ours = [step.duration_ms for step in xplane.tables(path)["steps"].rows]
        assert ours == pytest.approx([ms for _, ms in theirs]) and ours == [30] * 4


def test_ops_in_a_tpu_s_loop_and_on_its_sparse_core_have_xprof_s_times(tmp_path):
    def op(name, start, ms, symbol, category, **stats):
        shared = {"program_id": 7, "symbol_id": symbol, "hlo_category": category}
        return event(f"%{name} = f32[8] {category}(%x)", start, ms, shared, **stats)

    offload = {"offload_core_id": 0, "tc_offload_start_id": 0}
    planes = {
        "/device:TPU:0": {
            "XLA Modules": [event("jit_f(7)", 0, 30)],
            "XLA Ops": [
                op("while.1", 0, 20, 1, "while"),
                op("fusion.2", 1, 17, 2, "fusion"),
                op("start.3", 20, 1, 3, "async-start", **offload),
            ],
        },
        "/device:TPU:0 SparseCore 0": {
            "Sparse Core Modules": [event("embed(7)", 20, 9, **offload)],
            "Sparse Core Ops": [op("gather.4", 20, 9, 4, "gather")],
        },
    }
    path = tmp_path / "host.xplane.pb"
    path.write_bytes(space(planes).SerializeToString())
    command = ("-m", "profile_tables", "convert", path, "--tool=hlo_stats", "--format=jsonl")
    listed = map(json.loads, XPROF.run(*command, path=[REPOSITORY / "generated"]).splitlines())
    theirs = {
        row["hlo_op_name"]: (row["total_self_time"] / 1000, row["total_time"] / 1000)
        for row in listed
        if row["category"] != "IDLE"
    }
    ops = xplane.tables(path)["device_ops"].rows
    assert {op.op: (op.total_ms, op.with_nested_ms) for op in ops} == theirs
    assert (theirs["while.1"], theirs["gather.4"]) == ((3, 20), (9, 9))


def test_a_loop_and_its_body_count_once(runs):
    tables = xplane.tables(runs["loop"])
    spans, ops = tables["spans"].rows, tables["device_ops"].rows

    def is_in_an_op(span):
        outer = span.parent is not None and spans[span.parent]
        return outer and ("hlo_op" in outer.stats or is_in_an_op(outer))

    counted = Counter()
    for span in spans:
        if "hlo_op" in span.stats:
            counted["nested" if is_in_an_op(span) else "outermost"] += span.duration_ps / 1e9
    assert counted["nested"] > 0
    assert sum(op.ms_per_step for op in ops) == pytest.approx(counted["outermost"] / 6)
    assert sum(op.with_nested_ms for op in ops) == pytest.approx(counted.total())


def test_eval_steps_neither_fail_the_gate_nor_hide_slower_training(runs, tmp_path):
    tables = xplane.tables(runs["with_eval"])
    assert {row.name: row.steps for row in tables["summary"].rows} == {"train": 6, "eval": 10}
    owners = {(op.module, op.step_name) for op in tables["device_ops"].rows}
    assert owners == {("jit_train", "train"), ("jit_evaluate", "eval")}
    end_ps = min(row.start_ps for row in tables["events"].rows if row.name == "eval")

    def training_alone(name, speed):
        profile = XSpace.FromString(runs["with_eval"].read_bytes())
        for line in (line for plane in profile.planes for line in plane.lines):
            kept = [e for e in line.events if 1000 * line.timestamp_ns + e.offset_ps < end_ps]
            del line.events[:]
            line.timestamp_ns //= speed
            for each in kept:
                each.offset_ps //= speed
                each.duration_ps //= speed
                line.events.append(each)
        (tmp_path / f"{name}.xplane.pb").write_bytes(profile.SerializeToString())
        return tmp_path / f"{name}.xplane.pb"

    assert gate(training_alone("same", 1), runs["with_eval"]).returncode == 0
    result = gate(training_alone("quicker", 2), runs["with_eval"])
    assert result.returncode == 1 and "median_step_ms of summary for train grew" in result.stderr


def test_a_slow_input_pipeline_shows_in_the_period(runs):
    *steps, last = xplane.tables(runs["slow_input"])["steps"].rows
    assert min(step.period_ms - step.duration_ms for step in steps) > 299 and last.period_ms is None
    result = gate(runs["loop"], runs["slow_input"])
    assert result.returncode == 1 and "median_period_ms of summary for train grew" in result.stderr
