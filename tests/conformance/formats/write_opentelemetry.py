"""Records all three signals with the SDK, writes them into this folder, and prints what it holds."""

import json
import random
from pathlib import Path

from opentelemetry._logs import SeverityNumber
from opentelemetry.exporter.otlp.proto.common import _log_encoder, metrics_encoder, trace_encoder
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs import export as logs_export
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.metrics.view import ExponentialBucketHistogramAggregation, View
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import StatusCode

chance, resource = random.Random(0), Resource.create({"service.name": "shop", "zone": 3})
COMMON = {"service": "shop", "resource.zone": 3}


def attributes_of(item):
    return {f"attributes.{key}": value for key, value in item.attributes.items()}


def spans():
    provider, kept = TracerProvider(resource=resource), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(kept))
    tracer = provider.get_tracer("cart")
    for number in range(20):
        with tracer.start_as_current_span("order", attributes={"items": number, "gift": True}):
            with tracer.start_as_current_span("pay", attributes={"cards": ["a", "b"]}) as span:
                span.set_status(StatusCode.ERROR if number % 3 else StatusCode.OK)
    Path("spans").write_bytes(
        trace_encoder.encode_spans(kept.get_finished_spans()).SerializeToString()
    )
    for span in kept.get_finished_spans():
        yield attributes_of(span) | {
            "name": span.name,
            "start_time": span.start_time,
            "duration_ms": (span.end_time - span.start_time) / 1e6,
            "status": span.status.status_code.name,
            "kind": span.kind.name,
            "trace_id": f"{span.context.trace_id:032x}",
            "span_id": f"{span.context.span_id:016x}",
            "parent_span_id": span.parent and f"{span.parent.span_id:016x}",
        }


def logs():
    provider, kept = LoggerProvider(resource=resource), logs_export.InMemoryLogRecordExporter()
    provider.add_log_record_processor(logs_export.SimpleLogRecordProcessor(kept))
    for number, severity in enumerate(list(SeverityNumber)[1:]):
        provider.get_logger("cart").emit(
            timestamp=1_700_000_000 * 10**9 + number,
            severity_number=severity,
            body=f"line {number}",
            attributes={"load": chance.random()},
        )
    Path("logs").write_bytes(_log_encoder.encode_logs(kept.get_finished_logs()).SerializeToString())
    for log in (each.log_record for each in kept.get_finished_logs()):
        own = {"time": log.timestamp, "severity": log.severity_number.name, "body": log.body}
        yield attributes_of(log) | own


def points():
    reader = InMemoryMetricReader()
    view = View(instrument_name="size", aggregation=ExponentialBucketHistogramAggregation())
    meter = MeterProvider([reader], resource, views=[view]).get_meter("cart")
    recorders = (
        meter.create_counter("orders").add,
        meter.create_up_down_counter("open").add,
        meter.create_gauge("load").set,
        meter.create_histogram("latency").record,
        meter.create_histogram("size").record,
    )
    for number in range(60):
        value = chance.randrange(900) if number % 2 else chance.random()
        for record in recorders:
            record(value, {"odd": number % 2})
    data = reader.get_metrics_data()
    encoded = metrics_encoder.encode_metrics(data)
    # The SDK records no summaries. They come from Prometheus, by way of a collector.
    summary = {"time_unix_nano": 5, "count": 2, "sum": 3.5}
    quantiles = [{"quantile": 0.5, "value": 1.5}]
    encoded.resource_metrics[0].scope_metrics[0].metrics.add(
        name="pause", summary={"data_points": [summary | {"quantile_values": quantiles}]}
    )
    Path("points").write_bytes(encoded.SerializeToString())
    same = "value count sum min max explicit_bounds bucket_counts scale zero_count".split()
    for metric in data.resource_metrics[0].scope_metrics[0].metrics:
        for point in metric.data.data_points:
            row = {name: getattr(point, name, None) for name in same} | attributes_of(point)
            if buckets := getattr(point, "positive", None):
                row |= {"positive_offset": buckets.offset, "positive_counts": buckets.bucket_counts}
            row["is_monotonic"] = getattr(metric.data, "is_monotonic", None)
            yield row | {"name": metric.name, "time": point.time_unix_nano}
    yield {"name": "pause", "time": 5, "count": 2, "sum": 3.5, "quantiles": quantiles}


print(
    json.dumps({rows.__name__: [COMMON | row for row in rows()] for rows in (spans, logs, points)})
)
