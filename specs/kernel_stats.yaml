tool: kernel_stats
doc: Time and launch settings of GPU kernels.
input: tensorflow.profiler.KernelStatsDb
files: ["*kernel_stats.pb"]
meta: {hosts: all}
params:
  top:
    type: int | None
    default: None
    doc: How many of the first kernels to keep.

tables:
  kernels:
    doc: Each kernel, by the op that launched it and its launch settings.
    rows: for rank, kernel in enumerate(msg.reports, 1)
    limit: params.top
    columns:
      rank: {label: Rank, value: rank}
      kernel_name: {label: Kernel Name, value: kernel.name}
      registers_per_thread: {label: Registers per thread, value: kernel.registers_per_thread}
      shmem_bytes: {label: Shared Mem bytes, value: kernel.static_shmem_bytes + kernel.dynamic_shmem_bytes, unit: bytes}
      block_dim: {label: Block dim, value: 'join(kernel.block_dim[:3], ",")'}
      grid_dim: {label: Grid dim, value: 'join(kernel.grid_dim[:3], ",")'}
      occupancy_pct: {label: Occupancy %, value: float(kernel.occupancy_pct), unit: percent}
      is_op_tensor_core_eligible: {label: Op is TensorCore eligible, value: kernel.is_op_tensor_core_eligible}
      is_kernel_using_tensor_core: {label: Kernel uses TensorCore, value: kernel.is_kernel_using_tensor_core}
      op_name: {label: Op Name, value: kernel.op_name}
      occurrences: {label: Occurrences, value: kernel.occurrences, total: sum}
      total_duration_us: {label: Total Duration (us), value: kernel.total_duration_ns / 1000, unit: us, total: sum}
      avg_duration_us: {label: Avg Duration (us), value: kernel.total_duration_ns / kernel.occurrences / 1000, unit: us}
      min_duration_us: {label: Min Duration (us), value: kernel.min_duration_ns / 1000, unit: us, total: min}
      max_duration_us: {label: Max Duration (us), value: kernel.max_duration_ns / 1000, unit: us, total: max}
    chart: {kind: bar, x: kernel_name, y: [total_duration_us], top: 20, title: Top kernels by total duration}
