"""Large, seeded profiler messages.

Doubles use all their digits, names have 40 to 120 characters, and one name in a hundred needs
escaping or is not ASCII.
"""

import itertools
from collections.abc import Callable
from random import Random

from google.protobuf.message import Message

from profile_tables.protos.profiler import (
    input_pipeline_pb2,
    kernel_stats_pb2,
    tf_stats_pb2,
    trace_events_pb2,
    xplane_pb2,
)

_LAYERS = "stem block attention feed_forward projection norm embedding optimizer loss".split()
_OP_TYPES = "BatchMatMul Conv2D AddV2 Gelu LayerNorm Cast AllReduce Gather Reshape Sum".split()
_ODD_STARTS = ['"', "\\", ",", "\u00b5"]
_ARGUMENTS = ["batch", "correlation", "step", "framework_op", "full_name"]


def _name(chance: Random) -> str:
    start = chance.choice(_ODD_STARTS) if chance.random() < 0.01 else ""
    path = "/".join(f"{chance.choice(_LAYERS)}_{chance.randrange(64)}" for _ in range(18))
    return (start + path)[: chance.randint(40, 120)]


def _fill_doubles(chance: Random, message: Message) -> None:
    for field in message.DESCRIPTOR.fields:
        # Op stats have gained fields since the plugin's 2.15.2, whose last is number 19.
        if field.type == field.TYPE_DOUBLE and field.number <= 19:
            setattr(message, field.name, chance.lognormvariate(1, 2))


def _op_stats(chance: Random, rows: int) -> Message:
    database = tf_stats_pb2.TfStatsDatabase(device_type="GPU")
    for table, rank in itertools.product([database.with_idle, database.without_idle], range(rows)):
        on_device = chance.random() < 0.7
        record = table.tf_stats_record.add(
            rank=rank + 1,
            host_or_device="Device" if on_device else "Host",
            op_type=chance.choice(_OP_TYPES),
            op_name=_name(chance),
            occurrences=chance.randint(1, 5000),
            bound_by=chance.choice(["Memory", "Compute", "Unknown"]),
            is_eager=chance.random() < 0.1,
        )
        _fill_doubles(chance, record)
        record.ClearField(f"{'host' if on_device else 'device'}_total_self_time_as_fraction")
    return database


def _kernels(chance: Random, rows: int) -> Message:
    database = kernel_stats_pb2.KernelStatsDb()
    for _ in range(rows):
        durations = sorted(chance.randint(1000, 4_000_000) for _ in range(3))
        launches = chance.randint(1, 5000)
        database.reports.add(
            name=_name(chance),
            op_name=_name(chance),
            registers_per_thread=chance.randrange(16, 256),
            static_shmem_bytes=1024 * chance.randrange(17),
            dynamic_shmem_bytes=4096 * chance.randrange(13),
            block_dim=[2 ** chance.randint(5, 10), chance.randint(1, 4), 1],
            grid_dim=[chance.randrange(1, 2**16), chance.randint(1, 64), 1],
            occurrences=launches,
            min_duration_ns=durations[0],
            total_duration_ns=durations[1] * launches + chance.randrange(launches),
            max_duration_ns=durations[2],
            is_kernel_using_tensor_core=chance.random() < 0.3,
            is_op_tensor_core_eligible=chance.random() < 0.5,
            occupancy_pct=100 * chance.random(),
        )
    return database


def _steps(chance: Random, steps: int) -> Message:
    analysis = input_pipeline_pb2.InputPipelineAnalysisResult(hardware_type="GPU")
    _fill_doubles(chance, analysis.step_time_summary)
    for number in range(steps):
        step = input_pipeline_pb2.PerGenericStepDetails(step_number=number, step_name=f"s {number}")
        _fill_doubles(chance, step)
        analysis.step_details.add().Pack(step)
    for _ in range(20):
        _fill_doubles(chance, analysis.input_op_details.add(op_name=_name(chance), count=steps))
    analysis.step_time_breakdown.Pack(input_pipeline_pb2.GenericStepTimeBreakdown())
    analysis.recommendation.bottleneck_analysis.Pack(input_pipeline_pb2.BottleneckAnalysis())
    return analysis


def _trace(chance: Random, events: int) -> Message:
    trace = trace_events_pb2.Trace()
    for device, stream in itertools.product(range(1, 5), range(1, 17)):
        trace.devices[device].name = f"GPU {device}"
        trace.devices[device].resources[stream].name = f"Stream {stream}"
    names = [_name(chance) for _ in range(2000)]
    for start in itertools.accumulate(chance.randrange(20_000_000) for _ in range(events)):
        event = trace.trace_events.add(
            device_id=chance.randint(1, 4),
            resource_id=chance.randint(1, 16),
            name=chance.choice(names),
            timestamp_ps=start,
            duration_ps=chance.randrange(10**9) * (chance.random() > 0.05),
        )
        for key in chance.sample(_ARGUMENTS, chance.randint(2, 4)):
            event.args[key] = chance.choice(names) if "_" in key else str(chance.randrange(10**6))
    return trace


def _space(chance: Random, events: int) -> Message:
    space = xplane_pb2.XSpace()
    for device in range(4):
        plane = space.planes.add(id=device, name=f"/device:GPU:{device}")
        plane.stat_metadata[1].name = "correlation"
        for id_ in range(1, 501):
            plane.event_metadata[id_].id, plane.event_metadata[id_].name = id_, _name(chance)
        for stream in range(5):
            line = plane.lines.add(id=stream, name=f"Stream {stream}", timestamp_ns=1000)
            for start in itertools.accumulate(chance.randrange(10**7) for _ in range(events // 20)):
                event = line.events.add(metadata_id=chance.randint(1, 500), offset_ps=start)
                event.duration_ps = chance.randrange(10**7)
                event.stats.add(metadata_id=1, int64_value=chance.randrange(10**6))
    return space


_RECIPES: dict[str, tuple[Callable[[Random, int], Message], int]] = {
    "framework_op_stats": (_op_stats, 50_000),
    "kernel_stats": (_kernels, 50_000),
    "input_pipeline_analyzer": (_steps, 20_000),
    "trace_viewer": (_trace, 300_000),
    "xplane": (_space, 300_000),
}
TOOLS = tuple(_RECIPES)


def make(tool: str, scale: float = 1.0) -> bytes:
    build, size = _RECIPES[tool]
    return build(Random(tool), max(1, round(size * scale))).SerializeToString(deterministic=True)
