tool: framework_op_stats
formerly: [tensorflow_stats]
doc: Time by framework op, on the device and on the host.
input: tensorflow.profiler.TfStatsDatabase
files: ["*tensorflow_stats.pb"]
meta: {hosts: all}
params:
  top:
    type: int | None
    default: None
    doc: How many of the first ops to keep. The device's come before the host's.

tables:
  with_idle:
    doc: Each op, with idle time counted as one.
    use: framework_ops(msg.with_idle, msg.device_type)
    limit: params.top
  without_idle:
    doc: Each op, with shares of the busy time only.
    use: framework_ops(msg.without_idle, msg.device_type)
    limit: params.top
    chart: {kind: bar, x: operation, y: [total_self_time], top: 20, title: Top ops by self time}

layouts:
  framework_ops:
    args: {stats: TfStatsTable, device_type: str}
    rows: for op in stats.tf_stats_record
    columns:
      rank: {label: Rank, value: op.rank}
      host_or_device: {label: Host/device, value: op.host_or_device}
      type: {label: Type, value: op.op_type}
      operation: {label: Operation, value: op.op_name}
      occurrences: {label: "#Occurrences", value: op.occurrences, total: sum}
      total_time: {label: Total time (us), value: op.total_time_in_us, unit: us}
      avg_time: {label: Avg. time (us), value: op.avg_time_in_us, unit: us}
      total_self_time: {label: Total self-time (us), value: op.total_self_time_in_us, unit: us, total: sum}
      avg_self_time: {label: Avg. self-time (us), value: op.avg_self_time_in_us, unit: us}
      device_total_self_time_percent:
        label: Total self-time on Device (%)
        value: op.device_total_self_time_as_fraction
        unit: fraction
      device_cumulative_total_self_time_percent:
        label: Cumulative total-self time on Device (%)
        value: op.device_cumulative_total_self_time_as_fraction
        unit: fraction
      host_total_self_time_percent:
        label: Total self-time on Host (%)
        value: op.host_total_self_time_as_fraction
        unit: fraction
      host_cumulative_total_self_time_percent:
        label: Cumulative total-self time on Host (%)
        value: op.host_cumulative_total_self_time_as_fraction
        unit: fraction
      gpu_tensorcore_utilization:
        label: GPU TensorCore utilization
        value: op.gpu_tensorcore_utilization
        when: device_type == "GPU"
        unit: fraction
