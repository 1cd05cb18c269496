tool: input_pipeline_analyzer
doc: Where the time of each step goes, and whether the input holds it up.
input: tensorflow.profiler.InputPipelineAnalysisResult
files: ["*input_pipeline.pb"]

tables:
  steps: {use: step_table(msg)}
  input_ops:
    rows: for op in msg.input_op_details
    columns:
      opName: {label: Input Op, value: op.op_name}
      count: {label: Count, value: op.count}
      timeInMs: {label: Total Time (in ms), value: op.time_in_ms}
      timeInPercent: {label: Total Time (as % of total input-processing time), value: op.time_in_percent / 100}
      selfTimeInMs: {label: Total Self Time (in ms), value: op.self_time_in_ms}
      selfTimeInPercent:
        label: Total Self Time (as % of total input-processing time)
        value: op.self_time_in_percent / 100
      category: {label: Category, value: op.category}
    properties:
      enqueue_us: {text: "{msg.input_time_breakdown.enqueue_us:.3f}"}
      demanded_file_read_us: {text: "{msg.input_time_breakdown.demanded_file_read_us:.3f}"}
      advanced_file_read_us: {text: "{msg.input_time_breakdown.advanced_file_read_us:.3f}"}
      preprocessing_us: {text: "{msg.input_time_breakdown.preprocessing_us:.3f}"}
      # The profiler's page reads it under this spelling.
      unclassified_nonequeue_us: {text: "{msg.input_time_breakdown.unclassified_non_enqueue_us:.3f}"}
  recommendations:
    rows: for link in msg.recommendation.details
    columns:
      link: link
  diagnostics:
    use: diagnostics_table(msg.diagnostics)
