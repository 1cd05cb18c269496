tool: trace_viewer@
doc: Part of a trace, at the resolution that a viewer asks for.
meta:
  hosts: one
  options: {resolution: null, start_time_ms: null, end_time_ms: null}
  options_param: trace_viewer_options
  hides: [trace_viewer, "trace_viewer#"]
