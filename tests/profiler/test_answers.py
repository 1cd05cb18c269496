"""What `xplane` makes of steps, devices and nesting, on made-up profiles. Times are in ms."""

import itertools
import json
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profile_tables.protos.profiler.xplane_pb2 import XSpace
from profile_tables.tools import xplane
from profiler.commands import run_bundled

MS = 10**9


def event(name, start, duration, shared=None, **stats):
    return name, start, duration, shared or {}, stats


def space(planes):
    """From `{plane: {line: [event(...)]}}`. `shared` are the stats of all events of a name."""
    made = XSpace()
    for plane_name, lines in planes.items():
        plane, kinds, stat_ids = made.planes.add(name=plane_name), {}, {}

        def add(stats, values, plane=plane, stat_ids=stat_ids):
            for name, value in values.items():
                id_ = stat_ids.setdefault(name, len(stat_ids) + 1)
                plane.stat_metadata[id_].name = name
                field = "str_value" if isinstance(value, str) else "uint64_value"
                stats.add(metadata_id=id_, **{field: value})

        for line_name, events in lines.items():
            line = plane.lines.add(name=line_name)
            for name, start, duration, shared, stats in events:
                if name not in kinds:
                    kind = plane.event_metadata[kinds.setdefault(name, len(kinds) + 1)]
                    kind.name = name
                    add(kind.stats, shared)
                added = line.events.add(
                    metadata_id=kinds[name], offset_ps=start * MS, duration_ps=duration * MS
                )
                add(added.stats, stats)
    return made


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
    assert rows(planes, "steps") == [(0, 10), (1, 30), (2, 11)]
    assert rows(planes, "summary") == [(3, 11, pytest.approx(statistics.stdev([10, 30, 11])))]
    assert rows(planes, "device_ops") == [
        ("/host:CPU", "jit_f", "dot", 3, 9, 3, 0.75),
        ("/host:CPU", "jit_f", "add", 3, 3, 1, 0.25),
    ]
    assert rows(planes, "devices") == [("/host:CPU", 44, 12, 0, 0)]


def test_a_profile_with_nothing_in_it():
    assert rows({}, "summary") == [(0, None, None)]
    assert [rows({}, name) for name in ("steps", "device_ops", "devices", "spans")] == [[]] * 4


def test_a_step_counts_once_however_many_threads_mark_it_and_again_in_a_later_epoch():
    main = [
        event("train", 20, 5, step_num=0),
        event("train", 0, 8, step_num=0),
        event("train", 8, 7, step_num=1),
    ]
    planes = {"/host:CPU": {"main": main, "other": [event("apply", 1, 3, step_num=0)]}}
    assert rows(planes, "steps") == [(0, 8), (1, 7), (0, 5)]


def test_the_first_device_gives_the_steps_if_the_host_marks_none():
    planes = {
        f"/device:TPU:{n}": {"Steps": [event("4", 0, 5 + n), event("5", 9, 6, step_num=5)]}
        for n in range(2)
    }
    assert rows(planes, "steps") == [(4, 5), (5, 6)]
    assert rows(planes | training([7], {}), "steps") == [(0, 7)]


def test_a_gpu_counts_its_streams_and_not_what_launched_or_sums_them_up():
    gpu = {
        "Stream #1(Compute)": [event("gemm_kernel", 0, 6, hlo_op="dot.1", hlo_module="jit_f")],
        "Stream #2(Compute)": [event("ncclDevKernel_AllReduce", 4, 4), event("MemcpyD2H", 18, 2)],
        "XLA Ops": [event("dot.1", 0, 6)],
    }
    host = {"main": [event("launch", 0, 1, hlo_op="dot.1")]}
    planes = {"/device:GPU:0": gpu, "/device:GPU:1": {}, "/host:CPU": host}
    assert [row[1:] for row in rows(planes, "device_ops")] == [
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
    assert [row[1:] for row in rows({"/device:TPU:0": lines}, "device_ops")] == [
        ("jit_f", "while.1", 1, 20, None, 1),
        ("jit_f", "fusion.2", 1, 10, None, 0.5),
        ("jit_f", "exchange", 1, 8, None, 0.4),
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
