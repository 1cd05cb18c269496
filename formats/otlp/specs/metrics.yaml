tool: otlp_metrics
doc: OpenTelemetry's metrics, of every kind.
input: list[opentelemetry.proto.metrics.v1.MetricsData]
marks: [resource_metrics.scope_metrics.metrics.name, resource_metrics.scope_metrics.metrics.data]
examples:
  kinds: samples/metrics.txtpb

tables:
  points:
    doc: A metric at one time, with a column for each attribute. What its kind lacks is null.
    parent:
      table: metrics
      by: [service, name]
    rows: >-
      for batch in msg for source in batch.resource_metrics for scope in source.scope_metrics
      for metric in scope.metrics for i in range(points_in(metric))
    let:
      # One of these four is the point, and the others are null.
      n: (metric.gauge.data_points or metric.sum.data_points)[i]
      h: metric.histogram.data_points[i]
      e: metric.exponential_histogram.data_points[i]
      s: metric.summary.data_points[i]
      # The lowest flag marks a gap in the series.
      is_gap: coalesce(n.flags, h.flags, e.flags, s.flags) % 2 == 1
      temporality: >-
        int(metric.sum.aggregation_temporality) or int(metric.histogram.aggregation_temporality)
        or int(metric.exponential_histogram.aggregation_temporality)
    columns:
      service: service_of(source.resource)
      name: metric.name
      kind: which(metric.data)
      time: time_of(coalesce(n.time_unix_nano, h.time_unix_nano, e.time_unix_nano, s.time_unix_nano))
      value:
        doc: Of a gauge or a sum.
        value: None if is_gap else coalesce(n.as_double, float(n.as_int))
      unit: metric.unit or None
      count: None if is_gap else coalesce(h.count, e.count, s.count)
      sum: None if is_gap else coalesce(h.sum, e.sum, s.sum)
      min: None if is_gap else coalesce(h.min, e.min)
      max: None if is_gap else coalesce(h.max, e.max)
      int_value:
        doc: The value again if it is an integer, as a float may round it.
        value: None if is_gap else n.as_int
      start_time: >-
        time_of(coalesce(n.start_time_unix_nano, h.start_time_unix_nano, e.start_time_unix_nano,
                         s.start_time_unix_nano))
      temporality: '{1: "DELTA", 2: "CUMULATIVE"}[temporality]'
      is_monotonic: metric.sum.is_monotonic if has(metric.sum) else None
      explicit_bounds: h.explicit_bounds
      bucket_counts: h.bucket_counts
      scale: e.scale
      zero_count: e.zero_count
      zero_threshold: e.zero_threshold
      positive_offset: e.positive.offset
      positive_counts: e.positive.bucket_counts
      negative_offset: e.negative.offset
      negative_counts: e.negative.bucket_counts
      quantiles: s.quantile_values
      scope: scope.scope.name or None
      attributes:
        spread: coalesce(n.attributes, h.attributes, e.attributes, s.attributes)
      resource:
        spread: other_attributes(source.resource)

  metrics:
    doc: The points of one name in one service.
    rows: >-
      for (service, name), parts in groups(
        ((service_of(source.resource), metric.name), metric) for batch in msg
        for source in batch.resource_metrics for scope in source.scope_metrics for metric in scope.metrics)
    let:
      values: >-
        [coalesce(point.as_double, float(point.as_int)) for metric in parts
         for point in metric.gauge.data_points or metric.sum.data_points if point.flags % 2 == 0]
    columns:
      service: service
      name: name
      kind: which(parts[0].data)
      unit: parts[0].unit or None
      points:
        value: sum(points_in(metric) for metric in parts)
        total: sum
      min_value: min(values)
      max_value: max(values)
      description: parts[0].description or None
    show: first

functions:
  points_in:
    args:
      metric: Metric
    value: >-
      len(metric.gauge.data_points) + len(metric.sum.data_points) + len(metric.histogram.data_points)
      + len(metric.exponential_histogram.data_points) + len(metric.summary.data_points)
