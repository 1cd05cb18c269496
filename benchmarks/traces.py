"""Traces against the CSV of the same events, as whole commands: CPU time and peak memory."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from random import Random

import inputs

from support.framings import framed
from support.projects import REPOSITORY, Project

_JOBS = {
    "protos/job.proto": """
        syntax = "proto3";
        message Job { int64 worker = 1; string name = 2; int64 start_ns = 3; int64 ns = 4; int32 rows = 5; }
    """,
    "specs/jobs.yaml": """
        tool: jobs
        input: list[Job]
        let:
          origin: min(job.start_ns for job in msg)
        tables:
          jobs:
            rows: for job in msg
            fields: job
        trace:
          events:
            rows: for job in msg
            pid: 0
            tid: job.worker
            name: job.name
            start: (job.start_ns - origin) / 1e3
            duration: job.ns / 1e3
            args: {rows: job.rows}
    """,
}
_START_NS = 1_760_000_000 * 10**9
_FIRST_THREAD = 0x7F00 << 32
"""As POSIX threads have them. Such ids are too large for Perfetto, and are renumbered."""
_SPANS_OF_A_RECORD, _SPANS_OF_A_TRACE = 500, 10
# A child's `ru_maxrss` starts at its parent's size, and this does not.
_MEASURED = """
import importlib, sys, time
status = importlib.import_module(sys.argv.pop(1) + ".__main__").main()
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(time.process_time(), int(peak.split()[1]) / 1024)
sys.exit(status)
"""


def measure(scratch: Path, rounds: int, sizes: Sequence[int] = (250_000, 1_000_000)) -> None:
    """Two sizes show how memory grows."""
    print("Traces, in CPU seconds and peak MiB of the whole command")
    otlp = REPOSITORY / "formats/otlp"
    files = [path for folder in ("protos", "specs") for path in (otlp / folder).rglob("*.*")]
    sources = {str(path.relative_to(otlp)): path.read_text() for path in files}
    spans = Project(scratch / "spans", sources, "span_tables").generate()
    jobs = Project(scratch / "jobs", _JOBS, "job_tables", "format = 2").generate()
    profiler = REPOSITORY / "generated", "profile_tables"
    cases = [
        ("xplane", "events", profiler, lambda n: inputs.make("xplane", n / 300_000)),
        ("trace_viewer", "", profiler, lambda n: inputs.make("trace_viewer", n / 300_000)),
        ("jobs", "jobs", (jobs.output, jobs.package), partial(_jobs, jobs)),
        ("otlp_traces", "spans", (spans.output, spans.package), partial(_spans, spans)),
    ]
    for (tool, table, (folder, package), make), events in product(cases, sizes):
        (path := scratch / "events.pb").write_bytes(make(events))
        command = [package, "convert", str(path), "--tool", tool, "-o", str(scratch / "out")]
        trace = [*command, "--format=trace"]
        sides = {"trace": (trace, "1"), "without the engine": (trace, "0")}
        if table:
            sides["CSV"] = [*command, "--format=csv", f"--table={table}"], "1"
        _run(scratch, folder, trace, "1")
        runs = [
            {name: _run(scratch, folder, *side) for name, side in sides.items()}
            for _ in range(rounds)
        ]
        print(f"  {tool}, {events:,} events, {path.stat().st_size / 2**20:.0f} MiB")
        for name in sides:
            seconds, peak = map(statistics.median, zip(*(run[name] for run in runs), strict=True))
            print(f"    {name:<20} {seconds:6.2f} s {peak:6.0f} MiB", flush=True)


def _run(scratch: Path, folder: Path, arguments: list[str], engine: str) -> list[float]:
    variables = {**os.environ, "PYTHONPATH": str(folder), "PROTOTAB_NATIVE": engine}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package keeps its bytecode.
    command = [
        sys.executable,
        "-X",
        f"pycache_prefix={scratch / 'bytecode'}",
        "-c",
        _MEASURED,
        *arguments,
    ]
    ran = subprocess.run(command, env=variables, capture_output=True, text=True)
    if ran.returncode:
        sys.exit(f"traces: {ran.stderr}")
    return list(map(float, ran.stdout.split()))


def _jobs(project: Project, count: int) -> bytes:
    job, chance = project.load("protos.job_pb2").Job, Random(0)

    def records() -> Iterator[bytes]:
        for number in range(count):
            yield job(
                worker=_FIRST_THREAD + number % 64 * 2**23,
                name=f"stage {chance.randrange(60)}",
                start_ns=_START_NS + number * 10**5,
                ns=chance.randrange(10**6),
                rows=chance.randrange(10**4),
            ).SerializeToString()

    return framed("varint", list(records()))


def _spans(project: Project, count: int) -> bytes:
    module = project.load("protos.opentelemetry.proto.trace.v1.trace_pb2")
    chance, records = Random(0), []
    for number in range(count // _SPANS_OF_A_RECORD):
        service = {"key": "service.name", "value": {"string_value": f"service {number % 12}"}}
        data = module.TracesData(resource_spans=[{"resource": {"attributes": [service]}}])
        spans = data.resource_spans[0].scope_spans.add().spans
        for _ in range(_SPANS_OF_A_RECORD // _SPANS_OF_A_TRACE):
            trace_id, start = chance.randbytes(16), _START_NS + chance.getrandbits(40)
            for depth in range(_SPANS_OF_A_TRACE):
                span = spans.add(trace_id=trace_id, span_id=chance.randbytes(8), kind=2)
                span.name = f"GET /{chance.randrange(60)}"
                span.start_time_unix_nano = start + depth * 10**6
                span.end_time_unix_nano = start + 10**8 - depth * 10**6 + chance.randrange(10**6)
                span.attributes.add(key="url.path").value.string_value = f"/{chance.randrange(200)}"
                span.attributes.add(key="http.status").value.int_value = 200
                span.attributes.add(key="sample.rate").value.double_value = chance.random()
        records.append(data.SerializeToString())
    return framed("be32", records)
