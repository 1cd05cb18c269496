tool: tf_data_bottleneck_analysis
doc: Latency of tf.data input pipelines, and the iterators that cause it.
input: tensorflow.profiler.CombinedTfDataStats
files: ["*tf_data_stats.pb"]
meta: {hosts: only_all}

tables:
  graph:
    doc: Each iterator in each call of a pipeline, as a node of an org chart.
    rows: >-
      for host, stats in msg.tf_data_stats.items()
      for pipeline in stats.input_pipelines.values()
      for rank, call in enumerate(pipeline.stats)
      for iterator_id, work in call.iterator_stats.items()
    let:
      iterator: stats.iterator_metadata.get(iterator_id, default(IteratorMetadata))
    columns:
      host: {label: Host, value: host}
      input_pipeline: {label: Input Pipeline, value: pipeline.metadata.name}
      rank: {label: Rank, value: rank}
      name:
        label: Name
        value: str(iterator_id)
        formatted:
          html: "<div style='padding: 1px;'><b>{iterator.name}</b><br/><div style='text-align: left;'>\
            Start Time: {whole_us(work.start_time_ps)} us<br/>\
            Total Duration: {whole_us(work.duration_ps)} us<br/>\
            Self Duration: {whole_us(work.self_time_ps)} us<br/>\
            # Calls: {work.num_calls}</div></div>"
      parent: {label: Parent, value: str(iterator.parent_id) if iterator.parent_id else ""}
      type:
        label: Type
        doc: 2 for the bottleneck, 1 for another iterator that blocks, and 0 for the rest.
        value: (2 if iterator_id == call.bottleneck_iterator_id else 1) if work.is_blocking else 0
  summary:
    doc: Each pipeline of each host.
    rows: for host, stats in msg.tf_data_stats.items() for pipeline in stats.input_pipelines.values()
    columns:
      host: {label: Host, value: host}
      input_pipeline: {label: Input Pipeline, value: pipeline.metadata.name}
      min: {label: Min (us), value: whole_us(pipeline.min_latency_ps), unit: us, total: min}
      mean: {label: Avg (us), value: whole_us(pipeline.avg_latency_ps), unit: us}
      max: {label: Max (us), value: whole_us(pipeline.max_latency_ps), unit: us, total: max}
      num_calls: {label: "# calls", value: len(pipeline.stats), total: sum}
      num_slow_calls: {label: "# slow calls", value: pipeline.num_slow_calls, total: sum}
  bottlenecks:
    doc: The iterator that holds up each slow pipeline.
    show: first
    rows: for found in msg.bottleneck_analysis
    columns:
      host: {label: Host, value: found.host}
      input_pipeline: {label: Input Pipeline, value: found.input_pipeline}
      max_latency: {label: Max Latency (us), value: whole_us(found.max_latency_ps), unit: us, total: max}
      bottleneck:
        label: Bottleneck
        html: "<u>Iterator Type</u>: <b>{found.iterator_name}</b><br/>\
          <u>Long Name</u>: {found.iterator_long_name}<br/>\
          <u>Latency</u>: {whole_us(found.iterator_latency_ps):,} us"
      suggestion: {label: Suggestion, value: found.suggestion, markup: true}
    properties:
      is_input_bound: {value: str(msg.is_input_bound).lower(), show: never}
      summary_message: {value: msg.summary, show: first}

functions:
  whole_us: {args: {picoseconds: int}, value: int(picoseconds / 1_000_000)}
