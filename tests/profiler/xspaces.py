"""Made-up XSpaces. Times are in ms."""

from profile_tables.protos.profiler.xplane_pb2 import XSpace

MS = 10**9


def event(name, start, duration, shared=None, **stats):
    return name, start, duration, shared or {}, stats


def space(planes):
    """From `{plane: {line: [event(...)]}}`. `shared` are the stats of all events of a name."""
    made = XSpace()
    for plane_name, lines in planes.items():
        plane, kinds, stat_ids = made.planes.add(name=plane_name, id=len(made.planes)), {}, {}

        def add(stats, values, plane=plane, stat_ids=stat_ids):
            for name, value in values.items():
                id_ = stat_ids.setdefault(name, len(stat_ids) + 1)
                plane.stat_metadata[id_].id, plane.stat_metadata[id_].name = id_, name
                field = "str_value" if isinstance(value, str) else "int64_value"
                field = "uint64_value" if name == "program_id" else field
                stats.add(metadata_id=id_, **{field: value})

        for line_name, events in lines.items():
            line = plane.lines.add(name=line_name, id=len(plane.lines) + 1)
            for name, start, duration, shared, stats in events:
                if name not in kinds:
                    kind = plane.event_metadata[kinds.setdefault(name, len(kinds) + 1)]
                    kind.id, kind.name = kinds[name], name
                    add(kind.stats, shared)
                added = line.events.add(
                    metadata_id=kinds[name], offset_ps=start * MS, duration_ps=duration * MS
                )
                add(added.stats, stats)
    return made


def dispatching(kind, device_ms, *, waits=False, names=("train",) * 4):
    """A host that starts two programs in each step, on a GPU or TPU for each of `device_ms`.

    As in a real profile, only a chain of links through another thread ties a step to its work.
    """
    host = {"python": [], "launcher": []}
    planes = {f"/device:{kind}:{n}": {} for n in range(len(device_ms))}
    stride = 2 * max(device_ms) + 10
    for n, name in enumerate(names):
        marked, step = n * (stride if waits else 3), names[:n].count(name)
        host["python"].append(event(name, marked, stride if waits else 2, step_num=step, _r=1))
        host["python"].append(event("execute", marked, 1, _pt=14, _p=n))
        host["launcher"].append(event("run", marked + 1, 2, _ct=14, _c=n))
        for d, (lines, ms) in enumerate(zip(planes.values(), device_ms, strict=True)):
            for part in range(2):
                run, start = 100 * n + 10 * d + part + 1, n * stride + 5 + part * ms
                if kind == "GPU":
                    launch = event("launch", marked + 2, 0, correlation_id=run)
                    work = {"Stream #1": event("kernel", start, ms, correlation_id=run)}
                else:
                    launch = event("enqueue", marked + 2, 0, _pt=12, _p=run)
                    op = {"program_id": 7, "symbol_id": 1, "hlo_category": "loop fusion"}
                    work = {
                        "Steps": event(str(2 * n + part), start, ms),
                        "XLA Modules": event("jit_f(7)", start, ms, _ct=12, _c=run),
                        "XLA Ops": event("fusion", start, ms, op),
                    }
                host["launcher"].append(launch)
                for line, made in work.items():
                    lines.setdefault(line, []).append(made)
    return planes | {"/host:CPU": host}
