tool: xplane
doc: The steps, ops and events of a TensorFlow or JAX profile, read straight from its XSpace.
input: tensorflow.profiler.XSpace
unset: default
files: ["*xplane.pb"]
meta: {hosts: one}

let:
  # Older profiles count from 1970, which would not fit 64 bits of picoseconds.
  epoch_ns: min(l.timestamp_ns for p in msg.planes for l in p.lines if l.timestamp_ns > 10**18)
  accelerated: any(holds_ops(p, l) and len(l.events) > 0 for p in msg.planes for l in p.lines)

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
      start_ps: {value: base + (offset if offset or not event.num_occurrences else None), unit: ps}
      duration_ps: {value: event.duration_ps, unit: ps}
  ops:
    doc: All events of one name on one line, by their self time, which leaves out nested events.
    rows: >-
      for plane in msg.planes
      for line_name, lines in groups((name_of(line), line) for line in plane.lines)
      for name, times in groups((names.get(event.metadata_id, ""), (event, own))
      for line in lines for event, own in zip(line.events, nesting(calls(plane, line, texts)).self_times))
    let:
      names: event_names(plane)
      texts: stat_names(plane)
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
      events: event_count(plane)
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
        for line in plane.lines for e, (start, _) in zip(line.events, times_of(line)) if e.stats]
    columns:
      plane: plane.name
      line: line_name
      name: name
      start_ps: {value: start, unit: ps}
      stat: stat
      value: value
  summary:
    doc: The number of steps, and how long one takes.
    show: first
    columns:
      steps: len(tables.steps)
      median_step_ms: {value: median(step.duration_ms for step in tables.steps), unit: ms}
      stdev_step_ms: {value: stdev(step.duration_ms for step in tables.steps), unit: ms}
    compare: {values: [median_step_ms]}
  steps:
    doc: A step, as the program marked it.
    show: first
    rows: "for mark in sorted(outermost, key=lambda mark: mark.start)"
    let:
      # Several threads may mark one step, and a later epoch may use its number again.
      outermost: >-
        [mark for _, marks in groups((mark.step, mark) for mark in tables.step_marks if mark.plane == plane)
        for mark, reach in zip(marks, [None] + accumulate((mark.end for mark in marks), max))
        if not mark.start < reach]
      plane: "min(tables.step_marks, key=lambda mark: (mark.on_device, mark.plane)).plane"
    columns:
      step: mark.step
      duration_ms: {value: (mark.end - mark.start) / 1e9, unit: ms}
    chart: {kind: bar, x: step, y: [duration_ms], title: Step time}
  device_ops:
    doc: All runs of one op on one device, the slowest first.
    show: first
    rows: >-
      for device, all_runs in groups((run.device, run) for run in tables.op_runs)
      for (module, op), runs in groups(((run.module, run.op), run) for run in all_runs)
    let:
      total: sum(run.time for run in runs)
    columns:
      device: device
      module: module
      op: op
      count: len(runs)
      total_ms: {value: total / 1e9, unit: ms}
      ms_per_step: {value: total / 1e9 / len(tables.steps), unit: ms}
      share: {value: total / sum(run.self_time for run in all_runs), unit: fraction}
    order_by: total_ms desc
    chart: {kind: bar, x: op, y: [total_ms], by: device, top: 20, title: Slowest ops}
    compare: {by: [module, op], values: [ms_per_step]}
  devices:
    doc: A device, from its first op to its last. Overlap is communication during computation.
    show: first
    rows: for device, runs in groups((run.device, run) for run in tables.op_runs)
    let:
      communicating: ((run.start, run.end) for run in runs if run.collective)
      # A loop or a call only holds the ops that compute.
      computing: ((run.start, run.end) for run in runs if not run.collective and run.self_time == run.time)
      overlap: covered(communicating) + covered(computing) - covered(communicating + computing)
    columns:
      device: device
      span_ms: {value: (max(run.end for run in runs) - min(run.start for run in runs)) / 1e9, unit: ms}
      busy_ms: {value: "covered((run.start, run.end) for run in runs) / 1e9", unit: ms}
      communication_ms: {value: covered(communicating) / 1e9, unit: ms}
      overlap_ms: {value: overlap / 1e9, unit: ms}
  spans:
    doc: An event, with the one that it is nested in. Its id is its position in `events`.
    rows: >-
      for plane, before in zip(msg.planes, accumulate([0] + [event_count(p) for p in msg.planes]))
      for line, first_id in zip(plane.lines, accumulate([before] + [len(l.events) for l in plane.lines]))
      for n, event in enumerate(line.events)
    let:
      names: event_names(plane)
      texts: stat_names(plane)
      shared: shared_stats(plane)
      tree: nesting(calls(plane, line, texts))
    columns:
      id: first_id + n
      parent: first_id + tree.parents[n]
      depth: tree.depths[n]
      plane: plane.name
      line: name_of(line)
      name: names.get(event.metadata_id, "")
      start_ps: {value: "line_start(line, epoch_ns) + start_of(event)", unit: ps}
      duration_ps: {value: event.duration_ps, unit: ps}
      self_ps: {value: "tree.self_times[n]", unit: ps}
      stats: dict(shared.get(event.metadata_id, []) + named_stats(event.stats, texts))

  step_marks:
    doc: An event with a `step_num`, or one on a device's `Steps` line.
    hidden: true
    rows: >-
      for plane in msg.planes for line in plane.lines if of_steps or "step_num" in texts.values()
      for event in line.events if not event.num_occurrences and (of_steps or number)
    let:
      names: event_names(plane)
      texts: stat_names(plane)
      of_steps: is_device(plane) and name_of(line) == "Steps"
      number: stat_named("step_num", event.stats, texts)
      start: line_start(line, epoch_ns) + event.offset_ps
    columns:
      plane: plane.name
      on_device: is_device(plane)
      step: int(number or names.get(event.metadata_id))
      start: start
      end: start + event.duration_ps
    order_by: start, end desc
  op_runs:
    doc: One run of an op. Without a GPU or a TPU, ops are the host's events with an `hlo_op`.
    hidden: true
    rows: >-
      for plane in msg.planes for line in plane.lines
      if (holds_ops(plane, line) if accelerated else "hlo_op" in texts.values())
      for (event, stats), (_, time), self_time in zip(ops, timed, nesting(timed).self_times)
    let:
      texts: stat_names(plane)
      shared: "{id: dict(stats) for id, stats in shared_stats(plane).items()}"
      names: "{id: short_name(kind) for id, kind in plane.event_metadata.items()}"
      collectives: >-
        {id: any(is_collective(name) for name in [names[id], kind["hlo_op"], kind["hlo_category"]])
        for id, kind in shared.items()}
      # A TPU names its modules as `jit_f(123)`, and its ops by that number.
      modules: >-
        {name.rpartition("(")[2].removesuffix(")"): name.rpartition("(")[0]
        for name in event_names(plane).values() if name.endswith(")")}
      ops: >-
        [(event, stats) for event in line.events for stats in [dict(named_stats(event.stats, texts))]
        if not event.num_occurrences and (accelerated or "hlo_op" in stats)]
      # A TPU's own clock is exact; the event's times are fitted to the host's.
      timed: >-
        [(None if is_asynchronous(plane, line) else coalesce(int(stats["device_offset_ps"]), event.offset_ps),
        coalesce(int(stats["device_duration_ps"]), event.duration_ps)) for event, stats in ops]
      kind: shared.get(event.metadata_id)
      start: line_start(line, epoch_ns) + event.offset_ps
    columns:
      device: plane.name
      module: stats["hlo_module"] or kind["hlo_module"] or modules[stats["program_id"] or kind["program_id"]]
      op: stats["hlo_op"] or kind["hlo_op"] or names.get(event.metadata_id, "")
      collective: collectives[event.metadata_id] or is_collective(stats["hlo_op"])
      start: start
      end: start + event.duration_ps
      time: time
      self_time: self_time

