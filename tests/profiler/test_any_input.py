"""What holds for every bundled tool, whatever the data."""

import csv
import importlib
import io
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import profile_tables
from profile_tables import TOOLS, ConversionError
from profile_tables.tools import framework_op_stats, input_pipeline_analyzer
from profiler.inputs import INPUTS, SAMPLES, parse, random_input, read_sample
from support.outputs import strict_json


def check_every_output(tool, data):
    output = strict_json(tool.to_json(data))
    tables = tool.tables(data)
    if "traceEvents" not in output:
        slots = output if isinstance(output, list) else [output]
        assert [strict_json(table.to_json()) for table in tables.values()] == list(
            filter(None, slots)
        )
    for name, table in tables.items():
        # Python 3.10 cannot read CSV that holds a NUL.
        text = tool.to_csv(data, name).replace("\0", " ")
        widths = [len(row) for row in csv.reader(io.StringIO(text, newline=""))]
        assert widths == [len(table.description)] * (1 + len(table.rows))


@pytest.mark.parametrize("name", TOOLS)
def test_empty_input(name):
    check_every_output(TOOLS[name], b"")


@pytest.mark.parametrize("name", TOOLS)
@settings(max_examples=30)
@given(data=st.data())
@pytest.mark.slow
def test_random_input(name, data):
    check_every_output(TOOLS[name], data.draw(random_input(name)))


@pytest.mark.parametrize("name", INPUTS)
def test_bytes_that_do_not_parse(name):
    cause = f"{name}: .*{INPUTS[name].DESCRIPTOR.name}"
    for convert in (TOOLS[name].to_json, TOOLS[name].tables):
        with pytest.raises(ConversionError, match=cause):
            convert(b"\xff\xff\xff")


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_a_truncated_file(path):
    name, message = read_sample(path)
    with pytest.raises(ConversionError, match=f"{name}: "):
        TOOLS[name].to_json(message.SerializeToString()[:-1])


def test_a_corrupt_step():
    url = "type.googleapis.com/tensorflow.profiler.PerGenericStepDetails"
    message = parse("input_pipeline_analyzer", f'step_details {{ type_url: "{url}" value: "\\n" }}')
    with pytest.raises(ConversionError, match="input_pipeline_analyzer: .*PerGenericStepDetails"):
        input_pipeline_analyzer.to_json(message)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_a_message_gives_what_its_bytes_give_and_stays_as_it_was(path):
    name, message = read_sample(path)
    assert TOOLS[name].to_json(message) == TOOLS[name].to_json(message.SerializeToString())
    assert message == read_sample(path)[1]


def test_a_former_name_warns():
    with pytest.warns(DeprecationWarning, match="'tensorflow_stats' .* 'framework_op_stats'"):
        assert profile_tables.tool("tensorflow_stats") is framework_op_stats
    assert "tensorflow_stats" not in TOOLS


def test_importing_a_former_name_warns(monkeypatch):
    monkeypatch.delitem(sys.modules, "profile_tables.tools.tensorflow_stats", raising=False)
    with pytest.warns(DeprecationWarning, match="framework_op_stats"):
        former = importlib.import_module("profile_tables.tools.tensorflow_stats")
    assert former.to_json(b"") == framework_op_stats.to_json(b"")
