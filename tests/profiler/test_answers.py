"""What `xplane` makes of steps, devices and nesting, on made-up profiles. Times are in ms."""

import itertools
import json
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profile_tables.__main__ import main
from profile_tables.tools import xplane
from profiler.commands import run_bundled
from profiler.xspaces import MS, dispatching, event, space


def rows(planes, table):
    return [tuple(row) for row in xplane.tables(space(planes))[table].rows]


def training(step_ms, ops):
    """A host that runs these `{op: ms}` in each of its steps."""
    starts = [0, *itertools.accumulate(step_ms)]
    steps = [event("train", starts[n], ms, step_num=n) for n, ms in enumerate(step_ms)]
    offsets = dict(zip(ops, itertools.accumulate(ops.values(), initial=0), strict=False))
    runs = [
        event(op, start + offsets[op], ms, hlo_op=op, hlo_module="jit_f")
        for start in starts[:-1]
        for op, ms in ops.items()
    ]
    return {"/host:CPU": {"python": steps, f"worker/{sum(step_ms)}": runs}}


def test_steps_and_the_ops_of_a_host():
    planes = training([10, 30, 11], {"add": 1, "dot": 3})
    assert rows(planes, "steps") == [
        (0, 10, 10, "train"),
        (1, 30, 30, "train"),
        (2, 11, None, "train"),
    ]
    spread = pytest.approx(statistics.stdev([10, 30, 11]))
    assert rows(planes, "summary") == [(3, 11, spread, 20, "train")]
    assert rows(planes, "device_ops") == [
        ("/host:CPU", "jit_f", "dot", 3, 9, 3, 0.75, 9, "train"),
        ("/host:CPU", "jit_f", "add", 3, 3, 1, 0.25, 3, "train"),
    ]
    assert rows(planes, "devices") == [("/host:CPU", 44, 12, 0, 0)]


def test_a_profile_with_nothing_in_it():
    assert rows({}, "summary") == [(0, None, None, None, None)]
    assert [rows({}, name) for name in ("steps", "device_ops", "devices", "spans")] == [[]] * 4


def test_a_step_counts_once_however_many_threads_mark_it_and_again_in_a_later_epoch():
    main = [
        event("train", 20, 5, step_num=0),
        event("train", 0, 8, step_num=0),
        event("train", 8, 7, step_num=1),
    ]
    planes = {"/host:CPU": {"main": main, "other": [event("train", 1, 3, step_num=0)]}}
    assert [row[:3] for row in rows(planes, "steps")] == [(0, 8, 8), (1, 7, 12), (0, 5, None)]