trace:
  display_unit: ns
  processes:
    rows: for pid, plane in enumerate(msg.planes, 1) if plane.lines
    let:
      names: event_names(plane)
      texts: stat_names(plane)
      shared: shared_stats(plane)
    pid: pid
    name: plane.name
    sort_index: pid
    # Viewers drop events that overlap without nesting, so those get further threads.
    threads:
      rows: >-
        for tid, (line, events) in enumerate(((whole, lane) for whole in plane.lines
        for _, lane in groups(zip(nested_lanes(times_in_ns(whole)), whole.events))), 1)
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
  start_of:
    args: {event: XEvent}
    value: None if event.num_occurrences else event.offset_ps
  times_of:
    args: {line: XLine}
    value: ((None if e.num_occurrences else e.offset_ps, e.duration_ps) for e in line.events)
  times_in_ns:
    doc: Perfetto would round to nanoseconds itself, and then drop neighbours that came to overlap.
    args: {line: XLine}
    value: ((start // 1000, duration // 1000) for start, duration in times_of(line))
  calls:
    doc: As `times_of`, with no start for what is asynchronous, so that it does not nest.
    args: {plane: XPlane, line: XLine, texts: "dict[int, str]"}
    value: >-
      [(None, e.duration_ps) for e in line.events] if is_asynchronous(plane, line)
      else times_of(line) if "_a" not in texts.values()
      else [(None if int(stat_named("_a", e.stats, texts)) else start_of(e), e.duration_ps) for e in line.events]
  is_device:
    args: {plane: XPlane}
    value: plane.name.startswith("/device:")
  is_asynchronous:
    args: {plane: XPlane, line: XLine}
    value: is_device(plane) and name_of(line).startswith(("Async", "Stream"))
  holds_ops:
    args: {plane: XPlane, line: XLine}
    value: >-
      name_of(line).startswith("Stream") if plane.name.startswith("/device:GPU")
      else name_of(line) == "XLA Ops" and is_device(plane)
  short_name:
    doc: A TPU's op is named by its whole text, `%name = ...`.
    args: {kind: XEventMetadata}
    value: (kind.name or kind.display_name).partition(" = ")[0].removeprefix("%")
  is_collective:
    doc: By XLA's name for the op, JAX's, or that of NCCL's or RCCL's kernel.
    args: {name: str}
    value: >-
      name.lower().replace("_", "-").startswith(("all-reduce", "all-gather", "all-to-all", "ragged-all-to-all",
      "reduce-scatter", "collective-", "psum", "pmax", "pmin", "ppermute", "nccl", "rccl"))
  covered:
    doc: The length of the union of these (start, end) pairs.
    args: {intervals: "list[tuple[int, int]]"}
    let:
      ordered: sorted(intervals)
      reaches: "[None] + accumulate((end for _, end in ordered), max)"
    value: sum(max(end - max(start, coalesce(reach, start)), 0) for (start, end), reach in zip(ordered, reaches))
  event_count:
    args: {plane: XPlane}
    value: sum(len(line.events) for line in plane.lines)
  event_names:
    args: {plane: XPlane}
    value: "{id: kind.name or kind.display_name for id, kind in plane.event_metadata.items()}"
  stat_names:
    args: {plane: XPlane}
    value: "{id: kind.name for id, kind in plane.stat_metadata.items()}"
  named_stats:
    args: {stats: "list[XStat]", texts: "dict[int, str]"}
    value: ((texts.get(s.metadata_id) or str(s.metadata_id), stat_text(s, texts)) for s in stats)
  shared_stats:
    doc: The stats that all events of one name have, by the id of that name.
    args: {plane: XPlane}
    value: "{id: named_stats(kind.stats, stat_names(plane)) for id, kind in plane.event_metadata.items()}"
  stat_named:
    args: {name: str, stats: "list[XStat]", texts: "dict[int, str]"}
    value: first(stat_text(s, texts) for s in stats if texts.get(s.metadata_id) == name)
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
