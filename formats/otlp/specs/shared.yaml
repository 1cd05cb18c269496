functions:
  service_of:
    args:
      resource: opentelemetry.proto.resource.v1.Resource
    value: first(a.value.string_value for a in resource.attributes if a.key == "service.name")
  other_attributes:
    doc: Those of a resource, but for the name of its service.
    args:
      resource: opentelemetry.proto.resource.v1.Resource
    value: '[a for a in resource.attributes if a.key != "service.name"]'
  time_of:
    doc: Zero stands for a time that is not known.
    args:
      nanoseconds: int
    value: timestamp(nanoseconds, "ns") if nanoseconds else None
  as_text:
    doc: A list or a map is JSON.
    args:
      value: opentelemetry.proto.common.v1.AnyValue
    value: >-
      coalesce(value.string_value, str(value.int_value), str(value.double_value), json(value.bool_value),
               json(value) if has(value.value) else None)
