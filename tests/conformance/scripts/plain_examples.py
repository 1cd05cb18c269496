"""The examples' tables in plain Python, on the classes of the schemas' own packages."""

import math
import statistics
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from zoneinfo import ZoneInfo

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_KINDS = "UNSPECIFIED", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"


class _Time(datetime):
    nanosecond = 0


_FINE_EPOCH = _Time(1970, 1, 1, tzinfo=timezone.utc)


def _time(nanoseconds):
    time = _FINE_EPOCH + timedelta(microseconds=nanoseconds // 1000)
    time.nanosecond = nanoseconds % 1000
    return time


def traces(batches):
    rows, spans, children = [], [], defaultdict(list)
    for source in (source for batch in batches for source in batch.resource_spans):
        resource = _attributes(source.resource)
        service = resource.pop("service.name", None)
        for scope in source.scope_spans:
            for span in scope.spans:
                rows.append(
                    _span(service, span) + (scope.scope.name or None, _attributes(span), resource)
                )
                spans.append((service, span))
                children[span.trace_id, span.parent_span_id].append(span)
    by_operation = defaultdict(list)
    for service, span in spans:
        start, end = span.start_time_unix_nano, span.end_time_unix_nano
        own = end - start - _covered(start, end, children.get((span.trace_id, span.span_id), ()))
        call = (end - start) / 1e6, own / 1e6, span.status.code == span.status.STATUS_CODE_ERROR
        by_operation[service, span.name].append(call)
    operations = [_operation(key, calls) for key, calls in sorted(by_operation.items(), key=str)]
    return {"spans": rows, "operations": sorted(operations, key=lambda row: -row[5])}


def _span(service, span):
    start, end = span.start_time_unix_nano, span.end_time_unix_nano
    return (
        service,
        span.name,
        _time(start),
        _time(end),
        (end - start) / 1e6,
        _KINDS[span.kind],
        ("UNSET", "OK", "ERROR")[span.status.code],
        span.status.message or None,
        span.trace_id.hex(),
        span.span_id.hex(),
        span.parent_span_id.hex() or None,
    )


def _covered(start, end, children):
    total, reached = 0, start
    for child in sorted(children, key=lambda child: child.start_time_unix_nano):
        until = min(child.end_time_unix_nano, end)
        if until > reached:
            total += max(0, until - max(child.start_time_unix_nano, reached))
            reached = until
    return total


def _attributes(holder):
    return {each.key: _plain(each.value) for each in holder.attributes}


def _plain(value):
    if (kind := value.WhichOneof("value")) == "array_value":
        return list(map(_plain, value.array_value.values))
    return getattr(value, kind)


def _operation(key, calls):
    times, own, failed = zip(*calls, strict=True)
    cuts = statistics.quantiles(times, n=100, method="inclusive") if times[1:] else times * 99
    return (*key, len(calls), sum(failed), cuts[49], cuts[94], cuts[98], math.fsum(own))


def subway(feed):
    from nyct_gtfs.compiled_gtfs import nyct_subway_pb2 as nyct

    def optional(message, name):
        return getattr(message, name) if message.HasField(name) else None

    arrivals, by_stop = [], defaultdict(list)
    for entity in feed.entity:
        trip = entity.trip_update.trip
        train = trip.Extensions[nyct.nyct_trip_descriptor]
        direction = optional(train, "direction") and train.Direction.Name(train.direction)
        for call in entity.trip_update.stop_time_update:
            tracks = call.Extensions[nyct.nyct_stop_time_update]
            track = "actual_track" if tracks.HasField("actual_track") else "scheduled_track"
            time = local = None
            if call.arrival.HasField("time"):
                time = datetime.fromtimestamp(call.arrival.time, timezone.utc)
                local = f"{time.astimezone(ZoneInfo('America/New_York')):%Y-%m-%d %H:%M:%S}"
                by_stop[call.stop_id].append(call.arrival.time)
            names = optional(trip, "route_id"), optional(train, "train_id"), direction, call.stop_id
            arrivals.append(
                (*names, time, local, optional(tracks, track), optional(call.arrival, "delay"))
            )
    headways = []
    for stop, times in sorted(by_stop.items()):
        if waits := [float(b - a) for a, b in pairwise(sorted(times))]:
            headways.append((stop, len(times), statistics.median(waits), max(waits)))
    return {"arrivals": arrivals, "headways": sorted(headways, key=lambda row: -row[3])}


def model(proto):
    from onnx import TensorProto

    nodes, tensors = [], []

    def name_of(message):
        return message.name if message.HasField("name") else None

    def visit(graph, depth):
        for tensor in graph.initializer:
            type_, shape = TensorProto.DataType.Name(tensor.data_type), list(tensor.dims)
            tensors.append((name_of(graph), tensor.name, type_, shape, math.prod(shape)))
        for node in graph.node:
            nodes.append((depth, name_of(node), node.op_type, list(node.input), list(node.output)))
            for attribute in node.attribute:
                for inner in [attribute.g] * attribute.HasField("g") + list(attribute.graphs):
                    visit(inner, depth + 1)

    visit(proto.graph, 0)
    op_types = []
    for op_type in sorted({node[2] for node in nodes}):
        own = [node for node in nodes if node[2] == op_type]
        inputs = {name for node in own for name in node[3]}
        op_types.append((op_type, len(own), sum(t[4] for t in tensors if t[1] in inputs)))
    return {
        "nodes": nodes,
        "tensors": sorted(tensors, key=lambda row: -row[4]),
        "op_types": sorted(op_types, key=lambda row: (-row[2], -row[1])),
    }
