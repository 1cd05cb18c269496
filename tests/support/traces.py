"""A project whose trace takes any ids and times."""

from support.projects import Project

FILES = {
    "protos/jobs.proto": """
        syntax = "proto3";
        message Job { int64 pid = 1; int64 tid = 2; double start = 3; double length = 4; }
        message Jobs { repeated Job jobs = 1; }
    """,
    "specs/jobs.yaml": """
        tool: jobs
        input: Jobs
        tables:
          jobs:
            rows: for job in msg.jobs
            columns:
              start: job.start
              plain: {text: "<{job.pid}>", role: tooltip}
              rich: {html: "<b>{job.pid}</b>", role: tooltip}
        trace:
          events:
            rows: for job in msg.jobs
            pid: job.pid
            tid: job.tid
            name: {text: "{job.pid} {job.tid}"}
            start: job.start
            duration: job.length
          counters:
            rows: for job in msg.jobs
            pid: job.pid
            name: {text: Length}
            start: job.start
            args: {length: job.length}
    """,
}
IDS = [0, 1, 2, -1, 2**31 - 1, 2**32 - 1, 2**32, 2**33]


def jobs_project(root):
    return Project(root, FILES, "job_tables", 'pool = "private"').generate()


def trace_of(project, jobs):
    """From the (pid, tid, start, length) of each job."""
    rows = [dict(zip(("pid", "tid", "start", "length"), job, strict=True)) for job in jobs]
    message = project.load("protos.jobs_pb2").Jobs(jobs=rows)
    return project.load("tools.jobs").to_trace(message)