def test_steps_of_two_names_are_kept_apart_and_so_are_their_ops():
    marks = [("eval", 0, 0, 2), ("train", 0, 5, 10), ("eval", 1, 15, 2), ("eval", 2, 17, 2)]
    marks.append(("train", 1, 25, 10))
    lines = {
        "python": [event(name, start, ms, step_num=n) for name, n, start, ms in marks],
        "worker": [event("dot", start, ms // 2, hlo_op="dot") for _, _, start, ms in marks],
    }
    assert rows({"/host:CPU": lines}, "summary") == [
        (2, 10, 0, 20, "train"),
        (3, 2, 0, 8.5, "eval"),
    ]
    ops = xplane.tables(space({"/host:CPU": lines}))["device_ops"].rows
    assert [(op.step_name, op.count, op.ms_per_step) for op in ops] == [
        ("train", 2, 5),
        ("eval", 3, 1),
    ]


def test_the_slowest_device_gives_the_steps_if_no_mark_leads_to_one():
    planes = {
        "/device:TPU:0": {"Steps": [event("4", 0, 5), event("5", 9, 8), event("4", 20, 1)]},
        "/device:TPU:1": {"Steps": [event("4", 0, 6), event("x", 10, 6, step_num=5)]},
        "/device:TPU:1 SparseCore 0": {"Sparse Core Steps": [event("4", 1, 7)]},
    }
    expected = [(4, 7, 9, None), (5, 8, 11, None), (4, 1, None, None)]
    assert rows(planes, "steps") == rows(planes | training([7], {}), "steps") == expected


@pytest.mark.parametrize("waits", [False, True])
@pytest.mark.parametrize("kind", ["GPU", "TPU"])
def test_a_step_takes_as_long_as_the_work_that_it_gives_the_slowest_device(kind, waits):
    planes = dispatching(kind, [10, 15, 5], waits=waits, names=["train", "train", "eval"])
    assert rows(planes, "steps") == [
        (0, 30, 40, "train"),
        (1, 30, None, "train"),
        (0, 30, None, "eval"),
    ]
    ops = xplane.tables(space(planes))["device_ops"].rows
    assert [(op.step_name, op.ms_per_step) for op in ops if op.device.endswith(":0")] == [
        ("train", 20),
        ("eval", 20),
    ]


def test_a_mark_whose_work_is_not_in_the_profile_is_no_step_unless_its_name_never_has_any():
    planes = dispatching("TPU", [10], names=["train"])
    planes["/host:CPU"]["python"] += [
        event("train", 3, 1, step_num=1),
        event("save", 6, 3, step_num=0),
    ]
    assert rows(planes, "steps") == [(0, 20, None, "train"), (0, 3, None, "save")]
    assert [row[-1] for row in rows(planes, "device_ops")] == ["train"]


def test_a_launch_on_a_line_of_its_own_belongs_to_the_mark_that_is_open():
    launches = [event("launch", at, 0, correlation_id=at, hlo_op="dot") for at in (1, 3)]
    copy = event("copy", 1, 0, correlation_id=9)
    kernels = [event("kernel", 10 * n, 7, correlation_id=n) for n in (1, 3, 9)]
    host = {"python": [event("train", 0, 2, step_num=0)], "launches": launches, "copies": [copy]}
    planes = {"/device:GPU:0": {"Stream #1": kernels}, "/host:CPU": host}
    assert rows(planes, "steps") == [(0, 7, None, "train")]


def test_the_ops_of_a_sparse_core():
    lines = {
        "Sparse Core Modules": [event("embed(7)", 0, 9)],
        "Sparse Core Ops": [event("gather.1", 0, 9, {"program_id": 7})],
    }
    (op,) = rows({"/device:TPU:0 SparseCore 0": lines}, "device_ops")
    assert op[:5] == ("/device:TPU:0 SparseCore 0", "embed", "gather.1", 1, 9)


def test_a_gpu_counts_its_streams_and_not_what_launched_or_sums_them_up():
    gpu = {
        "Stream #1(Compute)": [event("gemm_kernel", 0, 6, hlo_op="dot.1", hlo_module="jit_f")],
        "Stream #2(Compute)": [event("ncclDevKernel_AllReduce", 4, 4), event("MemcpyD2H", 18, 2)],
        "XLA Ops": [event("dot.1", 0, 6)],
    }
    host = {"main": [event("launch", 0, 1, hlo_op="dot.1")]}
    planes = {"/device:GPU:0": gpu, "/device:GPU:1": {}, "/host:CPU": host}
    assert [row[1:7] for row in rows(planes, "device_ops")] == [
        ("jit_f", "dot.1", 1, 6, None, 0.5),
        (None, "ncclDevKernel_AllReduce", 1, 4, None, 1 / 3),
        (None, "MemcpyD2H", 1, 2, None, 1 / 6),
    ]
    assert rows(planes, "devices") == [("/device:GPU:0", 20, 10, 4, 2)]


def test_a_tpu_has_its_own_clock_and_its_loops_count_once():
    def op(name, start, duration, category, ticks):
        shared = {"program_id": 2**63 + 5, "hlo_category": category}
        clock = {"device_offset_ps": ticks[0] * MS, "device_duration_ps": ticks[1] * MS}
        return event(f"%{name} = f32[8] {category}(%x)", start, duration, shared, **clock)

    ops = [
        op("while.1", 0, 10, "while", (0, 20)),
        op("fusion.2", 1, 5, "loop fusion", (2, 10)),
        op("exchange", 6, 4, "all-gather", (12, 8)),
    ]
    lines = {
        "XLA Modules": [event(f"jit_f({2**63 + 5})", 0, 10)],
        "XLA Ops": ops,
        "Async XLA Ops": [event("copy-start", 0, 50, hlo_op="copy-done")],
    }
    assert [row[1:8] for row in rows({"/device:TPU:0": lines}, "device_ops")] == [
        ("jit_f", "fusion.2", 1, 10, None, 0.5, 10),
        ("jit_f", "exchange", 1, 8, None, 0.4, 8),
        ("jit_f", "while.1", 1, 2, None, 0.1, 20),
    ]
    assert rows({"/device:TPU:0": lines}, "devices") == [("/device:TPU:0", 10, 10, 4, 0)]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["dot", "all-reduce.1", "psum.2"]),
            st.integers(0, 20),
            st.integers(0, 9),
        ),
        min_size=1,
    )
)
def test_a_devices_times_are_lengths_of_unions(ops):
    streams = {f"Stream #{n}": [event(*op)] for n, op in enumerate(ops)}
    computing, talking = (
        {
            at
            for name, start, ms in ops
            if (name == "dot") == computes
            for at in range(start, start + ms)
        }
        for computes in (True, False)
    )
    span = max(start + ms for _, start, ms in ops) - min(start for _, start, _ in ops)
    expected = (span, len(computing | talking), len(talking), len(computing & talking))
    assert rows({"/device:GPU:0": streams}, "devices") == [("/device:GPU:0", *expected)]


