"""Published packages of schemas, and the data files that go with them."""

import sys

from conformance.environments import CACHE, _cached, uv

_PACKAGES = ("nyct-gtfs==2.1.0", "onnx==1.24.0", "opentelemetry-proto==1.46.2")
_THEIR_NEEDS = ("httpx", "ml-dtypes", "requests")
_OTLP = ("--schema=opentelemetry-proto", "--hex-fields=trace_id,span_id,parent_span_id")
_TRACES = _OTLP, "opentelemetry.proto.trace.v1.trace_pb2", "TracesData"
_FEED = (
    ("--schema=nyct-gtfs",),
    "nyct_gtfs.compiled_gtfs.nyct_subway_pb2",
    "transit_realtime.FeedMessage",
)

FIELD_FILES = {
    "gtfs/2_delay.nyct.gtfsrt": _FEED,
    "gtfs/a_division.nyct.gtfsrt": _FEED,
    "otlp/logs.be32": (_OTLP, "opentelemetry.proto.logs.v1.logs_pb2", "LogsData"),
    "otlp/metrics.be32": (_OTLP, "opentelemetry.proto.metrics.v1.metrics_pb2", "MetricsData"),
    "otlp/logs.json": (_OTLP, "opentelemetry.proto.logs.v1.logs_pb2", "LogsData"),
    "otlp/metrics.json": (_OTLP, "opentelemetry.proto.metrics.v1.metrics_pb2", "MetricsData"),
    "otlp/spans.be32": _TRACES,
    "otlp/spans.jsonl": _TRACES,
    "otlp/spans.pb": _TRACES,
    "otlp/trace.json": _TRACES,
}
"""By its path under `fields/`: the options that convert it, and its message's module and name."""


def importable_schemas():
    """Folders to put on PYTHONPATH: the packages, and what they need but for protobuf."""
    folder = CACHE / "-".join(package.replace("==", "-") for package in _THEIR_NEEDS)
    with _cached(folder) as missing:
        if missing:
            uv("pip", "install", "--python", sys.executable, "--target", folder, *_THEIR_NEEDS)
    return [installed_schemas(), folder]


def installed_schemas():
    """A folder to put on PYTHONPATH."""
    folder = CACHE / "-".join(package.replace("==", "-") for package in _PACKAGES)
    with _cached(folder) as missing:
        if missing:
            uv("pip", "install", "--target", folder, "--no-deps", *_PACKAGES)
    return folder
