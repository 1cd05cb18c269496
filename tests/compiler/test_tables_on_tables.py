"""`tables.NAME` and `hidden`."""

import json

import pytest

from support import transit

SPEC = {
    "let": {"worst": "first(tables.late)", "name": "worst.name"},
    "tables": {
        "summary": {
            "columns": {"stops": "len(tables.stops)", "worst": "name", "row": "json(worst)"},
            "properties": {"none": "len(tables.dropped)"},
        },
        "late": {
            "hidden": True,
            "rows": "for s in tables.stops if s.Delay_s is not None",
            "columns": {"name": "s.name", "delay": "s.Delay_s"},
            "order_by": "delay desc",
            "limit": 1,
        },
        "stops": {
            "rows": "for s in msg.stops",
            "columns": {"name": "counted(s.name)", "Delay s": "s.delay", "weights": "s.weights"},
        },
        "dropped": {"when": "not msg.stops", "columns": {"one": "1"}},
        "by_name": {
            "each": "for s in tables.stops if s.weights",
            "key": "s.name",
            "tables": {"weights": {"rows": "for w in s.weights", "columns": {"w": "w"}}},
        },
    },
    "trace": {
        "events": {
            "rows": "for s in tables.late",
            "pid": 1,
            "tid": 1,
            "name": "s.name",
            "start": "s.delay",
        }
    },
}
HELPERS = """
CALLS: list[str] = []

def counted(name: str) -> str:
    CALLS.append(name)
    return name
"""


@pytest.fixture(scope="module")
def project(sample):
    files = {"helpers.py": HELPERS}
    return transit.generated(sample, SPEC, config='helpers = "helpers.py"', files=files)


def test_rows_come_sorted_and_limited_and_in_any_order_of_tables(project):
    tables = transit.tables(project)
    assert list(tables) == ["summary", "stops", "weights:Alpha"]
    assert tables["summary"].rows == [(3, "Gamma", '{"name":"Gamma","delay":90}')]
    assert tables["summary"].properties == {"none": 0}
    assert tables["weights:Alpha"].rows == [(0.1,), (0.7,)]
    assert tables["stops"].rows[0] == ("Alpha", 0, [0.1, 0.7])


def test_a_trace_can_use_a_table(project):
    trace = json.loads(project.load("tools.probe").to_trace(transit.feed(project)))
    assert [(event["name"], event["ts"]) for event in trace["traceEvents"]] == [("Gamma", 90)]


def test_a_table_is_computed_once_for_all_its_users(project):
    calls = project.load("_helpers").CALLS
    calls.clear()
    assert len(json.loads(project.load("tools.probe").to_json(transit.feed(project)))) == 3
    assert calls == ["Alpha", "Gamma"]


def test_a_hidden_table_is_no_part_of_the_api(project):
    probe = project.load("tools.probe")
    assert "late" not in probe.DESCRIPTIONS and "LateRow" not in probe.__all__


@pytest.mark.slow
def test_the_code_passes_strict_mypy(project):
    result = project.mypy()
    assert result.returncode == 0, result.stdout
