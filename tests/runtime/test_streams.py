"""A long stream gives what a short one gives, whatever the spec does with it, in little memory."""

import gzip
import io
import json
import os
import sys
import tempfile
import warnings

import pytest

from support.framings import framed
from support.projects import Project

COUNT = 1500
FILES = {
    "protos/log.proto": """
        syntax = "proto3";
        message Event { int64 id = 1; string name = 2; }
        message Log { repeated Event events = 1; string host = 2; }
    """,
    "specs/scan.yaml": """
        tool: scan
        input: list[Event]
        tables:
          events: {rows: "for n, e in enumerate(msg)", columns: {n: n, name: e.name}}
          odd: {rows: for e in msg if e.id % 2, columns: {id: e.id}}
          last: {rows: for e in msg, columns: {id: e.id}, order_by: id desc, limit: 2}
    """,
    "specs/greedy.yaml": """
        tool: greedy
        input: list[Event]
        tables:
          described:
            rows: for e in msg
            columns: {id: e.id}
            when: msg
            properties:
              count: len(msg)
              total: sum(e.id for e in msg)
              final: msg[-1].name
          shares:
            rows: for e in msg
            columns: {share: e.id / sum(other.id for other in msg)}
          pairs:
            rows: for e in msg if e.id < 9 for other in msg if other.id < e.id
            columns: {id: other.id}
    """,
    "specs/merged.yaml": """
        tool: merged
        input: Log
        tables:
          events: {rows: for e in msg.events, columns: {id: e.id, host: msg.host}}
    """,
    "specs/framed.yaml": """
        tool: framed
        input: list[Event]
        framing: be32
        tables:
          events: {rows: for e in msg, columns: {id: e.id}}
    """,
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("streams"), FILES, "streams").generate()


@pytest.fixture
def events(made):
    event = made.load("protos.log_pb2").Event
    return [event(id=n, name=f"event {n}") for n in range(COUNT)]


@pytest.fixture
def shorten(made, monkeypatch):
    """From then on, the streams of these tests count as long."""

    def now():
        monkeypatch.setattr(made.load("_runtime.runtime.inputs.stream"), "SHORT_RECORDS", 10)
        monkeypatch.setattr(made.load("_runtime.runtime.inputs.content"), "_READ_AT_ONCE", 10)

    return now


def written(write, data, *arguments, **options):
    write(data, file := io.BytesIO(), *arguments, **options)
    return file.getvalue().decode()


def every_way(events, path):
    raw = framed("le32", events)
    path.write_bytes(raw)
    lines = "".join(json.dumps({"id": e.id, "name": e.name}) + "\n" for e in events)
    return [
        lambda: path,
        lambda: gzip.compress(raw),
        lambda: io.BytesIO(raw),
        lambda: iter(events),
        lines.encode,
    ]


@pytest.mark.parametrize("name", ["scan", "greedy"])
def test_any_spec_gives_what_it_gives_for_a_list(made, events, shorten, tmp_path, name):
    tool = made.load().tool(name)
    expected = tool.tables(events)
    whole = tool.to_json(events)
    shorten()
    for data in every_way(events, tmp_path / "events"):
        assert written(tool.write_json, data()) == whole
        tables = tool.tables(data())
        for table in expected.values():
            assert tables[table.name].rows == table.rows
            assert written(tool.write_csv, data(), table.name) == table.to_csv()


