functions:
  dtype_text:
    doc: A data type as `float` or `int32`; null if it is unknown.
    args: {dtype: tensorflow.DataType}
    value: None if dtype == "DT_INVALID" else dtype.removeprefix("DT_").lower()
  shape_text:
    doc: A shape as `[32, ?]`, where `?` is an unknown size or rank.
    args: {shape: tensorflow.TensorShapeProto}
    let:
      sizes: (str(dim.size) if dim.size >= 0 else "?" for dim in shape.dim)
    value: '"?" if shape.unknown_rank else "[" + join(sizes, ", ") + "]"'
