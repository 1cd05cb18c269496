"""Writing a large input parses it in batches, and gives what parsing it whole gives."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.messages import messages

PROTO = """
    syntax = "proto3";
    message Log {
      Part early = 1; Part late = 20; repeated Entry loose = 3; string title = 4;
      repeated Entry counted = 5; Part passed = 6; repeated Entry tested = 7;
      oneof either { Part one = 8; int32 other = 9; }
    }
    message Part { repeated Entry entries = 1; fixed32 size = 2; double weight = 3; }
    message Entry { string text = 1; sint64 number = 2; }
    """
SPEC = """
    tool: log
    input: Log
    tables:
      early: {use: part(msg.early), properties: {title: msg.title, late: has(msg.late)}}
      late: {use: part(msg.late)}
      loose:
        rows: for n, entry in enumerate(msg.loose)
        columns: {n: n, text: entry.text}
      counted:
        rows: for entry in msg.counted
        columns: {last: "msg.counted[-1].text"}
      passed: {use: part(msg.passed), properties: {length: length(msg.passed)}}
      tested: {rows: for entry in msg.tested, columns: {text: entry.text}, when: msg.tested}
      one: {use: part(msg.one)}
    layouts:
      part:
        args: {part: Part}
        rows: for entry in part.entries
        columns: {text: entry.text, number: entry.number + part.size}
    functions:
      length: {args: {part: Part}, value: len(part.entries)}
    """


@pytest.fixture
def log(project, monkeypatch):
    made = project({"protos/log.proto": PROTO, "specs/log.yaml": SPEC}).generate()
    batches = made.load("_runtime.runtime.inputs.batches")
    monkeypatch.setattr(batches, "WORTH_IT", 1)
    monkeypatch.setattr(batches, "_BATCH_BYTES", 40)
    return made


def written(tool, data):
    tool.write_json(data, file := io.BytesIO())
    return file.getvalue().decode()


def test_only_fields_that_are_just_looped_over_are_batched(log):
    tool = log.load("tools.log")
    assert tool._CONVERTER.input.batched == [("early", "entries"), ("late", "entries"), ("loose",)]
    data = log.load("protos.log_pb2").Log(loose=[{"text": "x" * n} for n in (0, 200, 20000, 1)])
    view = log.load("_runtime.runtime.inputs").read(
        tool._CONVERTER.input, data.SerializeToString(), True
    )
    assert [len(batch.messages) for batch in view.loose.batches()] == [2, 1, 1]
    assert (len(view.loose), view.loose[-1].text, bool(view.early.entries)) == (4, "x", False)


@pytest.mark.slow
def test_merged_and_damaged_inputs_read_as_they_do_whole(log):
    tool, error = log.load("tools.log"), log.load().ConversionError

    @given(st.lists(messages(log.load("protos.log_pb2").Log), max_size=3), st.randoms())
    def agree(parts, chance):
        data = bytearray(b"".join(part.SerializeToString() for part in parts))
        assert written(tool, data) == tool.to_json(data)
        if data:
            data[chance.randrange(len(data))] = chance.randrange(256)
        file = io.BytesIO()
        try:
            expected = tool.to_json(data)
        except error as whole:
            with pytest.raises(error) as batched:
                tool.write_json(data, file)
            assert (str(batched.value), file.getvalue()) == (str(whole), b"")
        else:
            assert written(tool, data) == expected

    agree()


def test_appended_messages_are_parsed_in_batches_of_many(log, monkeypatch):
    monkeypatch.setattr(log.load("_runtime.runtime.inputs.batches"), "_BATCH_BYTES", 4000)
    message = log.load("protos.log_pb2").Log(loose=[{"text": "x"}], title="t", early={"size": 1})
    input_ = log.load("tools.log")._CONVERTER.input
    view = log.load("_runtime.runtime.inputs").read(
        input_, message.SerializeToString() * 1000, True
    )
    sizes = [len(batch.messages) for batch in view.loose.batches()]
    assert (sum(sizes), len(sizes), view.title) == (1000, 4, "t")
