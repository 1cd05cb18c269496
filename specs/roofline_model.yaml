tool: roofline_model
doc: How near each op comes to the limits of its device's compute and memory.
input: tensorflow.profiler.roofline_model.RooflineModelDatabase
unset: default
files: ["*roofline_model.pb"]

let:
  gpu: '"GPU" in msg.device_type'

tables:
  ops:
    when: not gpu
    use: roofline_ops(msg.roofline_model_record, True)
    properties:
      device_type: msg.device_type
      megacore: {value: str(int(msg.megacore)), show: never}
      has_cmem: {value: str(int(msg.has_cmem)), show: never}
      has_merged_vmem: {value: str(int(msg.has_merged_vmem)), show: never}
      peak_flop_rate: str(msg.peak_flop_rate)
      peak_hbm_bw: str(msg.peak_hbm_bw)
      peak_cmem_read_bw: str(msg.peak_cmem_read_bw)
      peak_cmem_write_bw: str(msg.peak_cmem_write_bw)
      peak_vmem_read_bw: str(msg.peak_vmem_read_bw)
      peak_vmem_write_bw: str(msg.peak_vmem_write_bw)
      hbm_ridge_point: {value: "str(ridge_point(msg.peak_flop_rate, msg.peak_hbm_bw))", show: never}
      cmem_read_ridge_point: {value: "str(ridge_point(msg.peak_flop_rate, msg.peak_cmem_read_bw))", show: never}
      cmem_write_ridge_point: {value: "str(ridge_point(msg.peak_flop_rate, msg.peak_cmem_write_bw))", show: never}
      vmem_read_ridge_point: {value: "str(ridge_point(msg.peak_flop_rate, msg.peak_vmem_read_bw))", show: never}
      vmem_write_ridge_point: {value: "str(ridge_point(msg.peak_flop_rate, msg.peak_vmem_write_bw))", show: never}
    chart: &roofline
      kind: scatter
      title: Roofline. An op under a slope is bound by memory, and one under the level part by compute
      x: bottleneck_operational_intensity
      y: [measured_flop_rate]
      by: bound_by
      log_x: true
      log_y: true
      # Each op has a row for each span of time, with and without infeed. `Program` sums them up.
      where: {step: Total, include_infeed_outfeed: true}
      except: {category: Program, operation: IDLE}
      zeros: {note: These ops do no arithmetic that the profiler counts., share_of: total_self_time}
      roofs:
        HBM roof: {x: hbm_ridge_point, y: peak_flop_rate}
        CMEM read roof: {x: cmem_read_ridge_point, y: peak_flop_rate}
        CMEM write roof: {x: cmem_write_ridge_point, y: peak_flop_rate}
        VMEM read roof: {x: vmem_read_ridge_point, y: peak_flop_rate}
        VMEM write roof: {x: vmem_write_ridge_point, y: peak_flop_rate}
  gpu_ops:
    when: gpu
    use: roofline_ops(msg.roofline_model_record, False)
    # A GPU reports its shared memory and L1 cache in the fields for VMEM writes.
    rename:
      vmem_write_bw: {label: SHM/L1 BW (GiB/s)}
      vmem_write_operational_intensity: {label: SHM/L1 Operational Intensity (FLOP/Byte)}
    properties:
      device_type: msg.device_type
      has_cmem: {value: msg.has_cmem, show: never}
      has_merged_vmem: {value: msg.has_merged_vmem, show: never}
      peak_flop_rate: msg.peak_flop_rate
      peak_hbm_bw: msg.peak_hbm_bw
      peak_shml1_write_bw: msg.peak_vmem_write_bw
      hbm_ridge_point: {value: "ridge_point(msg.peak_flop_rate, msg.peak_hbm_bw)", show: never}
      shml1_write_ridge_point: {value: "ridge_point(msg.peak_flop_rate, msg.peak_vmem_write_bw)", show: never}
    chart:
      <<: *roofline
      roofs:
        HBM roof: {x: hbm_ridge_point, y: peak_flop_rate}
        SHM/L1 roof: {x: shml1_write_ridge_point, y: peak_flop_rate}
  diagnostics:
    use: diagnostics_table(msg.diagnostics)
    rename: {severity: {label: Severity}, message: {label: Message}}

