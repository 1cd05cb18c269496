"""Large seeded inputs for the known formats, and a GPU profile whose steps lead to its kernels."""

import struct
from random import Random
from typing import Any

from profile_tables.protos.profiler.xplane_pb2 import XSpace
from support.framings import framed

_STAT_IDS = {
    name: id_
    for id_, name in enumerate(
        "step_num _pt _p _ct _c correlation_id hlo_op hlo_module kernel_details".split(), 1
    )
}


def gpu_profile(steps: int, kernels_of_a_step: int = 500) -> bytes:
    chance, space = Random(0), XSpace()
    host, device = (space.planes.add(name=name) for name in ("/host:CPU", "/device:GPU:0"))
    for plane in host, device:
        for name, id_ in _STAT_IDS.items():
            plane.stat_metadata[id_].name = name
        for id_, name in enumerate(["train", "execute", "run", "launch", *range(300)], 1):
            plane.event_metadata[id_].name = name if isinstance(name, str) else f"kernel_{name}"
    python, launcher = (host.lines.add(name=name) for name in ("python", "launcher"))
    stream = device.lines.add(name="Stream #1")

    def add(line: Any, kind: int, start: int, duration: int, **stats: int | str) -> None:
        event = line.events.add(metadata_id=kind, offset_ps=start, duration_ps=duration)
        for name, value in stats.items():
            field = "str_value" if isinstance(value, str) else "int64_value"
            event.stats.add(metadata_id=_STAT_IDS[name], **{field: value})

    length = (kernels_of_a_step + 9) * 10**7
    for step in range(steps):
        add(python, 1, begin := step * length, length - 1, step_num=step)
        add(python, 2, begin + 1, 10**6, _pt=14, _p=step)
        add(launcher, 3, begin + 10**6, length - 10**7, _ct=14, _c=step)
        for n in range(kernels_of_a_step):
            start, id_ = begin + (n + 1) * 10**7, step * kernels_of_a_step + n
            add(launcher, 4, start, 10**6, correlation_id=id_)
            about = {"hlo_op": f"fusion.{n}", "hlo_module": "jit_f", "kernel_details": "regs:32"}
            add(stream, 5 + n % 300, start, chance.randrange(10**7), correlation_id=id_, **about)
    return space.SerializeToString()


def _attributes(**values: str | int) -> list[dict[str, Any]]:
    return [
        {"key": key.replace("_", "."), "value": {_field(value): value}}
        for key, value in values.items()
    ]


def _field(value: str | int) -> str:
    return "string_value" if isinstance(value, str) else "int_value"


def _resource(number: int) -> dict[str, Any]:
    return {"attributes": _attributes(service_name=f"service {number % 5}", host_name="a")}


def otlp_traces(class_: Any, chance: Random, scale: float) -> bytes:
    def trace() -> list[dict[str, Any]]:
        trace_id, start = chance.randbytes(16), 1_760_000_000 * 10**9 + chance.getrandbits(40)
        ids = [b"", *(chance.randbytes(8) for _ in range(20))]
        return [
            {
                "trace_id": trace_id,
                "span_id": ids[n + 1],
                "parent_span_id": ids[n and chance.randint(1, n)],
                "name": f"operation {chance.randrange(10)}",
                "start_time_unix_nano": start + 1000 * n,
                "end_time_unix_nano": start + chance.randint(10**5, 10**9),
                "attributes": _attributes(http_method="GET", http_status=200),
                "events": [{"name": "retry", "time_unix_nano": start}] * (n % 4 == 0),
                "links": [{"trace_id": trace_id, "span_id": ids[1]}] * (n % 4 == 1),
            }
            for n in range(20)
        ]

    def batch(number: int) -> Any:
        scope = {"spans": [span for _ in range(25) for span in trace()]}
        return class_(resource_spans=[{"resource": _resource(number), "scope_spans": [scope]}])

    return bytes(framed("be32", list(map(batch, range(round(200 * scale))))))


