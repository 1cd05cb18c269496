"""What a spec tells the terminal and the report to show first, to leave out and to draw."""

import json
import re

import pytest

from support.projects import Project

PROTO = """
    syntax = "proto3";
    message Link { string name = 1; double load = 2; double rate = 3; bool up = 4; }
    message Net { repeated Link links = 1; string verdict = 2; double capacity = 3; }
"""
SPEC = """
    tool: net
    input: Net
    files: ["*.net"]
    tables:
      links:
        use: link_table(msg)
        rename: {name: {id: link}}
      faults:
        show: first
        rows: for link in msg.links if link.load > 1000
        columns: {name: link.name}
      advice:
        show: first
        columns:
          tip: {value: msg.verdict, markup: true}
        properties:
          links: len(msg.links)
          colour: {text: "shade{len(msg.links)}", show: never}
          verdict: {value: msg.verdict, show: first, markup: true}
    layouts:
      link_table:
        args: {net: Net}
        rows: for link in net.links
        columns: {name: link.name, load: link.load, rate: link.rate, up: link.up}
        properties:
          knee: {text: "2.5", show: never}
          capacity: net.capacity
        chart:
          kind: scatter
          x: load
          y: rate
          top: 2
          where: {up: true}
          except: {name: all, load: 7}
          roofs: {Wire: {x: knee, y: capacity}}
"""
VERDICT = 'See <a href="https://example.org/a?b&amp;c">the guide</a> &amp; <b>act</b>.'
PLAIN = "See the guide (https://example.org/a?b&c) & act."


@pytest.fixture(scope="module")
def net(tmp_path_factory):
    files = {"protos/net.proto": PROTO, "specs/net.yaml": SPEC}
    return Project(
        tmp_path_factory.mktemp("net"), files, "net_tables", 'pool = "private"'
    ).generate()


@pytest.fixture
def convert(net, tmp_path, capsys, monkeypatch):
    def run(format_, *inputs):
        paths = [tmp_path / f"{number}.net" for number in range(len(inputs))]
        for path, fields in zip(paths, inputs, strict=True):
            path.write_bytes(net.load("protos.net_pb2").Net(**fields).SerializeToString())
        arguments = ["convert", *map(str, paths), f"--format={format_}", "--jobs=1"]
        assert net.load("_runtime.app.main").run(net.load().TOOLS, "net", arguments) == 0
        output = capsys.readouterr().out
        if format_ != "html":
            return output
        head, tables = map(json.loads, re.findall(r'json" id="\w+">(.*?)</script>', output))
        return head, {table["name"]: table for table in tables}

    return run


def test_the_terminal_leads_with_the_conclusion(convert):
    text = convert("text", {"verdict": VERDICT})
    assert text.startswith(f"advice: 1 row\n  verdict: {PLAIN}\n  links: 0\n")
    assert re.findall(r"(?m)^(\w+): \d+ row", text) == ["advice", "links", "faults"]
    assert "shade" not in text and "<" not in text


def test_programs_get_everything_as_written(convert):
    links, faults, advice = json.loads(convert("json", {"verdict": VERDICT}))
    assert links["p"] == {"knee": "2.5", "capacity": 0}
    assert advice["p"] == {"links": 0, "colour": "shade0", "verdict": VERDICT}
    assert advice["rows"] == [{"c": [{"v": VERDICT}]}]


def test_the_report_leads_with_the_conclusion(convert):
    head, tables = convert("html", {"verdict": VERDICT, "links": [{"load": 2000}]})
    assert head["conclusions"] == [["", PLAIN]]
    assert list(tables) == ["faults", "advice", "links"]
    assert tables["advice"]["properties"] == [["links", "1"]]
    assert tables["advice"]["columns"][0]["texts"] == [PLAIN]


def test_each_file_has_its_own_conclusion_and_roof(convert):
    first = {"verdict": "All is <b>well</b>.", "capacity": 10, "links": [{}]}
    head, tables = convert(
        "html", first, {"verdict": "Too slow.", "capacity": 20, "links": [{}] * 2}
    )
    assert head["conclusions"] == [["0", "All is well."], ["1", "Too slow."]]
    assert [column["id"] for column in tables["advice.properties"]["columns"]] == [
        "source",
        "verdict",
        "links",
    ]
    roofs = [roofs for _, roofs in tables["links"]["charts"][0]["roofs"]]
    assert roofs == [[["Wire", 2.5, 10]], [["Wire", 2.5, 20]]]


def test_a_roof_that_the_input_does_not_give_is_left_out(convert):
    assert convert("html", {})[1]["links"]["charts"][0]["roofs"] == [["", []]]


def test_a_chart_chooses_its_rows(convert):
    links = [{"up": True}, {"up": False}, {"up": True, "name": "all"}, {"up": True, "load": 7}]
    assert convert("html", {"links": links * 2})[1]["links"]["charts"][0]["where"] == [0, 4]


def test_the_budget_keeps_the_rows_that_top_draws(convert, net, monkeypatch):
    monkeypatch.setattr(net.load("_runtime.app.report.budget"), "ROW_BUDGET", 5)
    links = [{"up": rate != 99, "rate": rate} for rate in (1, 2, 3, 4, float("nan"), 50, 99, 60, 5)]
    columns = convert("html", {"links": links})[1]["links"]["columns"]
    assert columns[2]["values"] == [1, 2, 50, 60]


def test_the_report_shows_every_kind_of_cell(tmp_path):
    proto = """
        syntax = "proto3";
        message Part { bytes id = 1; float ratio = 2; map<string, int32> uses = 3; uint64 n = 4; }
    """
    spec = """
        format: 2
        tool: part
        input: Part
        tables:
          part:
            columns: {day: timestamp(86400).date()}
            fields: msg
    """
    project = Project(tmp_path, {"protos/part.proto": proto, "specs/part.yaml": spec}).generate()
    text = f'id: "\\377" ratio: 0.95 uses {{ key: "<a>" value: 1 }} n: {2**64 - 1}'
    command = ("-m", project.package, "convert", "-", "--tool=part", "--format=html")
    page = project.python(*command, input=text).stdout
    (table,) = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    cells = [column["values"][0] for column in table["columns"]]
    assert cells == ["1970-01-02", "/w==", 0.95, '{"<a>":1}', str(2**64 - 1)]
