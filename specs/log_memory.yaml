tool: log_memory
doc: Allocations and frees, from the `__LOG_MEMORY__` lines of a TensorFlow log.
input: profile_tables.MemoryLog
reader: read_memory_log
files: ["*log_memory.log"]
meta: {backend: false}
params:
  top:
    type: int | None
    default: None
    doc: How many of the largest rows of `kernels` to keep.

let:
  events: replay_memory_log(msg)
  origin: min(event.time_us for event in events)
  allocators: groups((coalesce(e.allocator, ""), e) for e in events if e.allocator)
  peaks: "{allocator: max(own, key=lambda e: e.live_bytes) for allocator, own in allocators}"

tables:
  events:
    doc: A record of the log.
    rows: for event in events
    columns:
      line: event.line
      time: timestamp(event.time_us, "us")
      seconds: {value: (event.time_us - origin) / 1e6, unit: s}
      kind: event.kind
      step_id: event.step_id
      # For a step, its handle. For a free, the kernel that allocated.
      kernel: event.kernel
      allocator: event.allocator
      allocation_id: event.allocation_id
      bytes: {value: event.size, unit: bytes}
      live_bytes: {value: event.live_bytes, unit: bytes, total: max}
      dtype: dtype_text(event.tensor.dtype)
      shape: shape_text(event.tensor.shape)
    properties:
      cut_off_line: msg.cut_off_line or None
    chart:
      - {kind: line, x: seconds, y: [live_bytes], by: allocator, title: Memory over time}
      - {kind: line, x: line, y: [live_bytes], by: allocator, title: Memory along the log}
  allocators:
    doc: An allocator, the one with the highest peak first.
    rows: for allocator, own in allocators
    let:
      peak: peaks[allocator]
      sizes: (e.size for e in own if e.kind.endswith("_allocation"))
      frees: (e for e in own if e.kind.endswith("_deallocation"))
    columns:
      allocator: allocator
      peak_bytes: {value: peak.live_bytes, unit: bytes, total: max}
      live_bytes: {value: last(own).live_bytes, unit: bytes}
      peak_time: timestamp(peak.time_us, "us")
      peak_line: peak.line
      peak_step_id: peak.step_id
      peak_kernel: peak.kernel
      allocations: {value: len(sizes), total: sum}
      total_bytes: {value: sum(sizes), unit: bytes, total: sum}
      frees: {value: len(frees), total: sum}
      unmatched_frees: {value: "len([free for free in frees if free.size is None])", total: sum}
    order_by: peak_bytes desc
  kernels:
    doc: What one kernel took from one allocator, the most first.
    rows: >-
      for allocator, own in allocators
      for kernel, made in groups((e.kernel, e) for e in own if e.kind.endswith("_allocation"))
    let:
      peak_line: peaks[allocator].line
      largest: "max(made, key=lambda e: e.size)"
    columns:
      kernel: kernel
      allocator: allocator
      allocations: {value: len(made), total: sum}
      total_bytes: {value: sum(e.size for e in made), unit: bytes, total: sum}
      largest_bytes: {value: largest.size, unit: bytes, total: max}
      largest_shape: shape_text(largest.tensor.shape)
      at_peak_bytes:
        value: sum(e.size for e in made if e.line <= peak_line and not e.freed_line <= peak_line)
        unit: bytes
      live_bytes: {value: sum(e.size for e in made if e.freed_line is None), unit: bytes}
    order_by: total_bytes desc
    limit: params.top
    chart: {kind: bar, x: kernel, y: [total_bytes], top: 20, title: Kernels that allocate most}
