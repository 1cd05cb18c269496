tool: op_performance
doc: The cost of each op of a graph, as TensorFlow's Grappler measured or estimated it.
input: tensorflow.OpPerformanceList
files: ["*op_performance.pb"]
meta: {backend: false}
params:
  top:
    type: int | None
    default: None
    doc: How many of the costliest op types to keep.

tables:
  ops:
    doc: An op of the graph.
    rows: for item in msg.op_performance
    let:
      memory: item.op_memory
    columns:
      node: item.node
      op: item.op.op
      device: item.op.device.type
      compute_cost_ns: {value: item.compute_cost, unit: ns, total: sum}
      compute_time_ns: {value: item.compute_time, unit: ns, total: sum}
      memory_time_ns: {value: item.memory_time, unit: ns, total: sum}
      compute_efficiency: item.compute_efficiency
      memory_efficiency: item.memory_efficiency
      input_dtypes: join((dtype_text(t.dtype) or "?" for t in item.op.inputs), ", ")
      input_shapes: join((shape_text(t.shape) for t in item.op.inputs), ", ")
      output_dtypes: join((dtype_text(t.dtype) or "?" for t in item.op.outputs), ", ")
      output_shapes: join((shape_text(t.shape) for t in item.op.outputs), ", ")
      output_bytes: {value: sum(memory.output_memory), unit: bytes, total: sum}
      # Older releases wrote a device's share in fields of its own.
      temp_bytes:
        value: memory.temp_memory + memory.device_temp_memory or item.temporary_memory_size
        unit: bytes
      persistent_bytes: {value: memory.persistent_memory + memory.device_persistent_memory, unit: bytes, total: sum}
  op_types:
    doc: All ops of one type, the costliest first.
    rows: for op, items in groups((item.op.op, item) for item in msg.op_performance)
    let:
      cost: sum(item.compute_cost for item in items)
      all_costs: sum(item.compute_cost for item in msg.op_performance)
    columns:
      op: op
      nodes: {value: len(items), total: sum}
      compute_cost_ns: {value: cost, unit: ns, total: sum}
      percent: {value: 100 * cost / all_costs, unit: percent}
    order_by: compute_cost_ns desc
    limit: params.top
    chart: {kind: bar, x: op, y: [compute_cost_ns], top: 20, title: Costliest op types}