layouts:
  roofline_ops:
    doc: Each op, over the whole profile, the average step or one step.
    args: {records: "list[RooflineModelRecord]", tpu: bool}
    rows: for op in records
    let:
      spans: '{"INVALID_RECORD_TYPE": "Invalid", "ALL": "Total", "ALL_HW": "Total (HW)", "AVERAGE_STEP": "Average"}'
    # An op has several rows, so no column has a total.
    columns:
      step: {label: Step, value: "spans.get(op.record_type, str(op.step_num))"}
      rank: {label: Rank, value: op.rank}
      category: {label: Category, value: op.hlo_category}
      operation: {label: Operation, value: op.hlo_name}
      occurrences: {label: "# Occurrences", value: op.occurrences}
      total_time: {label: Total Time (us), value: op.total_time_in_us, unit: us}
      avg_time: {label: Avg. time (us), value: op.avg_time_in_us, unit: us}
      total_self_time: {label: Total self time (us), value: op.total_self_time_in_us, unit: us}
      avg_self_time: {label: Avg. self time (us), value: op.avg_self_time_in_us, unit: us}
      total_self_time_percent: {label: Total self time (%), value: op.total_self_time_as_fraction, unit: fraction}
      cumulative_total_self_time_percent:
        label: Cumulative total self time (%)
        value: op.cumulative_total_self_time_as_fraction
        unit: fraction
      dma_stall_percent: {label: "%time stalled by DMA", value: op.dma_stall_fraction, when: tpu, unit: fraction}
      measured_flop_rate: {label: Normalized FLOP Rate (GFLOP/s), value: op.measured_flop_rate}
      model_flop_rate: {label: Model FLOP Rate (GFLOP/s), value: op.model_flop_rate}
      measured_memory_bw: {label: Memory BW (GiB/s), value: op.measured_memory_bw}
      hbm_bw: {label: HBM BW (GiB/s), value: op.hbm_bw}
      cmem_read_bw: {label: CMEM Read BW (GiB/s), value: op.cmem_read_bw, when: tpu}
      cmem_write_bw: {label: CMEM Write BW (GiB/s), value: op.cmem_write_bw, when: tpu}
      vmem_read_bw: {label: VMEM Read BW (GiB/s), value: op.vmem_read_bw, when: tpu}
      vmem_write_bw: {label: VMEM Write BW (GiB/s), value: op.vmem_write_bw}
      operational_intensity: {label: Operational Intensity (FLOP/Byte), value: op.operational_intensity}
      hbm_operational_intensity: {label: HBM Operational Intensity (FLOP/Byte), value: op.hbm_operational_intensity}
      cmem_read_operational_intensity:
        label: CMEM Read Operational Intensity (FLOP/Byte)
        value: op.cmem_read_operational_intensity
        when: tpu
      cmem_write_operational_intensity:
        label: CMEM Write Operational Intensity (FLOP/Byte)
        value: op.cmem_write_operational_intensity
        when: tpu
      vmem_read_operational_intensity:
        label: VMEM Read Operational Intensity (FLOP/Byte)
        value: op.vmem_read_operational_intensity
        when: tpu
      vmem_write_operational_intensity:
        label: VMEM Write Operational Intensity (FLOP/Byte)
        value: op.vmem_write_operational_intensity
      bottleneck_operational_intensity:
        label: Bottleneck Operational Intensity (FLOP/Byte)
        value: op.bottleneck_operational_intensity
      bound_by: {label: Bound by, value: op.bound_by}
      total_time_per_core: {label: Total Time per core (us), value: op.total_time_per_core_in_us, unit: us}
      total_time_in_percentage: {label: Total Time (%), value: op.total_time_in_percentage, unit: fraction}
      optimal_flop_rate: {label: Optimal FLOP Rate (GFLOP/s), value: op.optimal_flop_rate}
      roofline_efficiency: {label: Roofline efficiency (%), value: op.roofline_efficiency, unit: fraction}
      compute_efficiency: {label: FLOP Rate / Peak (%), value: op.flop_rate_relative_to_hw_limit, unit: fraction}
      max_mem_bw_utilization:
        label: Max memory (cmem or hbm) bandwidth utilization (%)
        value: op.memory_bw_relative_to_hw_limit
        unit: fraction
      include_infeed_outfeed: {label: Include Infeed/Outfeed, value: op.include_infeed_outfeed}
      hlo_module_id: {label: Program ID, value: op.hlo_module_id, type: string}

functions:
  ridge_point:
    doc: The FLOP per byte above which compute is the limit, and no longer memory.
    args: {gigaflops: float, gibibytes: float}
    value: gigaflops / (gibibytes * (2 ** 30 / 1e9)) if gibibytes else 0.0