def otlp_logs(class_: Any, chance: Random, scale: float) -> bytes:
    def log() -> dict[str, Any]:
        return {
            "time_unix_nano": 1_760_000_000 * 10**9 + chance.getrandbits(40),
            "severity_number": chance.choice([0, 9, 13, 17]),
            "severity_text": chance.choice(["", "Info", "Error"]),
            "body": {"string_value": f"request {chance.getrandbits(32)} is done"},
            "attributes": _attributes(user_id=chance.randrange(1000), http_method="GET"),
        }

    def batch(number: int) -> Any:
        scope = {"log_records": [log() for _ in range(500)]}
        return class_(resource_logs=[{"resource": _resource(number), "scope_logs": [scope]}])

    return bytes(framed("be32", list(map(batch, range(round(200 * scale))))))


def otlp_metrics(class_: Any, chance: Random, scale: float) -> bytes:
    def point(**values: object) -> dict[str, Any]:
        time = 1_760_000_000 * 10**9 + chance.getrandbits(40)
        return {
            "time_unix_nano": time,
            "attributes": _attributes(core=chance.randrange(8)),
        } | values

    def metric(number: int) -> dict[str, Any]:
        if number % 5:
            points = [point(as_double=chance.random()) for _ in range(10)]
            return {"name": f"load {number}", "gauge": {"data_points": points}}
        points = [point(count=6, bucket_counts=[1, 2, 3], explicit_bounds=[1, 10])] * 10
        return {"name": f"latency {number}", "histogram": {"data_points": points}}

    def batch(number: int) -> Any:
        scope = {"metrics": list(map(metric, range(50)))}
        return class_(resource_metrics=[{"resource": _resource(number), "scope_metrics": [scope]}])

    return bytes(framed("be32", list(map(batch, range(round(200 * scale))))))


def pprof(class_: Any, chance: Random, scale: float) -> bytes:
    ids = range(1, 3001)
    made = class_(
        string_table=["", "cpu", "nanoseconds", "/bin/app", *(f"main.function{n}" for n in ids)],
        sample_type=[{"type": 1, "unit": 2}],
        mapping=[{"id": 1, "filename": 3}],
        function=[{"id": n, "name": n + 3} for n in ids],
        location=[{"id": n, "mapping_id": 1, "line": [{"function_id": n}]} for n in ids],
    )
    for _ in range(round(50_000 * scale)):
        made.sample.add(location_id=chance.choices(ids, k=20), value=[chance.randrange(10**7)])
    return bytes(made.SerializeToString())


def prometheus(class_: Any, chance: Random, scale: float) -> bytes:
    def series(number: int, time: int) -> dict[str, Any]:
        labels = {"__name__": f"metric_{number % 40}", "job": "web", "pod": f"pod-{number // 40}"}
        return {
            "labels": [{"name": name, "value": value} for name, value in labels.items()],
            "samples": [{"timestamp": time, "value": chance.random()}],
        }

    times = range(1_760_000_000_000, 1_760_000_000_000 + round(200 * scale))
    requests = [class_(timeseries=[series(n, time) for n in range(500)]) for time in times]
    return bytes(framed("be32", requests))


def tensorboard(class_: Any, chance: Random, scale: float) -> bytes:
    def value(number: int) -> dict[str, Any]:
        tag, plugin, numbers = f"loss {number % 7}", "scalars", 1
        if number % 20 == 0:
            tag, plugin, numbers = "weights", "histograms", 90
        packed = struct.pack(f"<{numbers}f", *(chance.random() for _ in range(numbers)))
        tensor: dict[str, Any] = {"dtype": "DT_FLOAT", "tensor_content": packed}
        if number % 20 == 1:
            tag, plugin, tensor = "notes", "text", {"dtype": "DT_STRING", "string_val": [b"fine"]}
        return {"tag": tag, "tensor": tensor, "metadata": {"plugin_data": {"plugin_name": plugin}}}

    events = [
        class_(wall_time=1.76e9 + n, step=n, summary={"value": [value(n)]})
        for n in range(round(100_000 * scale))
    ]
    return bytes(framed("tfrecord", events))


RECIPES = {
    "otlp": [otlp_traces, otlp_logs, otlp_metrics],
    "pprof": [pprof],
    "prometheus": [prometheus],
    "tensorboard": [tensorboard],
}
"""By the format's folder. Each has its tool's name, and takes the class of its input."""
