tool: step_stats
doc: The time and memory that each node took in one traced `Session.run`.
input: tensorflow.StepStats
inside: [RunMetadata.step_stats]
files: ["*step_stats.pb", "*run_metadata.pb"]
meta: {backend: false}
params:
  top:
    type: int | None
    default: None
    doc: How many of the slowest rows of `ops` to keep.

let:
  origin: min(node.all_start_micros for device in msg.dev_stats for node in device.node_stats)
  # An allocator may serve several devices, but each task has its own.
  uses: >-
    [(device.device.rpartition("/")[0], node.node_name, use)
    for device in msg.dev_stats for node in device.node_stats for use in node.memory]
  several_tasks: len({task for task, _, _ in uses}) > 1
  allocators: >-
    groups((f"{task} {use.allocator_name}" if several_tasks else use.allocator_name, (node, use))
    for task, node, use in uses)
  levels: "{allocator: live_bytes(users) for allocator, users in allocators}"

tables:
  nodes:
    doc: One run of a node, or of a GPU kernel.
    rows: for device in msg.dev_stats for node in device.node_stats
    let:
      outputs: (output.tensor_description for output in node.output)
      stats: node.memory_stats
    columns:
      device: device.device
      node: node.node_name
      op: node_and_op(device.device, node)[1]
      start_us: {value: node.all_start_micros - origin, unit: us}
      duration_us: {value: node.all_end_rel_micros, unit: us}
      compute_us: {value: node.op_end_rel_micros - node.op_start_rel_micros, unit: us}
      duration_ns: {value: node.all_end_rel_nanos if node.all_start_nanos else None, unit: ns}
      thread_id: node.thread_id
      allocated_bytes: {value: sum(use.total_bytes for use in node.memory), unit: bytes, total: sum}
      peak_bytes: {value: sum(use.peak_bytes for use in node.memory), unit: bytes, total: max}
      temp_bytes: {value: stats.temp_memory_size + stats.device_temp_memory_size, unit: bytes}
      persistent_bytes:
        value: stats.persistent_memory_size + stats.device_persistent_memory_size
        unit: bytes
      output_bytes:
        value: sum(tensor.allocation_description.requested_bytes for tensor in outputs)
        unit: bytes
      outputs: join((f"{dtype_text(t.dtype)}{shape_text(t.shape)}" for t in outputs), ", ")
    properties:
      first_start_us: origin
  ops:
    doc: All nodes of one op type on one device, the slowest first.
    rows: >-
      for device, runs in groups((d.device, n) for d in msg.dev_stats for n in d.node_stats)
      for op, nodes in groups((node_and_op(device, node)[1], node) for node in runs)
    let:
      device_us: sum(node.all_end_rel_micros for node in runs)
      total: sum(node.all_end_rel_micros for node in nodes)
      slowest: "max(nodes, key=lambda node: (node.all_end_rel_micros, node.node_name))"
    columns:
      device: device
      op: op
      # A GPU's kernel is on its stream and again on `stream:all`, so counts and times have no sum.
      count: len(nodes)
      total_us: {value: total, unit: us}
      percent: {value: 100 * total / device_us, unit: percent}
      mean_us: {value: total / len(nodes), unit: us}
      max_us: {value: slowest.all_end_rel_micros, unit: us, total: max}
      slowest_node: slowest.node_name
      allocated_bytes: {value: sum(use.total_bytes for node in nodes for use in node.memory), unit: bytes, total: sum}
    order_by: total_us desc
    limit: params.top
    chart: {kind: bar, x: op, y: [total_us], by: device, top: 20, title: Slowest ops}
  allocators:
    doc: An allocator, the one with the highest peak first.
    rows: for allocator, users in allocators
    let:
      peak: "max(levels[allocator], key=lambda level: level[2])"
      largest: max((use.total_bytes, node) for node, use in users)
    columns:
      allocator: allocator
      peak_bytes: {value: "coalesce(peak[2], max(use.peak_bytes for _, use in users))", unit: bytes, total: max}
      peak_us: {value: "peak[0] - origin", unit: us}
      peak_node: peak[1]
      in_use_bytes: {value: "max(use.allocator_bytes_in_use for _, use in users) or None", unit: bytes}
      total_bytes: {value: "sum(use.total_bytes for _, use in users)", unit: bytes, total: sum}
      largest_node: largest[1]
      largest_bytes: {value: "largest[0]", unit: bytes, total: max}
    order_by: peak_bytes desc
  memory:
    doc: What an allocator holds for this step, after an allocation or a free.
    rows: for allocator, steps in levels.items() for time, node, live in steps
    columns:
      allocator: allocator
      time_us: {value: time - origin, unit: us}
      live_bytes: {value: live, unit: bytes, total: max}
      node: node
    chart: {kind: line, x: time_us, y: [live_bytes], by: allocator, title: Memory over time}

trace:
  processes:
    - pid: 0
      name: {text: Allocators}
      counters:
        rows: for allocator, steps in levels.items() for time, _, live in steps
        name: allocator
        start: time
        args: {bytes: live}
    - rows: for pid, device in enumerate(msg.dev_stats, 1)
      pid: pid
      name: device.device
      events:
        rows: for node, lane in zip(device.node_stats, lanes(spans))
        let:
          spans: ((n.all_start_micros, n.all_end_rel_micros) for n in device.node_stats)
          named: node_and_op(device.device, node)
        tid: lane + 1
        name: named[1]
        category: {text: Op}
        start: node.all_start_micros
        duration: node.all_end_rel_micros
        args: {name: "named[0]", op: "named[1]", label: node.timeline_label}

functions:
  live_bytes:
    doc: Each allocation and free in order of time, as its time, its node and the bytes then held.
    args: {users: "list[tuple[str, AllocatorMemoryUsed]]"}
    let:
      changes: >-
        sorted([(record.alloc_micros, node, record.alloc_bytes) for node, use in users
        for record in use.allocation_records], key=lambda change: change[0])
      totals: accumulate(size for _, _, size in changes)
    value: ((time, node, total) for (time, node, _), total in zip(changes, totals))
  node_and_op:
    doc: From a node's label `name = Op(...)`, or a GPU kernel's `kernel@@name:Op#...` or name.
    args: {device: str, node: NodeExecStats}
    let:
      call: node.timeline_label.rpartition(" = ")[2] if " = " in node.timeline_label else ""
      op: node.node_name if node.node_name == "RecvTensor" else call.partition("(")[0]
      kernel: (node.timeline_label.partition("@@")[2] or node.node_name).partition("#")[0].split(":")
      on_gpu: ("/stream:" in device or "/memcpy" in device)
    value: (kernel[0], kernel[1] or "unknown") if on_gpu else (node.node_name, op or "unknown")
