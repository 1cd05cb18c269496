tool: xplane
doc: The steps, ops and events of a TensorFlow or JAX profile, read straight from its XSpace.
input: tensorflow.profiler.XSpace
unset: default
files: ["*xplane.pb"]
meta: {hosts: one}
params:
  top:
    type: int | None
    default: None
    doc: How many of the slowest rows of `ops` and `device_ops` to keep.
  start_ms:
    type: float | None
    default: None
    doc: Leaves out of the trace the events that end before this time.
  end_ms:
    type: float | None
    default: None
    doc: Leaves out of the trace the events that start after this time.

let:
  # Older profiles count from 1970, which would not fit 64 bits of picoseconds.
  epoch_ns: min(l.timestamp_ns for p in msg.planes for l in p.lines if l.timestamp_ns > 10**18)
  accelerated: any(holds_ops(p, l) and len(l.events) > 0 for p in msg.planes for l in p.lines)
  on_devices: any(is_device(p) and len(p.lines) > 0 for p in msg.planes)
  marked: any("step_num" in stat_names(p).values() for p in msg.planes if not is_device(p))

tables:
  events:
    doc: An event. One that sums up several occurrences has no start.
    parent: {table: ops, by: [plane, line, name]}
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
    parent: {table: planes, by: [plane]}
    rows: >-
      for plane in msg.planes
      for line_name, lines in groups((name_of(line), line) for line in plane.lines)
      for name, times in groups((names.get(event.metadata_id, ""), (event, own))
      for line in lines for event, (_, _, own) in zip(line.events, nesting(calls(plane, line, texts))))
    let:
      names: event_names(plane)
      texts: stat_names(plane)
      count: sum(event.num_occurrences or 1 for event, _ in times)
      total: sum(event.duration_ps for event, _ in times)
    columns:
      plane: plane.name
      line: line_name
      name: name
      count: {value: count, total: sum}
      self_ps: {value: "sum(own for _, own in times)", unit: ps, total: sum}
      total_ps: {value: total, unit: ps}
      mean_ps: {value: total / count, unit: ps}
      max_ps: {value: "max(event.duration_ps for event, _ in times if not event.num_occurrences)", unit: ps, total: max}
    order_by: self_ps desc
    limit: params.top
    chart: {kind: bar, x: name, y: [self_ps], by: plane, top: 20, title: Top ops by self time}
  planes:
    doc: A host, a device or a group of facts about the profile.
    rows: for plane in msg.planes
    columns:
      plane: plane.name
      id: plane.id
      lines: {value: len(plane.lines), total: sum}
      events: {value: event_count(plane), total: sum}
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
    doc: The steps of one name, and how long one takes. Those that take most time come first.
    show: first
    rows: "for name, steps in sorted(named, key=lambda group: -sum(step.duration_ms for step in group[1]))"
    let:
      named: groups((step.name, step) for step in tables.steps) or [(None, tables.steps)]
    columns:
      steps: {value: len(steps), total: max}
      median_step_ms: {value: median(step.duration_ms for step in steps), unit: ms, total: max}
      stdev_step_ms: {value: stdev(step.duration_ms for step in steps), unit: ms}
      median_period_ms: {value: median(step.period_ms for step in steps), unit: ms, total: max}
      name: name
    compare: {per: [name], values: [median_step_ms, median_period_ms]}
  steps:
    doc: A step, as the program marked it. Its period lasts until the next of its name starts.
    parent: {table: summary, by: [name]}
    show: first
    rows: "for step, period in sorted(with_periods, key=lambda pair: pair[0].start)"
    let:
      with_periods: >-
        [(step, next_start - step.start) for _, steps in groups((step.name, step) for step in tables.timed_steps)
        for step, next_start in zip(steps, [later.start for later in steps[1:]] + [None])]
    columns:
      step: step.step
      duration_ms: {value: step.time / 1e9, unit: ms, total: mean}
      period_ms: {value: period / 1e9, unit: ms, total: mean}
      name: step.name
    chart: {kind: bar, x: step, y: [duration_ms], by: name, title: Step time}
  device_ops:
    doc: All runs of one op on one device, by their self time, which leaves out the ops in a loop or a call.
    parent: {table: devices, by: [device]}
    show: first
    rows: >-
      for device, all_runs in groups((run.device, run) for run in tables.op_runs)
      for (module, op, step_name), runs in groups(((run.module, run.op, run.step_name), run) for run in all_runs)
    let:
      total: sum(run.self_time for run in runs)
      steps: first(row.steps for row in tables.summary if row.name == step_name)
    columns:
      device: device
      module: module
      op: op
      count: {value: len(runs), total: sum}
      total_ms: {value: total / 1e9, unit: ms, total: sum}
      ms_per_step: {value: total / 1e9 / steps, unit: ms, total: sum}
      share: {value: total / sum(run.self_time for run in all_runs), unit: fraction}
      with_nested_ms: {value: sum(run.time for run in runs) / 1e9, unit: ms}
      step_name: step_name
    order_by: total_ms desc
    limit: params.top
    chart: {kind: bar, x: op, y: [total_ms], by: device, top: 20, title: Slowest ops}
    compare: {per: [step_name], by: [module, op], values: [ms_per_step]}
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
      span_ms: {value: (max(run.end for run in runs) - min(run.start for run in runs)) / 1e9, unit: ms, total: max}
      busy_ms: {value: "covered((run.start, run.end) for run in runs) / 1e9", unit: ms, total: sum}
      communication_ms: {value: covered(communicating) / 1e9, unit: ms, total: sum}
      overlap_ms: {value: overlap / 1e9, unit: ms, total: sum}
  spans:
    doc: An event, with the one that it is nested in. Its id is its position in `events`.
    parent: {table: spans, by: [parent], to: [id]}
    rows: >-
      for plane, before in zip(msg.planes, accumulate([0] + [event_count(p) for p in msg.planes]))
      for line, first_id in zip(plane.lines, accumulate([before] + [len(l.events) for l in plane.lines]))
      for id, (event, (parent, depth, own)) in enumerate(zip(line.events, nesting(calls(plane, line, texts))), first_id)
    let:
      names: event_names(plane)
      texts: stat_names(plane)
      shared: shared_stats(plane)
    columns:
      id: id
      parent: first_id + parent
      depth: depth
      plane: plane.name
      line: name_of(line)
      name: names.get(event.metadata_id, "")
      start_ps: {value: "line_start(line, epoch_ns) + start_of(event)", unit: ps}
      duration_ps: {value: event.duration_ps, unit: ps}
      self_ps: {value: own, unit: ps, total: sum}
      stats: dict(shared.get(event.metadata_id, []) + named_stats(event.stats, texts))

  host_links:
    doc: A host's event that marks a step, or that may lead from such a mark to a device's work.
    hidden: true
    when: marked
    rows: >-
      for p, plane in enumerate(msg.planes) if wanted and not is_device(plane) for l, line in enumerate(plane.lines)
      for n, (event, (parent, _, _)) in enumerate(zip(events, nesting((e.offset_ps, e.duration_ps) for e in events)))
    let:
      names: event_names(plane)
      texts: stat_names(plane)
      wanted: >-
        [id for id, text in texts.items()
        if text == "step_num" or on_devices and text in ("_p", "_c", "correlation_id")]
      events: "[e for e in line.events if not e.num_occurrences and any(s.metadata_id in wanted for s in e.stats)]"
      stats: dict(named_stats(event.stats, texts))
      start: line_start(line, epoch_ns) + event.offset_ps
    columns:
      id: {text: "{p}.{l}.{n}"}
      parent: None if parent is None else f"{p}.{l}.{parent}"
      name: names.get(event.metadata_id, "")
      is_mark: '"step_num" in stats'
      # ROCm records launches on a line of their own, so only their time ties them to a mark.
      is_stray: parent is None and "correlation_id" in stats and "hlo_op" in stats
      step: int(stats["step_num"])
      start: start
      end: start + event.duration_ps
      takes: link(stats["_ct"], stats["_c"])
      gives: >-
        [link(stats["_pt"], stats["_p"]), link("launch", stats["correlation_id"]),
        link("group", stats["group_id"]) if "step_num" in stats else None]
    order_by: start, end desc
  device_work:
    doc: A device's step, a TPU's run of a module, or a GPU's kernel.
    hidden: true
    rows: >-
      for p, plane in enumerate(msg.planes) if is_device(plane)
      for n, ((start, is_step, event), (parent, _, _)) in enumerate(zip(events, tree))
    let:
      names: event_names(plane)
      texts: stat_names(plane)
      # Steps come first, so that one holds a module of just its length.
      events: >-
        [(line_start(line, epoch_ns) + event.offset_ps, holds_steps(line), event)
        for line in sorted(plane.lines, key=lambda line: not holds_steps(line))
        if holds_steps(line) or marked and holds_launches(plane, line)
        for event in line.events if not event.num_occurrences]
      tree: nesting((start, event.duration_ps) for start, _, event in events)
      stats: dict(named_stats(event.stats, texts))
      tick: coalesce(int(stats["device_offset_ps"]), start)
    columns:
      id: {text: "{p}.{n}"}
      in_step: f"{p}.{parent}" if events[parent][1] else None
      device: plane.name
      is_step: is_step
      step: int(stats["step_num"] or names.get(event.metadata_id)) if is_step else None
      start: start
      end: start + event.duration_ps
      first_tick: tick
      last_tick: tick + coalesce(int(stats["device_duration_ps"]), event.duration_ps)
      takes: >-
        [link(stats["_ct"], stats["_c"]), link("launch", stats["correlation_id"]), link("group", stats["group_id"])]
    order_by: start
  marked_steps:
    doc: A step that the host marked, with the devices' work that it set off.
    hidden: true
    rows: >-
      for (name, step), same in groups(((mark.name, mark.step), mark) for mark in all_marks)
      for _, marks in groups(zip(overlapping([(mark.start, mark.end) for mark in same]), same))
    let:
      all_marks: "[event for event in tables.host_links if event.is_mark]"
      strays: "[event for event in tables.host_links if event.is_stray]"
      started: counts_up_to([mark.start for mark in all_marks], [event.start for event in strays])
      links: >-
        [(source, event.id) for event in tables.host_links for source in [event.parent, event.takes]]
        + [(all_marks[n - 1].id, event.id) for n, event in zip(started, strays)
        if n and event.start < all_marks[n - 1].end]
        + [(event.id, target) for event in tables.host_links for target in event.gives]
        + [(source, work.id) for work in tables.device_work for source in work.takes]
        + [(work.id, work.in_step) for work in tables.device_work]
      causes: reached([mark.id for mark in all_marks], links)
      work_of: dict(groups((causes[work.id], work) for work in tables.device_work))
      work: "[each for mark in marks for each in work_of[mark.id]]"
      host: "max(marks, key=lambda mark: mark.end - mark.start)"
      device_times: >-
        [max(w.last_tick for w in own) - min(w.first_tick for w in own)
        for _, every in groups((w.device, w) for w in work) for own in [[w for w in every if w.is_step] or every]]
    columns:
      name: name
      step: step
      on_device: len(work) > 0
      start: coalesce(min(w.start for w in work), host.start)
      time: coalesce(max(device_times), host.end - host.start)
  timed_steps:
    doc: The host's steps, or the devices' own if no mark leads to a device.
    hidden: true
    rows: for name, step, on_device, start, time in (of_hosts if linked else of_devices or of_hosts)
    let:
      linked: "{step.name for step in tables.marked_steps if step.on_device}"
      # A host that runs ahead marks steps whose work comes after the end of the profile.
      of_hosts: >-
        [(s.name, s.step, s.on_device, s.start, s.time) for s in tables.marked_steps
        if s.on_device or s.name not in linked]
      of_devices: >-
        [(None, step, True, min(w.start for w in work), max(w.last_tick - w.first_tick for w in work))
        for (step, _), work in groups(((step, epoch), w)
        for (_, step), same in groups(((w.device, w.step), w) for w in tables.device_work if w.is_step)
        for epoch, w in enumerate(same))]
    # No group is empty, so every step has a start and a time.
    columns: {name: name, step: step, on_device: on_device, start: "coalesce(start, 0)", time: "coalesce(time, 0)"}
    order_by: start, time desc
  op_runs:
    doc: One run of an op. Without a GPU or a TPU, ops are the host's events with an `hlo_op`.
    hidden: true
    rows: >-
      for plane in msg.planes for line in plane.lines
      if (holds_ops(plane, line) if accelerated else "hlo_op" in texts.values())
      for n, ((event, stats), (_, time), (_, _, self_time)) in enumerate(zip(ops, timed, nesting(timed)))
    let:
      # An op belongs to the step that started last. Steps are kept apart only where their name changes.
      steps: "[step for step in tables.timed_steps if step.on_device] or tables.timed_steps"
      changes: "[step for before, step in pairwise(steps) if step.name != before.name]"
      passed: >-
        counts_up_to([step.start for step in changes],
        [line_start(line, epoch_ns) + event.offset_ps for event, _ in ops])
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
      step_name: (changes[passed[n] - 1] if changes and passed[n] else first(steps)).name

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
        for tid, (name, base, events) in enumerate(((line.display_name or line.name, line_start(line, epoch_ns), lane)
        for line in plane.lines for lane in lanes_of(line)), 1)
      tid: tid
      name: name
      sort_index: tid
      events:
        rows: >-
          for event in events if not event.num_occurrences
          if params.start_ms is None or (base + event.offset_ps + event.duration_ps) / 1e9 >= params.start_ms
          if params.end_ms is None or (base + event.offset_ps) / 1e9 <= params.end_ms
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
  lanes_of:
    doc: Perfetto would round to nanoseconds itself, and then drop neighbours that came to overlap.
    args: {line: XLine}
    value: tracks((start_of(e) // 1000, e.duration_ps // 1000, e) for e in line.events)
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
      else name_of(line) in ("XLA Ops", "Sparse Core Ops") and is_device(plane)
  holds_steps:
    args: {line: XLine}
    value: name_of(line) in ("Steps", "Sparse Core Steps")
  holds_launches:
    doc: Whether the host starts each of the events on this line of a device.
    args: {plane: XPlane, line: XLine}
    value: >-
      holds_ops(plane, line) if plane.name.startswith("/device:GPU")
      else name_of(line) in ("XLA Modules", "Sparse Core Modules")
  link:
    doc: What an event that hands work on has in common with the one that takes it up.
    args: {kind: str, id: str}
    # One side may write as signed what the other writes as unsigned.
    text: "{kind}:{int(id) & 0xFFFF_FFFF_FFFF_FFFF}"
  overlapping:
    doc: For each of these sorted (start, end) pairs, a number that it shares with those that it overlaps.
    args: {intervals: "list[tuple[int, int]]"}
    let:
      reaches: "[None] + accumulate((end for _, end in intervals), max)"
    value: accumulate(0 if start < reach else 1 for (start, _), reach in zip(intervals, reaches))
  counts_up_to:
    doc: For each of the times, how many of the limits are not after it.
    args: {limits: "list[int]", times: "list[int]"}
    let:
      merged: sorted([(limit, -1) for limit in limits] + [(time, n) for n, time in enumerate(times)])
      counts: dict(zip((n for _, n in merged), accumulate(int(n < 0) for _, n in merged)))
    value: "[counts[n] for n in range(len(times))]"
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
