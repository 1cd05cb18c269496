"""The tools give what the plugin's converters give, but for the faults that we correct."""

import json
import math
import re

import gviz_api
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import profile_tables
from conformance import plugin
from conformance.plugin_corrections import expected_json
from profiler.faults import FAULTS, FORMULAS, KERNELS_NAMED_LIKE_FORMULAS, SLOW_PIPELINE, Raises
from profiler.inputs import INPUTS, SAMPLES, parse, random_input, read_sample
from support.outputs import read_csv

FILES = {
    "framework_op_stats": "*tensorflow_stats.pb",
    "hlo_stats": "*hlo_stats.pb",
    "inference_profile": "*inference_stats.pb",
    "input_pipeline_analyzer": "*input_pipeline.pb",
    "kernel_stats": "*kernel_stats.pb",
    "overview_page": "*overview_page.pb",
    "roofline_model": "*roofline_model.pb",
    "tf_data_bottleneck_analysis": "*tf_data_stats.pb",
    "trace_viewer": "*.trace",
}


@pytest.mark.parametrize("tool", FILES)
def test_real_profiles(tool, shared_data):
    paths = sorted((shared_data / "profiles").rglob(FILES[tool]))
    assert paths
    for path in paths:
        print(path)
        compare(tool, path.read_bytes())


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_the_samples_behind_the_goldens(path):
    tool, message = read_sample(path)
    compare(tool, message.SerializeToString())


@pytest.mark.parametrize("tool", INPUTS)
def test_empty_input(tool):
    compare(tool, b"")


@pytest.mark.parametrize("tool", INPUTS)
@settings(max_examples=150)
@given(data=st.data())
def test_random_messages(tool, data):
    compare(tool, data.draw(random_input(tool)).SerializeToString())


@pytest.mark.parametrize("fault", FAULTS.values(), ids=list(FAULTS))
def test_each_difference_is_a_fault_of_the_plugin(fault):
    message = parse(fault.tool, fault.text)
    try:
        theirs = fault.found_in(plugin.convert(fault.plugin, fault.tool, message))
    except plugin.PluginError as error:
        theirs = Raises(error.args[0])
    ours = fault.found_in(profile_tables.tool(fault.tool).to_json(message))
    assert (theirs, ours) == (fault.theirs, fault.ours)
    compare(fault.tool, message.SerializeToString())


def test_the_plugin_lets_names_run_as_formulas():
    message = parse("kernel_stats", KERNELS_NAMED_LIKE_FORMULAS)
    theirs = read_csv(plugin.convert("2.15.2", "kernel_stats", message, "csv"))
    ours = read_csv(profile_tables.tool("kernel_stats").to_csv(message))
    assert [row[1] for row in theirs[1:]] == FORMULAS
    assert [row[1] for row in ours[1:]] == ["'" + name for name in FORMULAS]


def test_the_plugin_makes_a_table_of_another_tools_file():
    message = parse("tf_data_bottleneck_analysis", SLOW_PIPELINE)
    (theirs,) = json.loads(plugin.convert("2.15.2", "dcn_collective_stats", message))
    assert theirs["rows"] == []
    with pytest.raises(profile_tables.ConversionError, match="DcnSlackAnalysis"):
        profile_tables.tool("dcn_collective_stats").to_json(message.SerializeToString())


@pytest.mark.parametrize("tool", sorted(set(profile_tables.TOOLS) - set(INPUTS)))
@settings(max_examples=20)
@given(data=st.data())
def test_gviz_api_takes_the_tables_of_the_other_tools(tool, data):
    for table in profile_tables.tool(tool).tables(data.draw(random_input(tool))).values():
        compare_with_gviz_api(table, json.loads(table.to_json()))


def compare(name, data):
    tool, message = profile_tables.tool(name), INPUTS[name].FromString(data)
    expected = expected_json(name, message)
    assert_same(json.loads(tool.to_json(data)), expected)
    if name == "trace_viewer":
        return

    slots = expected if isinstance(expected, list) else [expected]
    expected_tables = [slot for slot in slots if slot]
    for table, wanted in zip(tool.tables(data).values(), expected_tables, strict=True):
        assert_same(json.loads(table.to_json()), wanted)
        compare_with_gviz_api(table, wanted)
        compare_csv(
            tool, data, table.name, as_data_table(wanted).ToCsv(), wanted["cols"], as_in_json
        )

    # Only these two converters have a CSV function of their own.
    if name == "framework_op_stats" or (
        name == "kernel_stats" and all(kernel.occurrences for kernel in message.reports)
    ):
        theirs = plugin.convert("2.15.2", name, message, "csv")
        compare_csv(tool, data, None, theirs, expected[0]["cols"], number)


def compare_with_gviz_api(table, expected):
    rebuilt = json.loads(gviz_api.DataTable(table.description, table.gviz_rows).ToJSon())
    assert_same(rebuilt, {"cols": expected["cols"], "rows": expected["rows"]})


def compare_csv(tool, data, table, theirs, columns, parse_number):
    expected = csv_values(theirs, columns, parse_number)
    assert csv_values(tool.to_csv(data, table, raw=True), columns, parse_number) == expected
    numbers = [column["type"] == "number" for column in columns]
    guarded = [list(map(guard, expected[0]))] + [
        [
            value if is_number else guard(value)
            for value, is_number in zip(row, numbers, strict=True)
        ]
        for row in expected[1:]
    ]
    assert csv_values(tool.to_csv(data, table), columns, parse_number) == guarded


def assert_same(ours, expected):
    assert comparable(ours) == comparable(expected)


def comparable(value):
    """JSON in which `true` differs from 1, and a cell without a value is null."""
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if isinstance(value, dict):
        return None if value == {"v": None} else {k: comparable(v) for k, v in value.items()}
    return ("boolean", value) if isinstance(value, bool) else value


def as_data_table(table):
    description = [(column["id"], column["type"], column["label"]) for column in table["cols"]]
    rows = [[cell and cell["v"] for cell in row["c"]] for row in table["rows"]]
    return gviz_api.DataTable(description, rows)


def csv_values(text, columns, parse_number):
    """The labels and the cells. Numbers are parsed, as their spelling may differ."""
    labels, *rows = read_csv(text)
    return [labels] + [
        [
            parse_number(cell) if cell and column["type"] == "number" else cell
            for cell, column in zip(row, columns, strict=True)
        ]
        for row in rows
    ]


def number(text):
    """NaN and infinities stay text, so that they can be compared."""
    return json.loads(text) if math.isfinite(float(text)) else repr(float(text))


def as_in_json(text):
    """gviz's JSON has null for NaN and infinities."""
    return json.loads(text) if math.isfinite(float(text)) else ""


def guard(value):
    is_formula = isinstance(value, str) and value.startswith(tuple("=+-@\t\r"))
    return "'" + value if is_formula and not re.fullmatch(r"[+-][0-9.]+", value) else value
