tool: trace_viewer
doc: The timeline of a profile, as a Chrome trace.
input: tensorboard_plugin_profile.Trace
files: ["*.trace"]
meta: {hosts: one}
params:
  start_ms:
    type: float | None
    default: None
    doc: Leaves out the events that end before this time.
  end_ms:
    type: float | None
    default: None
    doc: Leaves out the events that start after this time.

trace:
  display_unit: ns
  metadata:
    highres-ticks: "True"
  trailing_placeholder: true
  processes:
    rows: for device_id, device in msg.devices.items()
    pid: device_id
    name: device.name
    sort_index: device_id
    threads:
      rows: for resource_id, resource in device.resources.items()
      tid: resource_id
      name: resource.name
      sort_index: resource_id
  events:
    rows: >-
      for event in msg.trace_events
      if params.start_ms is None or (event.timestamp_ps + event.duration_ps) / 1e9 >= params.start_ms
      if params.end_ms is None or event.timestamp_ps / 1e9 <= params.end_ms
    pid: event.device_id
    tid: event.resource_id
    name: event.name
    start: event.timestamp_ps / 1e6
    duration: event.duration_ps / 1e6 if event.duration_ps else None
    args: event.args
