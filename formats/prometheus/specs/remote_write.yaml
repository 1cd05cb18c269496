tool: prometheus
doc: The samples in requests of Prometheus's remote write.
input: list[prometheus.WriteRequest]
marks:
  - timeseries.labels.name
  - timeseries.labels.value
  - timeseries.samples.timestamp | timeseries.samples.value | timeseries.histograms.timestamp
examples:
  write: samples/write.txtpb

tables:
  samples:
    doc: A value at one time, with a column for each label.
    rows: for request in msg for series in request.timeseries for sample in series.samples
    columns:
      name: name_of(series)
      time: timestamp(sample.timestamp, "ms")
      value: sample.value
      labels:
        spread: other_labels(series)

  histograms:
    doc: A native histogram at one time.
    rows: for request in msg for series in request.timeseries for histogram in series.histograms
    when: any(series.histograms for request in msg for series in request.timeseries)
    columns:
      name: name_of(series)
      time: timestamp(histogram.timestamp, "ms")
      count: coalesce(histogram.count_int, histogram.count_float)
      sum: histogram.sum
      histogram: histogram
      labels:
        spread: other_labels(series)

  metrics:
    doc: The samples of one name, with the most series first.
    rows: >-
      for name, all_series in groups((name_of(s), s) for request in msg for s in request.timeseries)
    let:
      values: "[sample.value for series in all_series for sample in series.samples]"
    columns:
      name: name
      series: len({json(other_labels(series)) for series in all_series})
      samples:
        value: len(values)
        total: sum
      min: min(values)
      max: max(values)
    order_by: series desc, name
    show: first
    chart:
      kind: bar
      x: name
      y: [series]
      top: 20
      title: Series by metric

functions:
  name_of:
    args:
      series: TimeSeries
    value: first(label.value for label in series.labels if label.name == "__name__")
  other_labels:
    args:
      series: TimeSeries
    value: '{label.name: label.value for label in series.labels if label.name != "__name__"}'
