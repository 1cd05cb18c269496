"""A project with every kind of trace, and random inputs for it."""

from math import inf, nan

from support.traces import IDS

FILES = {
    "protos/work.proto": """
        syntax = "proto3";
        message Job {
          optional int64 pid = 1; optional uint64 tid = 2; optional double start = 3;
          optional float length = 4; optional string name = 5; map<string, double> loads = 6;
          repeated Step steps = 7; int64 size = 8; bytes key = 9; optional bool done = 10;
        }
        message Step { optional int64 at = 1; optional int32 took = 2; optional string name = 3; }
        message Work { repeated Job jobs = 1; string title = 2; }
    """,
    "specs/nested.yaml": """
        tool: nested
        input: Work
        trace:
          metadata: {title: msg.title or None, jobs: len(msg.jobs)}
          trailing_placeholder: true
          processes:
            rows: for job in msg.jobs
            let:
              labels: "[str(step.at) for step in job.steps]"
            pid: job.pid
            name: job.name
            sort_index: job.size or None
            threads:
              rows: for n, steps in enumerate(tracks((s.at, s.took, s) for s in job.steps))
              tid: job.tid if n == 0 else n
              name: job.name if n else None
              sort_index: n or None
              events:
                rows: for step in steps
                name: step.name
                category: labels[step.took]
                start: step.at
                duration: step.took
                args: ((other.name, other.took) for other in job.steps)
            events:
              tid: job.tid
              name: job.key
              start: job.start
              duration: job.length
              args: {z: job.done, a: job.length, area: job.size * job.size, m: job.name}
            counters: {name: job.name, start: job.start, args: job.loads}
    """,
    "specs/flowing.yaml": """
        tool: flowing
        input: list[Job]
        let:
          origin: min(job.start for job in msg if job.start > 0)
        trace:
          processes:
            pid: 0
            name: {text: Jobs}
            let:
              whole: sum(job.size % 7 for job in msg)
            events:
              rows: for n, job in enumerate(msg)
              tid: job.tid
              name: job.name
              start: job.start - origin
              args: {n: n, of: whole, area: job.size * job.size}
    """,
    "specs/totalled.yaml": """
        tool: totalled
        input: list[Job]
        trace:
          counters:
            rows: for job in msg
            pid: 1
            name: job.tid
            start: job.start
            args: {most: max(other.size * other.size for other in msg)}
    """,
    "specs/merged.yaml": """
        tool: merged
        input: Work
        trace:
          processes: {pid: 1, name: msg.title}
          events:
            rows: for n, job in enumerate(msg.jobs)
            pid: job.pid
            tid: n + 1
            name: job.name
            start: job.size * job.size
    """,
    "specs/grouped.yaml": """
        tool: grouped
        input: list[Job]
        trace:
          threads:
            rows: for tid, jobs in groups((job.tid, job) for job in msg)
            pid: 1
            tid: tid
            events: {rows: for job in jobs, name: job.name, start: job.size * job.size}
    """,
}
_NUMBERS = [0.0, -0.0, 1.0, 0.1, 2.5e-7, 1e16, 123456.789, nan, inf, -inf]
_NAMES = ["", "a", "b", "é", "z" * 300, 'a"\\\n\x01', *"cdefghijklmnopqrstuv"]


def random_work(pb, chance):
    def some(values):
        return None if chance.random() < 0.15 else chance.choice(values)

    def steps():
        for _ in range(chance.choice([0, 3, 8, 30])):
            yield {"at": some(range(-2, 12)), "took": some(range(-1, 9)), "name": some(_NAMES)}

    jobs = [
        pb.Job(
            pid=some([*IDS, 2**30]),
            tid=some([id_ % 2**64 for id_ in IDS]),
            start=some(_NUMBERS),
            length=some(_NUMBERS),
            name=some(_NAMES),
            loads={name: chance.choice(_NUMBERS) for name in chance.sample(_NAMES, 2)},
            steps=steps(),
            size=chance.randrange(3),
            key=chance.randbytes(2),
            done=some([False, True]),
        )
        for _ in range(chance.randrange(12))
    ]
    return pb.Work(jobs=jobs, title=chance.choice(_NAMES)).SerializeToString()
