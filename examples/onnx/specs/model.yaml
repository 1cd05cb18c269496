tool: model
doc: What an ONNX model is made of.
input: onnx.ModelProto
files: ["*.onnx"]
examples:
  branch: samples/branch.txtpb

tables:
  nodes:
    doc: A node of the graph, or of a subgraph such as a loop's body.
    rows: for depth, node in descendants(msg.graph, NodeProto)
    columns:
      depth:
        value: depth
        doc: How many nodes it lies inside.
      name: node.name
      op_type: node.op_type
      inputs: node.input
      outputs: node.output

  tensors:
    doc: A stored tensor of the graph or of a subgraph, with the largest first.
    rows: for _, graph in descendants(msg, GraphProto) for tensor in graph.initializer
    columns:
      graph: graph.name
      name: tensor.name
      type: TensorProto.DataType.Name(tensor.data_type)
      shape: tensor.dims
      parameters:
        value: prod(tensor.dims)
        total: sum
    order_by: parameters desc

  op_types:
    doc: The nodes of one type. A tensor that several of them read counts once.
    rows: for op_type, nodes in groups((node.op_type, node) for node in tables.nodes)
    let:
      inputs: "{name for node in nodes for name in node.inputs}"
    columns:
      op_type: op_type
      nodes:
        value: len(nodes)
        total: sum
      parameters: sum(t.parameters for name in inputs for t in tables.tensors if t.name == name)
    order_by: parameters desc, nodes desc
    show: first
    chart:
      kind: bar
      x: op_type
      y: [parameters]
      top: 20
      title: Parameters by op type
