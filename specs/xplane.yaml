tool: xplane
doc: The events of a TensorFlow or JAX profile, read straight from its XSpace.
input: tensorflow.profiler.XSpace
files: ["*xplane.pb"]
meta: {hosts: one}

let:
  # Older profiles count from 1970, which would not fit 64 bits of picoseconds.
  epoch_ns: min(l.timestamp_ns for p in msg.planes for l in p.lines if l.timestamp_ns > 10**18)

tables:
  events:
    doc: An event. One that sums up several occurrences has no start.
    rows: for plane in msg.planes for line in plane.lines for event in line.events
    let:
      plane_name: plane.name
      names: event_names(plane)
      line_name: name_of(line)
      base: line_start(line, epoch_ns)
      offset: event.offset_ps
    columns:
      plane: plane_name
      line: line_name
      name: names.get(event.metadata_id, "")
      start_ps: {value: base + offset if offset or not event.num_occurrences else None, unit: ps}
      duration_ps: {value: event.duration_ps, unit: ps}
  ops:
    doc: All events of one name on one line, by their self time, which leaves out nested events.
    rows: >-
      for plane in msg.planes
      for line_name, lines in groups((name_of(line), line) for line in plane.lines)
      for name, times in groups((names.get(event.metadata_id, ""), (event, own))
      for line in lines for event, own in zip(line.events, self_times(spans(line))))
    let:
      names: event_names(plane)
      count: sum(event.num_occurrences or 1 for event, _ in times)
      total: sum(event.duration_ps for event, _ in times)
    columns:
      plane: plane.name
      line: line_name
      name: name
      count: count
      self_ps: {value: "sum(own for _, own in times)", unit: ps}
      total_ps: {value: total, unit: ps}
      mean_ps: {value: total / count, unit: ps}
      max_ps: {value: "max(event.duration_ps for event, _ in times if not event.num_occurrences)", unit: ps}
    order_by: self_ps desc
    chart: {kind: bar, x: name, y: [self_ps], by: plane, top: 20, title: Top ops by self time}
  planes:
    doc: A host, a device or a group of facts about the profile.
    rows: for plane in msg.planes
    columns:
      plane: plane.name
      id: plane.id
      lines: len(plane.lines)
      events: sum(len(line.events) for line in plane.lines)
    properties:
      hostnames: join(msg.hostnames, ", ") or None
      errors: join(msg.errors, "\n") or None
      warnings: join(msg.warnings, "\n") or None
      epoch_ns: epoch_ns
  stats:
    doc: A named value of one event, of all events of a name (no line), or of a plane (no name).
    rows: >-
      for plane in msg.planes
      for line_name, name, start, stats in [(None, None, None, plane.stats)] + of_names + of_events
      for stat, value in named_stats(stats, texts)
    let:
      names: event_names(plane)
      texts: stat_names(plane)
      of_names: ((None, kind.name, None, kind.stats) for kind in plane.event_metadata.values())
      of_events: >-
        [(name_of(line), names.get(e.metadata_id, ""), line_start(line, epoch_ns) + start, e.stats)
        for line in plane.lines for e, (start, _) in zip(line.events, spans(line)) if e.stats]
    columns:
      plane: plane.name
      line: line_name
      name: name
      start_ps: {value: start, unit: ps}
      stat: stat
      value: value

trace:
  display_unit: ns
  processes:
    rows: for pid, plane in enumerate(msg.planes, 1) if plane.lines
    let:
      names: event_names(plane)
      texts: stat_names(plane)
      shared: "{id: named_stats(kind.stats, texts) for id, kind in plane.event_metadata.items()}"
    pid: pid
    name: plane.name
    sort_index: pid
    # Viewers drop events that overlap without nesting, so those get further threads.
    threads:
      rows: >-
        for tid, (line, events) in enumerate(((whole, lane) for whole in plane.lines
        for _, lane in groups(zip(nested_lanes(spans_in_ns(whole)), whole.events))), 1)
      let:
        base: line_start(line, epoch_ns)
      tid: tid
      name: line.display_name or line.name
      sort_index: tid
      events:
        rows: for event in events if not event.num_occurrences
        name: names.get(event.metadata_id, "")
        start: (base + event.offset_ps) // 1000 / 1000
        duration: event.duration_ps // 1000 / 1000
        args: shared.get(event.metadata_id, []) + named_stats(event.stats, texts)

functions:
  name_of:
    args: {line: XLine}
    value: line.name or line.display_name
  line_start:
    args: {line: XLine, epoch_ns: int | None}
    value: 1000 * (line.timestamp_ns - (coalesce(epoch_ns, 0) if line.timestamp_ns > 10**18 else 0))
  spans:
    args: {line: XLine}
    value: ((None if e.num_occurrences else e.offset_ps, e.duration_ps) for e in line.events)
  spans_in_ns:
    doc: Perfetto would round to nanoseconds itself, and then drop neighbours that came to overlap.
    args: {line: XLine}
    value: ((start // 1000, duration // 1000) for start, duration in spans(line))
  event_names:
    args: {plane: XPlane}
    value: "{id: kind.name or kind.display_name for id, kind in plane.event_metadata.items()}"
  stat_names:
    args: {plane: XPlane}
    value: "{id: kind.name for id, kind in plane.stat_metadata.items()}"
  named_stats:
    args: {stats: "list[XStat]", texts: "dict[int, str]"}
    value: ((texts.get(s.metadata_id) or str(s.metadata_id), stat_text(s, texts)) for s in stats)
  stat_text:
    args: {stat: XStat, texts: "dict[int, str]"}
    let:
      kind: which(stat.value)
    value: >-
      str(stat.int64_value) if kind == "int64_value"
      else str(stat.uint64_value) if kind == "uint64_value"
      else texts.get(stat.ref_value) if kind == "ref_value"
      else stat.str_value if kind == "str_value"
      else str(stat.double_value) if kind == "double_value"
      else f"({len(stat.bytes_value)} bytes)" if kind == "bytes_value" else None
