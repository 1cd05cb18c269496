"""JSON Lines, a file for each table, and output that would be empty."""

import json
import os
from pathlib import Path

import pytest
from pyarrow import parquet

from support.projects import Project


@pytest.fixture
def file(save, sample):
    return save("a.stock.pb", sample)


def test_json_lines(cli, file):
    assert cli("convert", file, "-o", "a.JSONL") == (0, "", "")
    first, second, _ = Path("a.JSONL").read_text("utf-8").splitlines()
    assert first == (
        '{"name":"bolt","count":120,"weight":0.25,"serial":18446744073709551615,'
        '"seen":"2023-11-14T22:13:20Z","fragile":false,"kind":"PART","shelf":9007199254740993}'
    )
    assert json.loads(second)["name"] == '=saw, "large"' and json.loads(second)["seen"] is None
    chosen = cli("convert", file, "--format=jsonl", "--columns=half,cube", "--limit=1")
    assert chosen.out == '{"half":60.0,"cube":1728000}\n'


def test_a_folder_gets_a_file_for_each_table(cli, stock, sample, file):
    tables = stock.tables(sample)
    assert cli("convert", file, "-o", "new/out/") == (0, "", "")
    assert sorted(os.listdir("new/out")) == ["items.parquet", "volumes.parquet"]
    assert parquet.read_table("new/out/volumes.parquet") == tables["volumes"].to_arrow()
    for format_, text in ("csv", tables["items"].to_csv()), ("json", tables["items"].to_json()):
        assert cli("convert", file, "-o", "new/out/", "--format", format_).status == 0
        assert Path(f"new/out/items.{format_}").read_bytes() == text.encode()


def test_a_folder_of_many_files(cli, save, pb, file):
    other = save("b.stock.pb", pb.Stock(site="b", items=[pb.Item()]))
    assert cli("convert", file, other, "-j1", "-o", "out/").status == 0
    assert parquet.read_table("out/items.parquet")["source"].to_pylist() == [file] * 3 + [other]
    assert parquet.read_table("out/items.properties.parquet")["site"].to_pylist() == ["Zürich", "b"]


def test_a_folder_is_written_whole_or_not_at_all(depot, cli, save, file, monkeypatch):
    save("old/items.csv", b"kept")
    formats = depot.load("_runtime.runtime.outputs.csv")
    encode = formats.encode

    def failing(source, raw):
        yield from encode(source, raw)
        if source.name == "volumes":
            raise ValueError("the last record is damaged")

    monkeypatch.setattr(formats, "encode", failing)
    for folder in "old/", "new/below/":
        result = cli("convert", file, "-o", folder, "--format=csv", "--raw")
        assert result == (1, "", "a.stock.pb: error: stock: the last record is damaged\n")
    assert sorted(os.listdir()) == [file, "old"] and os.listdir("old") == ["items.csv"]
    assert Path("old/items.csv").read_bytes() == b"kept"


def test_a_folder_never_replaces_an_input(cli, save, sample):
    result = cli("convert", save("items.json", sample), "--tool=stock", "--format=json", "-o", "./")
    assert result.status == 1 and "it is an input" in result.err
    assert (
        "cannot write items.json"
        in cli("convert", "items.json", "--tool=stock", "-o", "items.json/").err
    )


@pytest.fixture(scope="module")
def shelves(tmp_path_factory):
    files = {
        "protos/s.proto": 'syntax = "proto3"; message Shelves { repeated string names = 1; }',
        "specs/shelves.yaml": """
            tool: shelves
            input: Shelves
            files: ["*.txtpb"]
            tables:
              about:
                when: len(msg.names) > 0
                columns: {first: {value: "1", when: len(msg.names) > 9}}
                properties: {size: len(msg.names)}
              each_shelf:
                each: for name in msg.names
                key: name
                tables:
                  shelf: {columns: {name: name}}
        """,
    }
    return Project(tmp_path_factory.mktemp("shelves"), files).generate()


def convert(project, text, *arguments):
    (project.root / "a.txtpb").write_text(text)
    return project.python("-m", project.package, "convert", "a.txtpb", *arguments)


def test_names_from_the_data_stay_inside_the_folder(shelves):
    names = ["../up", "a", "A", "x" * 300]
    result = convert(shelves, f"names: {names}", "--format=csv", "-o", "out/")
    assert result.stderr == "note: tables with no columns are left out: about\n"
    assert sorted(os.listdir(shelves.root / "out")) == [
        "shelf_.._up.csv",
        "shelf_A_2.csv",
        "shelf_a.csv",
        f"shelf_{'x' * 194}.csv",
    ]


@pytest.mark.parametrize(
    "text, warning", [("", "this input gives no tables"), ("names: 'a'", "about has no columns")]
)
def test_no_output_is_empty_without_a_word(shelves, text, warning):
    result = convert(shelves, text, "--format=csv")
    assert (result.returncode, result.stdout) == (0, "") and warning in result.stderr


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_a_table_with_no_rows_is_mentioned(cli, save, file, name):
    assert cli("convert", file, "--raw", "-o", name).err == ""
    result = cli("convert", save("empty.stock.pb", b""), "-o", name)
    assert result == (0, "", "warning: the table items has no rows\n")


def test_a_limit_names_the_files_that_it_hides(cli, save, pb, file):
    small = save("b.stock.pb", pb.Stock(items=[pb.Item(count=-1)]))
    files = file, save("empty.stock.pb", b""), small

    def note(*options):
        return cli("convert", *files, "-j1", "--table=items", "--raw", *options).err

    for format_ in "csv", "text":
        hidden = note("--limit=3", "--format", format_)
        assert hidden == f"note: --limit 3 hides all rows of items from: {small}\n"
    assert note("--limit=1", "--sort=count").endswith(f"from: {file}\n")
    assert note("--limit=4") == note("--limit=2", "--sort=count") == ""
