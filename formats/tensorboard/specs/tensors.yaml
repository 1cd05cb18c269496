functions:
  is_scalar:
    doc: A tensor of one number is, unless it names another plugin. It needs no earlier event, so it streams.
    args:
      v: tensorboard.Summary.Value
    value: >-
      has(v.simple_value) or (
        v.metadata.plugin_data.plugin_name in ["", "scalars"]
        and v.tensor.dtype not in ["DT_INVALID", "DT_STRING"]
        and all(dimension.size == 1 for dimension in v.tensor.tensor_shape.dim))

  scalar:
    args:
      v: tensorboard.Summary.Value
    value: float(v.simple_value) if has(v.simple_value) else first(elements(v.tensor))

  elements:
    doc: A tensor's numbers as floats. It is null for a type that has no such meaning.
    args:
      tensor: tensorboard.TensorProto
    let:
      kind: tensor.dtype
      packed: tensor.tensor_content
      halves: numbers(packed, "uint16") if packed else tensor.half_val
      octets: numbers(packed or tensor.float8_val, "uint8")
      whole: >-
        numbers(packed, "int32") if kind == "DT_INT32" else
        numbers(packed, "int64") if kind == "DT_INT64" else
        numbers(packed, "int16") if kind == "DT_INT16" else
        numbers(packed, "int8") if kind == "DT_INT8" else
        numbers(packed, "uint64") if kind == "DT_UINT64" else
        numbers(packed, "uint32") if kind == "DT_UINT32" else
        numbers(packed, "uint16") if kind == "DT_UINT16" else
        octets if kind in ["DT_UINT8", "DT_BOOL"] else None
      listed: >-
        tensor.int_val or tensor.int64_val or tensor.uint32_val or tensor.uint64_val
        or [int(flag) for flag in tensor.bool_val]
    value: >-
      [float(x) for x in numbers(packed, "float32") or tensor.float_val] if kind == "DT_FLOAT" else
      (numbers(packed, "float64") or tensor.double_val) if kind == "DT_DOUBLE" else
      [small_float(bits, 5, 10) for bits in halves] if kind == "DT_HALF" else
      [small_float(bits, 8, 7) for bits in halves] if kind == "DT_BFLOAT16" else
      [small_float(bits, 5, 2) for bits in octets] if kind == "DT_FLOAT8_E5M2" else
      [float("nan") if bits & 127 == 127 else finite_float(bits, 4, 3) for bits in octets]
      if kind == "DT_FLOAT8_E4M3FN" else
      [float(n) for n in whole or listed] if whole is not None else None

  small_float:
    doc: The float of these bits, by the rules of IEEE 754.
    args:
      bits: int
      exponent_bits: int
      fraction_bits: int
    let:
      top: (1 << exponent_bits) - 1
      finite: finite_float(bits, exponent_bits, fraction_bits)
    value: >-
      finite if bits >> fraction_bits & top != top else
      float("nan") if bits % (1 << fraction_bits) else finite * float("inf")

  finite_float:
    doc: The same, where the greatest exponent is one like any other.
    args:
      bits: int
      exponent_bits: int
      fraction_bits: int
    let:
      sign: -1 if bits >> (exponent_bits + fraction_bits) & 1 else 1
      exponent: (bits >> fraction_bits) % (1 << exponent_bits)
      fraction: bits % (1 << fraction_bits) / (1 << fraction_bits)
      bias: (1 << (exponent_bits - 1)) - 1
    value: sign * (fraction + min(exponent, 1)) * 2.0 ** (max(exponent, 1) - bias)
