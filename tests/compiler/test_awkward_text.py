"""Whatever a spec calls things, the generated code works, and its text stays text."""

import json

import pytest

NASTY = 'a "b" \'c\' """ \\ \\n {d} }{ %s # \u2028é\nimport os\\'
IDS = ["count", "index", "class", "Total time", "95th", "_x", "int", "str", "datetime", "é", NASTY]
ATTRIBUTES = ("count", "index", "class_", "Total_time", "column_95th", "column_x", "int", "str")
TEXT = NASTY.replace("{", "{{").replace("}", "}}")
SPEC = {
    "tool": "3d-class",
    "formerly": ['old "one"'],
    "doc": NASTY,
    "input": "weather.Station",
    "files": [NASTY],
    "tables": {
        NASTY: {
            "doc": NASTY,
            "rows": "for groups, (len, station_pb2) in enumerate(zip(msg.tags, msg.visits))",
            "let": {"records": "groups + 1", "_entries": "cells", "cells": "records", "str": "len"},
            "columns": {
                **{id_: {"value": "_entries", "label": NASTY, "doc": NASTY} for id_ in IDS},
                "text": {"text": TEXT + "{str}{msg.offsets.get('#\"', 1)}", "role": NASTY},
                "when": "station_pb2",
                "size": "len(str(groups(enumerate(len))[0][0]))",
            },
            "properties": {NASTY: {"html": TEXT + "{msg.name}"}},
        },
        "tables": {"columns": {"a": "trace(1)", "b": "mean(2)"}},
    },
    "functions": {
        "trace": {"doc": NASTY, "args": {"int": "int"}, "value": "int"},
        "mean": {"args": {"x": "int"}, "value": "-x"},
    },
}


@pytest.fixture(scope="module")
def awkward(sample):
    files = {"specs/o'd \"d\\.yaml": json.dumps(SPEC, indent=1)}
    return sample("weather", files, specs=False).generate()


def test_names_and_text_come_out_as_written(awkward):
    tool = awkward.load().tool("3d-class")
    table = tool.tables(b'name: "<&>" tags: "t" visits {}')[NASTY]
    assert table.rows[0]._fields[: len(ATTRIBUTES)] == ATTRIBUTES
    assert (table.rows[0].count, table.rows[0].text) == (1, NASTY + "t1.0")
    assert table.description[: len(IDS)] == [(id_, "number", NASTY) for id_ in IDS]
    assert table.description[len(IDS)][3] == {"role": NASTY}
    assert table.properties == {NASTY: NASTY + "&lt;&amp;&gt;"}
    assert tool.tables(b"")["tables"].rows == [(1, -2)]
    assert tool.__doc__.strip() == NASTY


@pytest.mark.slow
def test_mypy_and_ruff_accept_the_code(awkward):
    result = awkward.mypy()
    assert result.returncode == 0, result.stdout
    result = awkward.ruff()
    assert result.returncode == 0, result.stdout


def test_yaml_scalars_stay_text_and_aliases_work(sample):
    spec = """\
        tool: plain
        input: weather.Station
        tables:
          t:
            columns:
              no: &first {label: no, value: 1.10}
              1.10: {<<: *first, label: 1.10}
              null: {label: "# of ~", text: "on"}   # A comment.
              typed: {value: '"12.5"', type: number}
              empty: {value: None, type: datetime}
        """
    project = sample("weather", {"specs/Plain.YML": spec}, specs=False).generate()
    table = project.load("tools.plain").tables(b"")["t"]
    assert [column[::2] for column in table.description[:3]] == [
        ("no", "no"),
        ("1.10", "1.10"),
        ("null", "# of ~"),
    ]
    assert table.rows == [(1.1, 1.1, "on", 12.5, None)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.slow
def test_a_spec_as_windows_saves_it(sample, encoding):
    clean = sample("weather", package="same").generate()
    saved = sample("weather", package="same")
    for path in (saved.root / "specs").iterdir():
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    module = "same/tools/climate.py"
    assert (saved.generate().output / module).read_bytes() == (clean.output / module).read_bytes()