def test_a_spans_id_is_its_position_in_events():
    planes = {p: {line: [event(p + line, 0, 1)] * 2 for line in "xy"} for p in "ab"} | {"c": {}}
    events = rows(planes, "events")
    assert [(row[0], row[3:8]) for row in rows(planes, "spans")] == list(enumerate(events))


def test_spans_know_their_parents_and_hold_their_stats():
    second = [event("c", 2, 3, {"kind": "x", "n": 1}, n=2), event("a", 0, 10), event("b", 1, 6)]
    planes = {"/host:CPU": {"first": [event("a", 0, 50)], "second": second}}
    spans = xplane.tables(space(planes))["spans"].rows
    assert [(s.id, s.parent, s.depth, s.name, s.self_ps // MS, s.stats) for s in spans] == [
        (0, None, 0, "a", 50, {}),
        (1, 3, 2, "c", 3, {"kind": "x", "n": "2"}),
        (2, None, 0, "a", 4, {}),
        (3, 2, 1, "b", 3, {}),
    ]


@pytest.mark.parametrize(
    ("line", "stats"), [("Async XLA Ops", {}), ("Stream #3(MemcpyH2D)", {}), ("thread", {"_a": 1})]
)
def test_an_asynchronous_copy_takes_nothing_from_one_around_it(line, stats):
    planes = {
        "/device:GPU:0": {line: [event("long", 0, 10, **stats), event("short", 2, 3, **stats)]}
    }
    tables = xplane.tables(space(planes))
    assert [(row.name, row.self_ps // MS) for row in tables["ops"].rows] == [
        ("long", 10),
        ("short", 3),
    ]
    assert [(row.parent, row.self_ps // MS) for row in tables["spans"].rows] == [
        (None, 10),
        (None, 3),
    ]


def test_a_hosts_thread_nests_whatever_its_name():
    planes = {"/host:CPU": {"AsyncSaver": [event("save", 0, 10), event("write", 2, 3)]}}
    assert [row[1] for row in rows(planes, "spans")] == [None, 0]


@pytest.fixture
def saved(tmp_path):
    def save(name, planes):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.xplane.pb").write_bytes(space(planes).SerializeToString())
        return tmp_path / f"{name}.xplane.pb"

    return save


def test_people_see_the_answers_first_and_programs_the_old_order(saved):
    path = saved("run", training([10, 12], {"dot": 3}))
    text = run_bundled("convert", path, "--format=text").stdout
    names = [block.partition(":")[0] for block in text.split("\n\n")]
    assert names[:5] == ["summary", "steps", "device_ops", "devices", "events"]
    assert json.loads(xplane.to_json(path))[0]["cols"][-1]["id"] == "duration_ps"


def test_compare_minds_the_time_of_a_step_and_not_the_number_of_steps(saved):
    base = saved("base", training([10] * 3, {"dot": 3}))
    longer = saved("longer", training([10] * 8 + [90], {"dot": 3}))
    slower = saved("slower", training([10] * 3, {"dot": 3, "sort": 2}))
    assert run_bundled("compare", base, longer, "--fail-above=15").returncode == 0
    result = run_bundled("compare", base, slower, "--fail-above=15", "--format=text")
    assert result.returncode == 1 and "sort" in result.stdout


def phases(**lengths):
    """For each name, its steps' lengths. They follow one another, and each is filled by an op."""
    steps = [(name, n, ms) for name, own in lengths.items() for n, ms in enumerate(own)]
    starts = itertools.accumulate((ms for _, _, ms in steps), initial=0)
    timed = list(zip(starts, steps, strict=False))
    marks = [event(name, at, ms, step_num=n) for at, (name, n, ms) in timed]
    ops = [event("dot", at, ms, hlo_op="dot") for at, (_, _, ms) in timed]
    return {"/host:CPU": {"python": marks, "worker": ops}}


@pytest.fixture
def gate(capfd, monkeypatch):
    def run(old, new, *options):
        arguments = ["compare", str(old), str(new), "--fail-above=15", "-j1", *options]
        monkeypatch.setattr("sys.argv", ["profile-tables", *arguments])
        return main(), capfd.readouterr().err

    return run


@pytest.mark.parametrize(
    "old, new, status, message",
    [
        ({}, {"train": [80] * 2, "eval": [5] * 9}, 1, "median_step_ms of summary for train grew"),
        ({}, {"train": [40] * 2, "eval": [30] * 9}, 0, "old input has no median_step_ms"),
        ({}, {"fit": [80] * 2}, 1, "for fit grew from nothing"),
        ({"eval": [2] * 2}, {"train": [40] * 2, "eval": [4] * 2}, 1, "device_ops for eval grew"),
        ({"eval": [2] * 2}, {"train": [40] * 2}, 0, "new input has no median_step_ms"),
        ({"eval": [2]}, {"train": [40] * 2, "eval": [2] * 2}, 0, "has no median_period_ms"),
    ],
)
def test_the_gate_judges_each_name_of_steps_alone(saved, gate, old, new, status, message):
    result = gate(saved("old", phases(train=[40] * 2, **old)), saved("new", phases(**new)))
    assert result[0] == status and message in result[1]


def test_the_slowest_host_counts(saved, gate, tmp_path):
    for host, ms in enumerate([10, 8, 10, 9]):
        saved(f"quick/{host}", phases(train=[ms] * 2))
        saved(f"straggler/{host}", phases(train=[13 if host == 1 else 7] * 2))
    one = saved("one", phases(train=[10] * 2))
    status, errors = gate(tmp_path / "quick", tmp_path / "straggler")
    assert status == 1 and "median_step_ms of summary for train grew from 10 ms to 13 ms" in errors
    assert gate(tmp_path / "quick", one, "--table=summary") == (0, "")
    status, errors = gate(tmp_path / "quick", one)
    assert status == 1 and "4 files with 1" in errors and "grew" not in errors
