tool: tensorboard
doc: What a training run has logged for TensorBoard.
input: list[tensorboard.Event]
files: ["*tfevents*"]
framing: tfrecord
marks:
  - wall_time | summary.value.tag
  - file_version | summary.value.tag
growing: true
by_folder: true
examples:
  run: samples/events.out.tfevents.run

let:
  # Some writers name a tag's plugin only with its first value.
  plugins: >-
    {v.tag: v.metadata.plugin_data.plugin_name for event in msg for v in event.summary.value
     if v.metadata.plugin_data.plugin_name}

tables:
  scalars:
    doc: A number at one step, whether it was written plainly or as a tensor.
    rows: for event in msg for v in event.summary.value if is_scalar(v)
    columns:
      tag: v.tag
      step: event.step
      wall_time: timestamp(event.wall_time)
      value: scalar(v)
    chart:
      kind: line
      x: step
      y: [value]
      per: tag
      title: Scalars by step

  texts:
    doc: A text at one step. A tensor of several gives a row for each.
    rows: >-
      for event in msg for v in event.summary.value if plugins.get(v.tag) == "text"
      for text in v.tensor.string_val
    columns:
      tag: v.tag
      step: event.step
      wall_time: timestamp(event.wall_time)
      text: text.decode()

  histograms:
    doc: A distribution at one step.
    rows: >-
      for event in msg for v in event.summary.value
      if has(v.histo) or (has(v.tensor) and plugins.get(v.tag) == "histograms")
    let:
      # As a tensor, each bucket is its two ends and its count.
      buckets: elements(v.tensor)
    columns:
      tag: v.tag
      step: event.step
      wall_time: timestamp(event.wall_time)
      count: v.histo.num if has(v.histo) else sum(buckets[2::3])
      min: v.histo.min if has(v.histo) else buckets[0]
      max: v.histo.max if has(v.histo) else buckets[-2]
      sum: v.histo.sum if has(v.histo) else None
      sum_squares: v.histo.sum_squares if has(v.histo) else None
      limits:
        doc: The upper end of each bucket.
        value: v.histo.bucket_limit if has(v.histo) else buckets[1::3]
      counts: v.histo.bucket if has(v.histo) else buckets[2::3]

  losses:
    doc: The scalars that have "loss" in their tag.
    rows: for event in msg for v in event.summary.value if "loss" in v.tag.lower() and is_scalar(v)
    columns:
      tag: v.tag
      step: event.step
      value: scalar(v)
    show: first
    chart:
      kind: line
      x: step
      y: [value]
      per: tag
      title: Loss by step
