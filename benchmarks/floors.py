"""The least that any Python converter must do: parse, and read each field that it shows once."""

from collections import deque
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from profile_tables.protos.profiler import (
    input_pipeline_pb2,
    kernel_stats_pb2,
    tf_stats_pb2,
    trace_events_pb2,
    xplane_pb2,
)

OP_FIELDS = [
    field.name
    for field in tf_stats_pb2.TfStatsRecord.DESCRIPTOR.fields
    if field.number <= 13 or field.name == "gpu_tensorcore_utilization"
]
"""Those that the table of op stats shows."""


def _read(messages: Iterable[Any], class_: Any, *without: str) -> None:
    names = [field.name for field in class_.DESCRIPTOR.fields if field.name not in without]
    deque(map(attrgetter(*names), messages), maxlen=0)


def _op_stats(data: bytes) -> None:
    database = tf_stats_pb2.TfStatsDatabase.FromString(data)
    for table in (database.with_idle, database.without_idle):
        deque(map(attrgetter(*OP_FIELDS), table.tf_stats_record), maxlen=0)


def _kernels(data: bytes) -> None:
    def with_dimensions(report: Any) -> Any:
        return (report, report.block_dim[:], report.grid_dim[:])[0]

    reports = map(with_dimensions, kernel_stats_pb2.KernelStatsDb.FromString(data).reports)
    _read(reports, kernel_stats_pb2.KernelReport, "block_dim", "grid_dim")


def _steps(data: bytes) -> None:
    step = input_pipeline_pb2.PerGenericStepDetails
    packed = input_pipeline_pb2.InputPipelineAnalysisResult.FromString(data).step_details
    _read((step.FromString(item.value) for item in packed), step)


def _trace(data: bytes) -> None:
    def with_arguments(event: Any) -> Any:
        arguments = event.args
        for key in arguments:
            arguments[key]
        return event

    events = map(with_arguments, trace_events_pb2.Trace.FromString(data).trace_events)
    _read(events, trace_events_pb2.TraceEvent, "args")


def _events(data: bytes) -> None:
    for plane in xplane_pb2.XSpace.FromString(data).planes:
        for line in plane.lines:
            _read(line.events, xplane_pb2.XEvent, "stats")


FLOORS: dict[str, Callable[[bytes], None]] = {
    "framework_op_stats": _op_stats,
    "kernel_stats": _kernels,
    "input_pipeline_analyzer": _steps,
    "trace_viewer": _trace,
    "xplane": _events,
}
