"""Bytes, date and nested cells, from a spec to the command line's output."""

import csv
import io
import json

import pytest
from pyarrow import parquet

from support.projects import Project
from support.zoo import FILES, LION

SPEC = """
    tool: zoo
    format: 2
    input: zoo.Zoo
    files: ["*.txtpb"]
    tables:
      totals:
        columns:
          animals: len(msg.animals)
          pair: (msg.animals[0].name, msg.animals[0].tag.chip_id)
        properties: {serial: "max(a.serial + a.born for a in msg.animals)"}
      animals:
        rows: for animal in msg.animals
        columns:
          animal_index: 0
          name: animal.name
          chip: animal.tag.chip_id
          day: animal.fed_at.date()
          share: animal.share
          teeth: animal.teeth
          tag: animal.tag
          meals: animal.meals
"""
ZOO = f'animals {{ {LION} }} animals {{ name: "owl" teeth: 10 }} animals {{ name: "cat" teeth: 9 }}'


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    files = {**FILES, "specs/zoo.yaml": SPEC, "a.txtpb": ZOO, "b.txtpb": ZOO}
    return Project(tmp_path_factory.mktemp("zoo"), files).generate()


@pytest.fixture
def convert(made, monkeypatch, capsys):
    monkeypatch.chdir(made.root)

    def run(*arguments, inferred=False):
        command = made.load("_runtime.app.main").run
        assert command(made.load().TOOLS, "zoo", ["convert", *arguments], inferred=inferred) == 0
        return capsys.readouterr()

    return run


def test_text_beside_hex_in_one_cell_stays_text(convert):
    options = ("a.txtpb", "--table=totals", "--hex-fields=chip_id", "--format")
    assert list(csv.reader(io.StringIO(convert(*options, "csv").out)))[1][1] == '["lion","01ff"]'
    assert json.loads(convert(*options, "jsonl").out)["pair"] == ["lion", "01ff"]


def test_the_properties_of_several_files_share_a_type_that_holds_them(made, convert):
    made.write({"c.txtpb": "animals { born: -1 }"})
    convert("a.txtpb", "c.txtpb", "-j1", "--table=totals", "--format=parquet", "-o", "out/")
    assert parquet.read_table("out/totals.properties.parquet")["serial"].to_pylist() == [
        2**64 - 6,
        -1,
    ]


def test_text_formats(convert):
    lion = ["lion", "01ff", "2023-11-14", "0.95", "[1,2]", '{"chip_id":"01ff"}']
    options = ("a.txtpb", "--table=animals", "--hex-fields=chip_id", "--format")
    assert list(csv.reader(io.StringIO(convert(*options, "csv").out)))[1][1:7] == lion
    assert convert(*options, "text").out.splitlines()[3].split()[1:7] == lion
    line = json.loads(convert(*options, "jsonl").out.splitlines()[0])
    assert (line["chip"], line["tag"]) == ("01ff", {"chip_id": "01ff", "year": None})
    assert "2023-11-14" in convert(*options, "html").out


@pytest.mark.parametrize(
    "sort, names",
    [
        ("teeth", "lion cat owl"),
        ("teeth:desc", "owl cat lion"),
        ("meals", "owl cat lion"),
        ("day:desc,name", "lion cat owl"),
        ("tag,name", "lion cat owl"),
        ("chip:desc,name", "lion cat owl"),
    ],
)
def test_sorting(convert, sort, names):
    out = convert("a.txtpb", "--format=csv", "--columns=name", "--sort", sort).out
    assert out.split()[1:] == names.split()


def test_many_files_keep_their_types(made, convert):
    convert("a.txtpb", "b.txtpb", "-j1", "--table=animals", "-o", "all.parquet")
    one = made.load().tool("zoo").tables(ZOO.encode())["animals"].to_arrow()
    both = parquet.read_table("all.parquet").drop_columns("source")
    assert both.to_pylist() == one.to_pylist() * 2 and str(both["share"].type) == "float"


def test_queries_reach_into_cells(convert):
    sql = "select chip, tag.chip_id as inner, teeth[2] as tooth, meals[9] as meal from animals"
    out = convert("a.txtpb", "--sql", sql, "--format=csv", "--hex-fields=chip_id").out
    assert out.split()[1] == "01ff,Af8=,2,early"


@pytest.mark.parametrize("files", [["a.txtpb"], ["a.txtpb", "b.txtpb"]])
def test_a_first_look_takes_the_table_with_most_rows(convert, files):
    out, err = convert(*files, "-j1", "--format=jsonl", inferred=True)
    assert len(out.splitlines()) == 3 * len(files)
    assert err == (
        f"note: taking the table animals, which has most rows ({3 * len(files)});"
        f" --table chooses another: totals ({len(files)})\n"
    )


def test_a_first_look_hides_positions_before_data(convert, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "30")
    assert (
        convert("a.txtpb", "--table=animals", inferred=True).out.splitlines()[1].startswith("name")
    )
    assert convert("a.txtpb", "--table=animals").out.splitlines()[1].startswith("animal_index")


@pytest.mark.slow
def test_workers_hand_over_the_nested_messages_of_an_installed_schema(project):
    files = {
        "protos/gaps.proto": """
            syntax = "proto3";
            import "google/protobuf/descriptor.proto";
            message Gaps { google.protobuf.DescriptorProto.ReservedRange gap = 1; }
        """,
        "specs/gaps.yaml": "{tool: gaps, input: Gaps, tables: {gaps: {columns: {gap: msg.gap}}}}",
        "a": "gap { start: 1 }",
        "b": "gap { end: 2 }",
    }
    made = project(files, config="").generate()
    result = made.python(
        "-m", made.package, "convert", "a", "b", "--tool=gaps", "-j2", "--format=jsonl"
    )
    assert [json.loads(line)["gap"] for line in result.stdout.splitlines()] == [
        {"start": 1, "end": None},
        {"start": None, "end": 2},
    ], result.stderr
