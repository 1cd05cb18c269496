"""Times the converters with the native engine: against peers, upb's parse, and themselves without it.

`run.py` starts each part in an environment that has the peer, with the engine on its path.
"""

import hashlib
import importlib
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import prototab_native  # noqa: F401  Without it, this would measure nothing.
from converters import _parsed, _require_equal, _timed, _with_only_shown_fields
from timing import in_turn, ratios, report, spread

from profile_tables import TOOLS

_AGAINST_THE_PLUGIN = {
    ("framework_op_stats", "json"): 25.0,
    ("kernel_stats", "json"): 20.0,
    ("framework_op_stats", "csv"): 20.0,
    ("kernel_stats", "csv"): 15.0,
}
_Work = Callable[[], Any]


def _without_engine(work: _Work) -> Any:
    os.environ["PROTOTAB_NATIVE"] = "0"
    try:
        return work()
    finally:
        del os.environ["PROTOTAB_NATIVE"]


def _measure(
    name: str, rounds: int, target: float | None, ours: _Work, theirs: _Work, parse: _Work
) -> None:
    plain = partial(_without_engine, ours)
    _require_equal(f"{name}, without the engine", ours(), plain())
    our_times, their_times, parse_times = _timed(rounds, ours, theirs, parse)
    report(name, our_times, their_times, target)
    print(f"  {'':<34} {spread(ratios(our_times, parse_times), 'x')} upb's parse alone")
    report("  without the engine", *_timed(rounds // 2 + 1, plain, theirs), None)


def _parse(tool: Any, data: bytes) -> _Work:
    return partial(tool._CONVERTER.input.message.FromString, data)


def _columns(table: Any) -> list[list[object]]:
    return [column.to_pylist() for column in table.columns]


def plugin(inputs: Path, rounds: int) -> None:
    from reference import CONVERTERS

    for (name, format_), target in _AGAINST_THE_PLUGIN.items():
        data, work = (inputs / name).read_bytes(), f"{name}, {format_.upper()}"
        ours = partial(getattr(TOOLS[name], f"to_{format_}"), data)
        theirs = partial(CONVERTERS[name, format_], data)
        _require_equal(work, _parsed(ours(), format_), _parsed(theirs(), format_))
        _measure(work, rounds, target, ours, theirs, _parse(TOOLS[name], data))


def jax(inputs: Path, rounds: int) -> None:
    from converters import events_by_jax, in_nanoseconds

    data = (inputs / "xplane").read_bytes()

    def ours() -> Any:
        return TOOLS["xplane"].tables(data)["events"].to_arrow()

    theirs = partial(events_by_jax, data)
    _require_equal("xplane", *in_nanoseconds(zip(*_columns(ours()), strict=True), theirs()))
    _measure(
        "xplane to Arrow, ProfileData", rounds, 4.0, ours, theirs, _parse(TOOLS["xplane"], data)
    )


def op_stats(inputs: Path, rounds: int) -> None:
    import ptars

    database_class = _with_only_shown_fields()
    database = database_class.FromString((inputs / "framework_op_stats").read_bytes())
    database.ClearField("without_idle")
    database.DiscardUnknownFields()
    data, records = database.SerializeToString(), database.with_idle.tf_stats_record
    descriptor = records[0].DESCRIPTOR
    handler = ptars.HandlerPool([descriptor.file]).get_for_message(descriptor)
    # ptars reads only a list of encoded records, so it is handed them ready.
    theirs = partial(handler.list_to_record_batch, [item.SerializeToString() for item in records])

    def ours() -> Any:
        return TOOLS["framework_op_stats"].tables(data)["with_idle"].to_arrow()

    _require_equal("op stats", _columns(ours()), _columns(theirs()))
    parse = partial(database_class.FromString, data)
    _measure("op stats to Arrow, ptars", rounds, 1.5, ours, theirs, parse)


def spans(inputs: Path, rounds: int) -> None:
    """The package `spans` holds what `prototab spec` writes for OpenTelemetry's traces."""
    import ptars
    import pyarrow
    import pyarrow.compute
    from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status, TracesData

    tool = importlib.import_module("spans.tools.traces_data")
    data = _traces().SerializeToString()
    handler = ptars.HandlerPool([TracesData.DESCRIPTOR.file]).get_for_message(TracesData.DESCRIPTOR)

    def ours() -> Any:
        return tool.tables(data)["spans"].to_arrow()

    def theirs() -> Any:
        items = handler.list_to_record_batch([data])["resource_spans"].flatten()
        for name in "scope_spans", "spans":
            lists = items.field(name)
            parents, items = pyarrow.compute.list_parent_indices(lists), lists.flatten()
        table = pyarrow.Table.from_struct_array(items).append_column("parent", parents).flatten()
        return table.rename_columns([name.replace(".", "_") for name in table.column_names])

    our_table, their_table = ours(), theirs()
    numbers = dict([*Span.SpanKind.items(), *Status.StatusCode.items()])
    for name in our_table.column_names:
        if not name.endswith("_index"):
            values = our_table[name].to_pylist()
            values = list(map(numbers.get, values)) if name in ("kind", "status_code") else values
            _require_equal(f"spans, {name}", values, their_table[name].to_pylist())
    _measure("spans to Arrow, ptars", rounds, 1.5, ours, theirs, _parse(tool, data))

    def all_tables() -> Any:
        return [table.to_arrow() for table in tool.tables(data).values()]

    _measure(
        "all their tables, with JSON cells", rounds, None, all_tables, theirs, _parse(tool, data)
    )


def _traces() -> Any:
    """100,000 spans with six attributes each, of which one hardly repeats."""
    from random import Random

    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    chance, traces = Random("spans"), TracesData()
    for service in range(200):
        resource = traces.resource_spans.add()
        resource.resource.attributes.add(key="service.name").value.string_value = f"shop{service}"
        scope = resource.scope_spans.add(scope={"name": "http", "version": "1.2"})
        for _ in range(500):
            start, route = 17 * 10**17 + chance.getrandbits(44), f"/items/{chance.randrange(40)}"
            span = scope.spans.add(
                trace_id=chance.randbytes(16),
                span_id=chance.randbytes(8),
                parent_span_id=chance.randbytes(8 * (chance.random() < 0.8)),
                name=f"GET {route}",
                kind=chance.randint(1, 3),
                start_time_unix_nano=start,
                end_time_unix_nano=start + chance.getrandbits(28),
                status={"code": chance.choice([0, 1, 1, 2])},
            )
            for key, value in {
                "http.request.method": {"string_value": "GET"},
                "http.route": {"string_value": route},
                "http.response.status_code": {"int_value": chance.choice([200, 200, 404, 500])},
                "server.address": {"string_value": f"node{chance.randrange(20)}.shop.example"},
                "cache.hit": {"bool_value": chance.random() < 0.5},
                "user.id": {"int_value": chance.getrandbits(32)},
            }.items():
                span.attributes.add(key=key, value=value)
    return traces


def threads(inputs: Path, rounds: int) -> None:
    data = (inputs / "framework_op_stats").read_bytes()
    tool, both = TOOLS["framework_op_stats"], [data, bytes(bytearray(data))]

    def to_arrow(data: bytes) -> None:
        for table in tool.tables(data).values():
            table.to_arrow()

    def write_json(data: bytes) -> None:
        with open(os.devnull, "wb") as file:
            tool.write_json(data, file)

    def wall_seconds(convert: Callable[[bytes], object], repeats: int, at_once: bool) -> float:
        def work(own: bytes) -> None:
            for _ in range(repeats):
                convert(own)

        workers = [threading.Thread(target=work, args=[own]) for own in both]
        start = time.perf_counter()
        for worker in workers:
            worker.start()
            if not at_once:
                worker.join()
        for worker in workers:
            worker.join()
        return time.perf_counter() - start

    # A thread works for about a second: the system takes a while to give each its own core.
    for name, convert, repeats in [
        ("SHA-256", hashlib.sha256, 50),  # It shares nothing, so it shows what the machine allows.
        ("Arrow", to_arrow, 30),
        ("write_json", write_json, 10),
        ("to_json", tool.to_json, 7),
    ]:
        sides = [partial(wall_seconds, convert, repeats, at_once) for at_once in (True, False)]
        report(f"two threads, {name}, wall time", *in_turn(sides, rounds), 1.7)


if __name__ == "__main__":
    part = {part.__name__: part for part in (plugin, jax, op_stats, spans, threads)}[sys.argv[1]]
    part(Path(sys.argv[2]), int(sys.argv[3]))
