tool: overview_page
doc: The summary of a profile, with its top ops, step times, machines and advice.
input: tensorflow.profiler.OverviewPage
files: ["*overview_page.pb"]
meta: {hosts: only_all}

# The profiler's page finds its seven tables by position.
tables:
  top_ops:
    doc: The ops that took the most device time.
    rows: for op in msg.analysis.top_device_ops
    columns:
      selfTimePercent: {label: Time (%), value: op.self_time_fraction, unit: fraction}
      cumulativeTimePercent: {label: Cumulative time (%), value: op.cumulative_time_fraction, unit: fraction}
      category: {label: Category, value: op.category}
      operation: {label: Operation, value: op.name}
      flopRate: {label: GFLOPs/Sec, value: op.flop_rate}
      tcEligibility: {label: TensorCore eligibility, value: op.is_op_tensorcore_eligible}
      tcUtilization: {label: Op is using TensorCore, value: op.is_op_using_tensorcore}
    properties:
      host_tf_op_percent: {text: "{msg.analysis.host_tf_op_percent:.1f}%"}
      device_tf_op_percent: {text: "{msg.analysis.device_tf_op_percent:.1f}%"}
      host_op_time_eager_percent: {text: "{msg.analysis.host_op_time_eager_percent:.1f}%"}
      device_op_time_eager_percent: {text: "{msg.analysis.device_op_time_eager_percent:.1f}%"}
      device_compute_16bit_percent: {text: "{msg.analysis.device_compute_16bit_percent:.1f}%"}
      device_compute_32bit_percent: {text: "{msg.analysis.device_compute_32bit_percent:.1f}%"}
      remark_text: msg.analysis.remark_text
      remark_color: {value: msg.analysis.remark_color, show: never}
      mxu_utilization_percent: {text: "{msg.analysis.mxu_utilization_percent:.1f}%"}
    chart: {kind: bar, x: operation, y: [selfTimePercent], top: 20, title: Top ops by share of device time}
  steps: {use: step_table(msg.input_analysis), when: not msg.input_analysis.tag, show: first}
  tpu_steps: {use: tpu_step_table(msg.input_analysis), when: msg.input_analysis.tag, show: first}
  run_environment:
    doc: Each host of the job.
    rows: for job in run.host_dependent_job_info
    let:
      run: msg.run_environment
      per_host: >-
        f" (num tasks per host = {run.task_count / run.host_count})"
        if run.task_count > 0 and run.host_count > 0 else ""
      replicas: >-
        f" (Replica count = {run.replica_count}, num cores per replica = {run.num_cores_per_replica})"
        if run.replica_count > 0 and run.num_cores_per_replica > 0 else ""
    columns:
      host_id: job.host_id
      command_line: job.command_line
      start_time: {value: timestamp(job.start_time), type: string}
      bns_address: job.bns_address
    properties:
      host_count: count_or_unknown(run.host_count)
      task_count: count_or_unknown(run.task_count) + per_host
      device_type: run.device_type
      device_core_count: count_or_unknown(run.device_core_count) + replicas
  recommendations:
    doc: Where to look next, in the profiler's HTML.
    rows: >-
      for kind, tips in [("faq", advice.faq_tips), ("host", advice.host_tips), ("device", advice.device_tips),
      ("doc", advice.documentation_tips), ("inference", advice.inference_tips)]
      for tip in tips
    let:
      advice: msg.recommendation
      verdict: coalesce(unpack(advice.recommendation, GenericRecommendation), default(GenericRecommendation))
    columns:
      tip_type: kind
      link: {value: tip.link, markup: true}
    properties:
      bottleneck: {value: advice.bottleneck, show: never}
      statement: {value: advice.statement, show: first, markup: true}
      device_collectives_bottleneck: {value: verdict.device_collectives_bottleneck, show: never}
      device_collectives_statement: {value: verdict.device_collectives_statement, show: first, markup: true}
      kernel_launch_bottleneck: {value: verdict.kernel_launch_bottleneck, show: never}
      kernel_launch_statement: {value: verdict.kernel_launch_statement, show: first, markup: true}
      all_other_bottleneck: {value: verdict.all_other_bottleneck, show: never}
      all_other_statement: {value: verdict.all_other_statement, show: first, markup: true}
      precision_statement: {value: verdict.precision_statement, show: first, markup: true}
  inference_latency:
    doc: The latency of inference requests, on average and at each percentile.
    when: msg.inference_latency.latency_breakdowns
    placeholder: true
    rows: for percentile, latency in [("Avg", last(breakdowns))] + percentiles
    let:
      breakdowns: msg.inference_latency.latency_breakdowns
      percentiles: '[(f"{p:.1f}", breakdowns[n]) for n, p in enumerate(msg.inference_latency.percentile_numbers)]'
    columns:
      percentile: {label: Percentile, value: percentile}
      hostTimeMs: {label: Host Time (ms), value: latency.host_latency_us / 1e3, unit: ms}
      deviceTimeMs: {label: Device Time (ms), value: latency.device_latency_us / 1e3, unit: ms}
      communicationTimeMs:
        label: Host-Device Communication Time (ms)
        value: latency.communication_latency_us / 1e3
        unit: ms
      totalTimeMs: {label: Total Time (ms), value: latency.total_latency_us / 1e3, unit: ms}
    chart: {kind: stacked_bar, x: percentile, y: [hostTimeMs, deviceTimeMs, communicationTimeMs], title: Latency}
  unused: {placeholder: true}
  diagnostics:
    use: diagnostics_table(msg.diagnostics)

functions:
  count_or_unknown:
    args: {count: int}
    value: str(count) if count >= 0 else "unknown"
