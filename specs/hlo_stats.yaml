tool: hlo_stats
doc: Time and throughput of the ops of compiled XLA programs.
input: tensorflow.profiler.hlo_stats.HloStatsDatabase
unset: default
files: ["*hlo_stats.pb"]
json: table
params:
  top:
    type: int | None
    default: None
    doc: How many of the first ops to keep.

tables:
  ops:
    doc: Each HLO op.
    rows: for op in msg.hlo_stats_record
    limit: params.top
    columns:
      rank: {label: Rank, value: op.rank}
      program_id: {label: Program id, value: op.program_id, type: string}
      category: {label: HLO op category, value: op.hlo_category}
      hlo_op_name: {label: HLO op name, value: 'op.hlo_expression.partition(" = ")[0].removeprefix("%")'}
      hlo_op_expression: {label: HLO op text, value: op.hlo_expression}
      tf_op_name: {label: Framework op name, value: op.tf_op_name}
      occurrences: {label: "#Occurrences", value: op.occurrences, total: sum}
      total_time: {label: Total time (us), value: op.total_time_in_us, unit: us}
      avg_time: {label: Avg. time (us), value: op.avg_time_in_us, unit: us}
      total_self_time: {label: Total self time (us), value: op.total_self_time_in_us, unit: us, total: sum}
      avg_self_time: {label: Avg. self time (us), value: op.avg_self_time_in_us, unit: us}
      total_self_time_percent: {label: Total self time (%), value: op.total_self_time_as_fraction, unit: fraction}
      cumulative_total_self_time_percent:
        label: Cumulative total self time (%)
        value: op.cumulative_total_self_time_as_fraction
        unit: fraction
      dma_stall_percent: {label: "%time stalled by DMA", value: op.dma_stall_fraction, unit: fraction}
      model_flop_rate: {label: Model GFLOP/s, value: op.model_flop_rate}
      normalized_flop_rate: {label: Normalized GFLOP/s, value: op.measured_flop_rate}
      measured_memory_bw: {label: Measured memory BW (GiB/s), value: op.measured_memory_bw}
      hbm_bw: {label: HBM BW (GiB/s), value: op.hbm_bw}
      cmem_read_bw: {label: CMEM Read BW (GiB/s), value: op.cmem_read_bw}
      cmem_write_bw: {label: CMEM Write BW (GiB/s), value: op.cmem_write_bw}
      operational_intensity: {label: Operational intensity (FLOPS/Byte), value: op.operational_intensity}
      bound_by: {label: Bound by, value: op.bound_by}
      hlo_rematerialization: {label: Rematerialization, value: yes_or_no(op.rematerialization)}
      outside_compilation: {label: Outside Compilation, value: yes_or_no(op.outside_compilation)}
      autotuned: {label: Autotuned, value: yes_or_no(op.autotuned)}
    chart: {kind: bar, x: hlo_op_name, y: [total_self_time], top: 20, title: Top ops by self time}

functions:
  yes_or_no: {args: {flag: bool}, value: '"Yes" if flag else "No"'}
