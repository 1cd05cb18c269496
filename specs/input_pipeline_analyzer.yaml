tool: input_pipeline_analyzer
doc: Where the time of each step goes, and whether the input holds it up.
input: tensorflow.profiler.InputPipelineAnalysisResult
files: ["*input_pipeline.pb"]
meta: {hosts: all}

tables:
  steps: {use: step_table(msg), when: not msg.tag}
  tpu_steps: {use: tpu_step_table(msg), when: msg.tag}
  max_infeed_cores:
    doc: The TPU core that waited longest for input, with a column for each step.
    when: msg.tag
    rows: for heading in ["Step Number", "Core Name"]
    columns:
      index: {label: Index, value: heading}
      steps:
        each: for n, step in enumerate(unpack(msg.step_details, PerTpuStepDetails))
        id: "{n}"
        label: "{n}"
        value: str(step.step_number) if heading == "Step Number" else step.max_infeed_time_core_name
  input_ops:
    doc: Each input op on the host.
    rows: for op in msg.input_op_details
    columns:
      opName: {label: Input Op, value: op.op_name}
      count: {label: Count, value: op.count, total: sum}
      timeInMs: {label: Total Time (in ms), value: op.time_in_ms, unit: ms}
      timeInPercent:
        label: Total Time (as % of total input-processing time)
        value: op.time_in_percent / 100
        unit: fraction
      selfTimeInMs: {label: Total Self Time (in ms), value: op.self_time_in_ms, unit: ms, total: sum}
      selfTimeInPercent:
        label: Total Self Time (as % of total input-processing time)
        value: op.self_time_in_percent / 100
        unit: fraction
      category: {label: Category, value: op.category}
    properties:
      enqueue_us: {text: "{msg.input_time_breakdown.enqueue_us:.3f}"}
      demanded_file_read_us: {text: "{msg.input_time_breakdown.demanded_file_read_us:.3f}"}
      advanced_file_read_us: {text: "{msg.input_time_breakdown.advanced_file_read_us:.3f}"}
      preprocessing_us: {text: "{msg.input_time_breakdown.preprocessing_us:.3f}"}
      # The profiler's page reads it under this spelling.
      unclassified_nonequeue_us: {text: "{msg.input_time_breakdown.unclassified_non_enqueue_us:.3f}"}
    chart: {kind: bar, x: opName, y: [selfTimeInMs], top: 20, title: Top input ops by self time}
  recommendations:
    doc: Advice on the input pipeline, in the profiler's HTML.
    rows: for link in msg.recommendation.details
    columns:
      link: {value: link, markup: true}
  diagnostics:
    use: diagnostics_table(msg.diagnostics)
