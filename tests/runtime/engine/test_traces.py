"""A trace is the same bytes with the engine and without, and a stream is never held for one."""

import io
import json
import random
import re
import warnings
from unittest import mock

import pytest

from support.framings import framed
from support.native import engine_off, mutated, watching
from support.projects import Project
from support.traces import IDS
from support.work import FILES, random_work

pytestmark = pytest.mark.usefixtures("engine")
OVERFLOW = "an integer needs over 64 bits"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("work"), FILES).generate()


@pytest.fixture(scope="module")
def pb(project):
    return project.load("protos.work_pb2")


class Pipe(io.RawIOBase):
    def __init__(self, data):
        self.read = io.BytesIO(data).read


def long_jobs(pb, odd_at=None):
    """Enough for a long stream. The size of the odd one has no square in the engine."""
    jobs = [
        pb.Job(pid=IDS[n % 5], tid=n % 3, start=(n + 700) % 1201 / 4, name=f"{n:01000}", size=n)
        for n in range(1200)
    ]
    if odd_at is not None:
        jobs[odd_at].MergeFrom(pb.Job(size=2**62, pid=2**50))
    return jobs


def compared(tool, data):
    """What the engine did, and the trace. `data` makes the input."""

    def outcome():
        file = io.BytesIO()
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            try:
                tool.write_trace(data(), file)
            except ValueError as error:
                file.write(str(error).encode())
        return file.getvalue(), [str(warning.message) for warning in warned]

    with engine_off():
        expected = outcome()
    with watching() as watched:
        assert outcome() == expected
    return watched, expected[0]


def test_random_traces(project, pb):
    tool, phases = project.load("tools.nested"), set()
    for seed in range(40):
        watched, text = compared(tool, lambda: random_work(pb, random.Random(seed)))  # noqa: B023
        assert (watched.starts, watched.declines) == (1, [])
        phases |= {event.get("ph") for event in json.loads(text)["traceEvents"]}
    assert phases == {"M", "X", "i", "C", None}


def test_mutated_input(project, pb):
    chance = random.Random(1)
    for _ in range(40):
        data = mutated(chance, random_work(pb, chance))
        compared(project.load("tools.nested"), lambda: data)  # noqa: B023


def test_the_engine_alone_reads_a_message(project, pb, monkeypatch):
    tool, data = project.load("tools.nested"), random_work(pb, random.Random(5))
    expected = tool.to_trace(data)
    monkeypatch.setattr(tool._CONVERTER, "trace", tool._CONVERTER.trace._replace(events=None))
    with watching():
        assert tool.to_trace(data) == expected


@pytest.mark.parametrize("odd_at", [0, 900])
def test_python_goes_on_in_a_message(project, pb, odd_at):
    data = pb.Work(jobs=long_jobs(pb, odd_at)).SerializeToString()
    watched, text = compared(project.load("tools.nested"), lambda: data)
    assert watched.declines == [("the trace", OVERFLOW)] and b'"area":%d' % 2**124 in text


@pytest.mark.parametrize("odd_at", [None, 900])
@pytest.mark.parametrize("name", ["flowing", "merged", "grouped"])
def test_streams(project, pb, name, odd_at):
    jobs = long_jobs(pb, odd_at)
    records = [pb.Work(jobs=[job]) for job in jobs] if name == "merged" else jobs
    data = framed("be32", records)
    for form in lambda: data, lambda: Pipe(data):
        watched, text = compared(project.load(f"tools.{name}"), form)
        assert text.count(b'"ph":"i"') == len(jobs)
        assert watched.starts == 1 if name == "grouped" else watched.starts > 3
        assert watched.declines == [("the trace", OVERFLOW)] * (odd_at is not None)


def test_python_computes_a_total_that_the_engine_declines(project, pb):
    jobs = long_jobs(pb)
    jobs[900].size = 2**62
    watched, text = compared(project.load("tools.totalled"), lambda: framed("be32", jobs))
    assert watched.declines == [("the trace", OVERFLOW)] and text.count(b"%d" % 2**124) == len(jobs)


@pytest.mark.parametrize("mode", [engine_off, watching])
@pytest.mark.parametrize("name", ["flowing", "totalled", "grouped"])
def test_only_a_trace_that_keeps_records_holds_a_stream(project, pb, mode, name):
    records, tool = project.load("_runtime.runtime.inputs").Records, project.load(f"tools.{name}")
    with (
        mode(),
        mock.patch.object(records, "hold", autospec=True, side_effect=records.hold) as hold,
    ):
        tool.write_trace(Pipe(framed("be32", long_jobs(pb))), io.BytesIO())
    assert hold.called == (name == "grouped")


def test_explain_says_whether_a_trace_streams(project):
    verdicts = re.findall(
        r"(?m)^(\w+)\n  trace .*\n  streams +(.*)\n  native +yes", project.run("explain").out
    )
    assert dict(verdicts) == {
        "flowing": "yes",
        "grouped": "no: it keeps the records",
        "totalled": "yes",
    }
