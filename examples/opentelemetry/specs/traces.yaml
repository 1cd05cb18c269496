tool: traces
doc: Where the time of traced requests goes.
input: list[opentelemetry.proto.trace.v1.TracesData]
files: ["*trace*", "*span*", "*otlp*"]
examples:
  checkout: samples/checkout.json

let:
  spans: (s for batch in msg for source in batch.resource_spans for scope in source.scope_spans for s in scope.spans)
  names: "{(s.trace_id, s.span_id): s.name for s in spans}"
  attributes: "{(a.key, which(a.value.value)) for span in spans for a in span.attributes}"

tables:
  spans:
    doc: A span, with a column for each attribute that any span has.
    parent:
      table: operations
      by: [service, name]
    rows: for batch in msg for source in batch.resource_spans for scope in source.scope_spans for span in scope.spans
    let:
      service: first(a.value.string_value for a in source.resource.attributes if a.key == "service.name")
      children: (c for c in spans if (c.trace_id, c.parent_span_id) == (span.trace_id, span.span_id))
      nanoseconds: span.end_time_unix_nano - span.start_time_unix_nano
      values: "{a.key: a.value for a in span.attributes}"
    columns:
      trace_id: span.trace_id
      span_id: span.span_id
      service: service
      name: span.name
      parent: names[span.trace_id, span.parent_span_id]
      start: timestamp(span.start_time_unix_nano, "ns")
      duration_ms:
        value: nanoseconds / 1e6
        unit: ms
      self_ms:
        doc: The time during which none of its children runs.
        value: (nanoseconds - covered(span, children) if children else nanoseconds) / 1e6
        unit: ms
        total: sum
      failed: span.status.code == "STATUS_CODE_ERROR"
      integers:
        each: for key, kind in attributes if kind == "int_value"
        id: "{key}"
        value: values[key].int_value
      reals:
        each: for key, kind in attributes if kind == "double_value"
        id: "{key}"
        value: values[key].double_value
      texts:
        each: for key in {key for key, kind in attributes if kind not in ["int_value", "double_value"]}
        id: "{key}"
        value: as_text(values[key])

  operations:
    doc: The spans of one name in one service, with the slowest first.
    rows: for (service, name), calls in groups(((s.service, s.name), s) for s in tables.spans)
    let:
      times: sorted(call.duration_ms for call in calls)
    columns:
      service: service
      name: name
      count:
        value: len(calls)
        total: sum
      p50_ms:
        value: median(times)
        unit: ms
      p95_ms:
        value: quantile(times, 0.95)
        unit: ms
        total: max
      p99_ms:
        value: quantile(times, 0.99)
        unit: ms
      self_ms:
        value: sum(call.self_ms for call in calls)
        unit: ms
        total: sum
      error_rate:
        value: mean(call.failed for call in calls)
        unit: fraction
    order_by: p95_ms desc
    show: first
    chart:
      kind: bar
      x: name
      y: [self_ms]
      by: service
      top: 20
      title: Self time by operation
    compare:
      by: [service, name]
      values: [p95_ms, self_ms]

functions:
  covered:
    doc: The nanoseconds of a span during which at least one child runs.
    args:
      span: Span
      children: list[Span]
    let:
      periods: sorted((c.start_time_unix_nano, min(c.end_time_unix_nano, span.end_time_unix_nano)) for c in children)
      reached: accumulate([span.start_time_unix_nano] + [end for _, end in periods], max)
    value: sum(max(end - max(start, before), 0) for (start, end), before in zip(periods, reached))
  as_text:
    doc: An attribute that is no number. Lists, maps and bytes are JSON.
    args:
      value: common.v1.AnyValue
    let:
      is_number: has(value.int_value) or has(value.double_value)
    value: coalesce(value.string_value, json(value.bool_value), None if is_number else json(value))
