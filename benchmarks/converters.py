"""Times the generated converters beside their peers, in one process, from bytes.

`run.py` starts each part in an environment that has the peer.
"""

import csv
import io
import json
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from floors import FLOORS, OP_FIELDS
from google.protobuf import descriptor_pb2, message_factory
from timing import cpu_seconds, in_turn, ratios, report, spread

from profile_tables import TOOLS
from profile_tables.protos.profiler import tf_stats_pb2

_WORKS = [
    ("framework_op_stats", "json"),
    ("framework_op_stats", "csv"),
    ("kernel_stats", "json"),
    ("kernel_stats", "csv"),
    ("input_pipeline_analyzer", "json"),
    ("trace_viewer", "json"),
]


def _timed(rounds: int, *rivals: Callable[[], object]) -> list[list[float]]:
    return in_turn([partial(cpu_seconds, rival) for rival in rivals], rounds)


def _require_equal(work: str, ours: object, theirs: object) -> None:
    if ours != theirs or not ours:
        sys.exit(f"{work}: the outputs differ")


def _parsed(text: str, format_: str) -> object:
    """Only the spelling of a number may differ."""
    if format_ == "json":
        return json.loads(text)

    def value(cell: str) -> object:
        try:
            return float(cell)
        except ValueError:
            return cell

    return [list(map(value, row)) for row in csv.reader(io.StringIO(text, newline=""))]


def _report_floor(ours: list[float], floor: list[float]) -> None:
    print(f"  {'':<34} {spread(ratios(ours, floor), 'x')} its floor", flush=True)


def plugin(inputs: Path, rounds: int) -> None:
    from reference import CONVERTERS

    for tool, format_ in _WORKS:
        data, work = (inputs / tool).read_bytes(), f"{tool}, {format_.upper()}"
        ours = partial(getattr(TOOLS[tool], f"to_{format_}"), data)
        theirs = partial(CONVERTERS[tool, format_], data)
        _require_equal(work, _parsed(ours(), format_), _parsed(theirs(), format_))
        floors = [partial(FLOORS[tool], data)] if format_ == "json" else []
        our_times, their_times, *floor_times = _timed(rounds, ours, theirs, *floors)
        report(work, our_times, their_times)
        for times in floor_times:
            _report_floor(our_times, times)


def events_by_jax(data: bytes) -> list[tuple[str, str, str, float, float]]:
    from jax.profiler import ProfileData

    return [
        (plane_name, line_name, event.name, event.start_ns, event.duration_ns)
        for plane in ProfileData.from_serialized_xspace(data).planes
        for plane_name in [plane.name]
        for line in plane.lines
        for line_name in [line.name]
        for event in line.events
    ]


def in_nanoseconds(ours: Iterable[Any], theirs: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """ProfileData cuts times down to whole ones."""
    return (
        [(*row[:3], row[3] // 1000, row[4] // 1000) for row in ours],
        [(*row[:3], int(row[3]), int(row[4])) for row in theirs],
    )


def jax(inputs: Path, rounds: int) -> None:
    data = (inputs / "xplane").read_bytes()

    def ours() -> list[Any]:
        return TOOLS["xplane"].tables(data)["events"].rows

    theirs = partial(events_by_jax, data)
    _require_equal("xplane", *in_nanoseconds(ours(), theirs()))
    our_times, their_times, floor = _timed(rounds, ours, theirs, partial(FLOORS["xplane"], data))
    report("xplane events, ProfileData", our_times, their_times)
    _report_floor(our_times, floor)


def _with_only_shown_fields() -> Any:
    """The class of op stats for peers that convert every field, so that all do the same work."""
    file = descriptor_pb2.FileDescriptorProto.FromString(tf_stats_pb2.DESCRIPTOR.serialized_pb)
    (record,) = (message for message in file.message_type if message.name == "TfStatsRecord")
    shown = [field for field in record.field if field.name in OP_FIELDS]
    record.CopyFrom(descriptor_pb2.DescriptorProto(name=record.name, field=shown))
    return message_factory.GetMessages([file])[tf_stats_pb2.TfStatsDatabase.DESCRIPTOR.full_name]


def arrow(inputs: Path, rounds: int) -> None:
    import protarrow
    import ptars

    database_class = _with_only_shown_fields()
    database = database_class.FromString((inputs / "framework_op_stats").read_bytes())
    database.ClearField("without_idle")
    database.DiscardUnknownFields()
    data, record = database.SerializeToString(), type(database.with_idle.tf_stats_record[0])
    # ptars reads only a list of encoded records, so it is handed them ready.
    encoded = [item.SerializeToString() for item in database.with_idle.tf_stats_record]
    handler = ptars.HandlerPool([record.DESCRIPTOR.file]).get_for_message(record.DESCRIPTOR)

    def ours() -> Any:
        return TOOLS["framework_op_stats"].tables(data)["with_idle"].to_arrow()

    def by_protarrow() -> Any:
        records = database_class.FromString(data).with_idle.tf_stats_record
        return protarrow.messages_to_table(records, record)

    def by_ptars() -> Any:
        return handler.list_to_record_batch(encoded)

    def columns(table: Any) -> list[list[object]]:
        return [column.to_pylist() for column in table.columns]

    for peer in (by_protarrow, by_ptars):
        _require_equal(peer.__name__, columns(ours()), columns(peer()))
    our_times, protarrow_times, ptars_times = _timed(rounds, ours, by_protarrow, by_ptars)
    report("to_arrow, protarrow", our_times, protarrow_times)
    report("to_arrow, ptars", our_times, ptars_times)


def growth(inputs: Path, rounds: int) -> None:
    works = {f"{tool}, JSON": (tool, TOOLS[tool].to_json) for tool in FLOORS if tool != "xplane"}
    works["xplane ops: groups, sums, sort"] = "xplane", partial(TOOLS["xplane"].to_csv, table="ops")
    for work, (tool, convert) in works.items():
        sizes = [(inputs / name).read_bytes() for name in (f"{tool}.tenth", tool)]
        small, large = _timed(rounds, *(partial(convert, data) for data in sizes))
        print(f"  {work:<34} time {spread(ratios(large, small), 'x')}", flush=True)


if __name__ == "__main__":
    part = {part.__name__: part for part in (plugin, jax, arrow, growth)}[sys.argv[1]]
    part(Path(sys.argv[2]), int(sys.argv[3]))