def test_a_tool_of_one_message_merges_a_long_stream(made, events, shorten):
    tool, log = made.load().tool("merged"), made.load("protos.log_pb2").Log
    raw = framed("be32", [log(events=[e, e], host="a" * (e.id % 2)) for e in events])
    expected = [(n // 2, "a") for n in range(2 * COUNT)]
    shorten()
    for data in raw, io.BytesIO(raw):
        assert tool.tables(data)["events"].rows == expected
    with pytest.raises(ValueError, match=r"record 1,501 has another Log.host.*list\[Log\]"):
        tool.tables(raw + framed("be32", [log(host="b")]))


def test_one_table_from_a_pipe_needs_no_spool(made, events, shorten, monkeypatch):
    shorten()
    monkeypatch.delattr(tempfile, "SpooledTemporaryFile")
    pipe = io.BytesIO(framed("varint", events))
    assert written(made.load().tool("scan").write_csv, pipe).count("\n") == COUNT + 1


def test_damage_at_the_end_comes_to_light_first(made, events, shorten):
    package, raw = made.load(), framed("varint", events)[:-1]
    shorten()
    for data in raw, io.BytesIO(raw):
        with pytest.raises(package.ConversionError, match="in record 1,500, .* truncated"):
            package.tool("scan").tables(data)
    with pytest.raises(package.ConversionError, match="in record 1,500"):
        package.tool("scan").write_csv(raw, file := io.BytesIO())
    assert not file.getvalue()


def test_several_passes_warn_once(made, events, shorten):
    raw = framed("varint", [*events, b"\xff", *events])
    shorten()
    for data in raw, io.BytesIO(raw):
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            written(made.load().tool("scan").write_json, data, skip_bad=True)
        assert [str(each.message)[:38] for each in said] == [
            "skipped 1 bad record: in record 1,501,"
        ]


def test_only_a_table_that_keeps_its_input_has_limits(made, events, shorten, monkeypatch):
    package, raw = made.load(), framed("varint", events)
    shorten()
    for limit, cause in ("MAX_RECORDS", "1,000 records"), ("MAX_BYTES", "2 GiB"):
        with monkeypatch.context() as patch:
            patch.setattr(made.load("_runtime.runtime.inputs.stream"), limit, 1000)
            assert package.tool("scan").to_csv(raw, "odd").count("\n") == COUNT // 2 + 1
            with pytest.raises(package.ConversionError, match=f"must hold all .* limit of {cause}"):
                package.tool("scan").to_csv(raw, "last")


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted there")
def test_a_file_may_go_or_grow_before_its_rows_are_read(made, events, shorten, tmp_path):
    package, path, raw = made.load(), tmp_path / "events", framed("varint", events * 6)
    shorten()
    path.write_bytes(raw)
    tables = package.tool("scan").tables(path)
    with path.open("ab") as file:
        file.write(raw)
    assert len(tables["events"].rows) == 6 * COUNT
    path.write_bytes(raw[2:100])
    with pytest.raises(package.ConversionError, match="the file was changed"):
        len(tables["odd"].rows)
    path.write_bytes(raw)
    tables = package.tool("scan").tables(path)
    path.unlink()
    assert len(tables["events"].rows) == 6 * COUNT


def test_a_spec_s_framing(made, events):
    tool = made.load().tool("framed")
    assert tool.tables(bytes(8))["events"].rows == [(0,), (0,)]
    assert len(tool.tables(bytes(8), framing="varint")["events"].rows) == 8
    records = [event.SerializeToString() for event in events[:3]]
    assert tool.tables(records)["events"].rows == [(0,), (1,), (2,)]
    with pytest.raises(made.load().ConversionError, match="read as be32"):
        tool.tables(framed("le32", records))


_GROWTH = """
import os, sys
from streams import tool

def peak():
    return int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])

write, before = tool(sys.argv[1]).write_csv, peak()
write(sys.stdin.buffer, open(os.devnull, "wb"))
print((peak() - before) // 1024)
"""


@pytest.mark.skipif(not os.path.exists("/proc/self/status"), reason="needs Linux")
@pytest.mark.parametrize("name", ["scan", "merged"])
@pytest.mark.slow
def test_memory_does_not_grow_with_the_stream(made, name):
    pb = made.load("protos.log_pb2")
    event = pb.Event(id=1, name="n" * 1000)
    raw = framed("varint", [event if name == "scan" else pb.Log(events=[event])]) * 80_000
    result = made.python("-c", _GROWTH, name, input=raw, text=False)
    assert result.returncode == 0 and int(result.stdout) < 40
