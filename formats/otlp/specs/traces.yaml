tool: otlp_traces
doc: Where the time of requests goes, from OpenTelemetry's spans.
input: list[opentelemetry.proto.trace.v1.TracesData]
marks:
  - resource_spans.scope_spans.spans.name
  - resource_spans.scope_spans.spans.start_time_unix_nano | resource_spans.scope_spans.spans.span_id
examples:
  checkout: samples/checkout.json

let:
  spans: >-
    [(service_of(source.resource), span) for batch in msg for source in batch.resource_spans
     for scope in source.scope_spans for span in scope.spans]
  inner_spans: "[span for _, span in spans if span.parent_span_id]"
  origin: min(span.start_time_unix_nano for _, span in spans)

tables:
  spans:
    doc: A span, with a column for each attribute.
    parent:
      table: operations
      by: [service, name]
    rows: for batch in msg for source in batch.resource_spans for scope in source.scope_spans for span in scope.spans
    columns:
      service: service_of(source.resource)
      name: span.name
      start_time: time_of(span.start_time_unix_nano)
      end_time: time_of(span.end_time_unix_nano)
      duration_ms:
        value: nanoseconds(span) / 1e6
        unit: ms
      kind: span.kind.removeprefix("SPAN_KIND_")
      status: span.status.code.removeprefix("STATUS_CODE_")
      status_message: span.status.message or None
      trace_id: span.trace_id.hex()
      span_id: span.span_id.hex()
      parent_span_id: span.parent_span_id.hex() or None
      scope: scope.scope.name or None
      attributes:
        spread: span.attributes
      resource:
        spread: other_attributes(source.resource)

  timed:
    hidden: true
    rows: for service, span in spans
    let:
      children: (c for c in inner_spans if (c.trace_id, c.parent_span_id) == (span.trace_id, span.span_id))
    columns:
      service: service
      name: span.name
      trace_id: span.trace_id
      start: span.start_time_unix_nano
      duration_ms: nanoseconds(span) / 1e6
      self_ms: (nanoseconds(span) - (covered(span, children) if children else 0)) / 1e6
      failed: span.status.code == "STATUS_CODE_ERROR"

  slowest:
    doc: The 20 spans that took longest.
    rows: "for span in sorted(tables.timed, key=lambda span: -span.duration_ms)[:20]"
    columns:
      service: span.service
      name: span.name
      duration_ms:
        value: span.duration_ms
        unit: ms
      self_ms:
        doc: The time during which none of its children runs.
        value: span.self_ms
        unit: ms
      failed: span.failed
      start_time: time_of(span.start)
      trace_id: span.trace_id.hex()
    show: first

  operations:
    doc: The spans of one name in one service, with the slowest first.
    rows: for (service, name), calls in groups(((s.service, s.name), s) for s in tables.timed)
    let:
      times: sorted(call.duration_ms for call in calls)
    columns:
      service: service
      name: name
      count:
        value: len(calls)
        total: sum
      errors:
        value: sum(call.failed for call in calls)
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
        doc: The time during which none of their children runs.
        value: sum(call.self_ms for call in calls)
        unit: ms
        total: sum
    order_by: p95_ms desc
    show: first
    chart:
      - kind: bar
        x: name
        y: [self_ms]
        by: service
        top: 20
        title: Self time by operation
      - kind: bar
        x: service
        y: [errors]
        top: 20
        title: Errors by service
    compare:
      by: [service, name]
      values: [p95_ms, self_ms]

  events:
    doc: A moment within a span, such as an exception.
    parent:
      table: spans
      by: [trace_id, span_id]
    rows: >-
      for batch in msg for source in batch.resource_spans for scope in source.scope_spans
      for span in scope.spans for event in span.events
    columns:
      service: service_of(source.resource)
      name: event.name
      time: time_of(event.time_unix_nano)
      trace_id: span.trace_id.hex()
      span_id: span.span_id.hex()
      attributes:
        spread: event.attributes

  links:
    doc: A span's link to another, in any trace.
    parent:
      table: spans
      by: [trace_id, span_id]
    rows: >-
      for batch in msg for source in batch.resource_spans for scope in source.scope_spans
      for span in scope.spans for link in span.links
    columns:
      trace_id: span.trace_id.hex()
      span_id: span.span_id.hex()
      linked_trace_id: link.trace_id.hex()
      linked_span_id: link.span_id.hex()
      attributes:
        spread: link.attributes

trace:
  processes:
    rows: for pid, (service, own) in enumerate(groups(spans), 1)
    pid: pid
    name: coalesce(service, "unknown service")
    threads:
      rows: >-
        for tid, ((trace_id, _), lane) in enumerate(groups(
          ((trace_id, span.span_id if crosses(span, others) else None), span)
          for trace_id, others in groups((span.trace_id, span) for span in own) for span in others), 1)
      tid: tid
      name: trace_id.hex()
      events:
        rows: for span in lane
        name: span.name
        start: (span.start_time_unix_nano - origin) / 1e3
        duration: nanoseconds(span) / 1e3
        args: >-
          [("span_id", span.span_id.hex()), ("status", span.status.code.removeprefix("STATUS_CODE_"))]
          + [(a.key, as_text(a.value)) for a in span.attributes]

functions:
  nanoseconds:
    doc: Null for a span that lacks its start or its end.
    args:
      span: Span
    value: >-
      span.end_time_unix_nano - span.start_time_unix_nano
      if span.start_time_unix_nano and span.end_time_unix_nano else None
  covered:
    doc: The nanoseconds of a span during which at least one child runs.
    args:
      span: Span
      children: list[Span]
    let:
      periods: sorted((c.start_time_unix_nano, min(c.end_time_unix_nano, span.end_time_unix_nano)) for c in children)
      reached: accumulate([span.start_time_unix_nano] + [end for _, end in periods], max)
    value: sum(max(end - max(start, before), 0) for (start, end), before in zip(periods, reached))
  crosses:
    doc: >-
      Whether a span needs a thread of its own, as Perfetto drops one that starts within another and ends
      after it. Among very many, each is given one, which saves comparing them all.
    args:
      span: Span
      others: list[Span]
    value: >-
      len(others) > 1000 or any(
        o.start_time_unix_nano < span.start_time_unix_nano < o.end_time_unix_nano < span.end_time_unix_nano
        for o in others)
