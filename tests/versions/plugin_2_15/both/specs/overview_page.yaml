tool: overview_page
doc: The summary of a profile, with its top ops, step times, machines and advice.
input: tensorflow.profiler.OverviewPage
files: ["*overview_page.pb"]

# The profiler's page finds its seven tables by position.
tables:
  top_ops:
    rows: for op in msg.analysis.top_device_ops
    columns:
      selfTimePercent: {label: Time (%), value: op.self_time_fraction}
      cumulativeTimePercent: {label: Cumulative time (%), value: op.cumulative_time_fraction}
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
      remark_color: msg.analysis.remark_color
      mxu_utilization_percent: {text: "{msg.analysis.mxu_utilization_percent:.1f}%"}
  steps: {use: step_table(msg.input_analysis)}
  run_environment:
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
    rows: >-
      for kind, tips in [("faq", advice.faq_tips), ("host", advice.host_tips), ("device", advice.device_tips),
      ("doc", advice.documentation_tips), ("inference", advice.inference_tips)]
      for tip in tips
    let:
      advice: msg.recommendation
      verdict: coalesce(unpack(advice.recommendation, GenericRecommendation), default(GenericRecommendation))
    columns:
      tip_type: kind
      link: tip.link
    properties:
      bottleneck: advice.bottleneck
      statement: advice.statement
      device_collectives_bottleneck: verdict.device_collectives_bottleneck
      device_collectives_statement: verdict.device_collectives_statement
      kernel_launch_bottleneck: verdict.kernel_launch_bottleneck
      kernel_launch_statement: verdict.kernel_launch_statement
      all_other_bottleneck: verdict.all_other_bottleneck
      all_other_statement: verdict.all_other_statement
      precision_statement: verdict.precision_statement
  fifth: {placeholder: true}
  sixth: {placeholder: true}
  diagnostics:
    use: diagnostics_table(msg.diagnostics)

functions:
  count_or_unknown:
    args: {count: int}
    value: str(count) if count >= 0 else "unknown"
