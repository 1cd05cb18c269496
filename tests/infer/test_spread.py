"""Spread columns, and the shape `flat`."""

import csv
import json
import pickle
import random
import shlex

import pytest

import prototab
from prototab.runtime.inputs import stream
from prototab.runtime.tables.spread import keys
from support.framings import framed
from support.manual import examples
from support.projects import prototab as run_prototab

PROTO = """
syntax = "proto3";
package t;
import "google/protobuf/timestamp.proto";
message Batch { string name = 1; Origin origin = 2; repeated Span spans = 3; }
message Origin { map<string, string> labels = 1; map<int32, string> codes = 2; }
message Span { string name = 1; repeated Pair tags = 2; repeated Event events = 3; }
message Event { int32 at = 1; repeated Pair tags = 2; }
message Pair { string key = 1; Value value = 2; string unit = 3; }
message Value {
  oneof kind {
    string s = 1; int64 i = 2; double d = 3; bytes b = 4; bool yes = 5; Values list = 6;
    Pairs pairs = 7; Point point = 8; google.protobuf.Timestamp time = 9; uint64 u = 10;
  }
}
message Values { repeated Value values = 1; }
message Pairs { repeated Pair pairs = 1; }
message Point { int32 x = 1; int32 y = 2; }
message Example { map<string, Feature> feature = 1; }
message Feature { oneof kind { Floats floats = 1; Texts texts = 2; } }
message Floats { repeated float value = 1; }
message Texts { repeated bytes value = 1; }
"""
SPEC = """
tool: spans
input: t.Batch
tables:
  spans:
    rows: for span in msg.spans
    columns:
      name: span.name
      tags: {spread: span.tags, id: "{key}"}
"""
FLAT = "--schema=t.proto", "--message=Batch", "--shape=flat"


@pytest.fixture(autouse=True)
def _schema(here):
    here({"t.proto": PROTO, "spans.yaml": SPEC})


def span(*pairs):
    tags = (f"tags {{ key: {json.dumps(key)} value {{ {value} }} }}" for key, value in pairs)
    return f"spans {{ {' '.join(tags)} }}"


def spread(*spans):
    text = " ".join(spans).encode()
    return prototab.read(text, schema="t.proto", spec="spans.yaml")["spans"]


def test_types():
    def items(*values):
        return "list { " + " ".join(f"values {{ {value} }}" for value in values) + " }"

    cases = {
        "ints": (["i: 1", "u: 2"], "int64", [1, 2]),
        "large": (["i: 1", f"u: {2**63}"], "uint64", [1, 2**63]),
        "no int": (["i: -1", f"u: {2**63}"], "string", ["-1", str(2**63)]),
        "floats": (["i: 1", "d: 2.5"], "double", [1.0, 2.5]),
        "no float": ([f"i: {2**53 + 1}", "d: nan"], "string", [str(2**53 + 1), '"NaN"']),
        "mix": (["i: 1", 's: "1"'], "string", ["1", '"1"']),
        "bool and int": (["yes: true", "i: 1"], "string", ["true", "1"]),
        "text": (['b: "é"', 's: "a"'], "string", ["é", "a"]),
        "binary": (['b: "a"', r'b: "\377"'], "binary", [b"a", b"\xff"]),
        "short": ([items("i: 1"), items()], "int64", [1, None]),
        "short and plain": ([items("i: 1"), "i: 2"], "int64", [1, 2]),
        "long": ([items("i: 1", "d: 2", ""), items()], "list<item: double>", [[1, 2, None], []]),
        "long and plain": ([items('b: "a"', "i: 1"), "i: 2"], "string", ['["a",1]', "2"]),
        "pairs": (['pairs { pairs { key: "a" value { i: 1 } } }', ""], "string", ['{"a":1}', None]),
        "point": (["point { x: 1 }", ""], "struct<x: int64, y: int64>", [{"x": 1, "y": 0}, None]),
        "unset": (["", ""], "string", [None, None]),
    }
    rows = (span(*((key, case[0][at]) for key, case in cases.items())) for at in range(2))
    table = spread(*rows).to_arrow()
    assert table.column_names == ["name", *sorted(cases)]
    found = {key: (str(table[key].type), table[key].to_pylist()) for key in cases}
    assert found == {key: case[1:] for key, case in cases.items()}


def test_no_key_loses_its_value():
    names = ["", "a", "A", "a", "a_2", "NAME"]
    table = spread(span(*((name, f"i: {at}") for at, name in enumerate(names))))
    assert table.to_arrow().to_pylist() == [
        {"name": "", "tags": 0, "A": 2, "NAME_2": 5, "a_3": 1, "a_4": 3, "a_2": 4}
    ]
    by_key = {"": 0, "A": 2, "NAME": 5, "a": 1, "a (2)": 3, "a_2": 4}
    assert table.rows == pickle.loads(pickle.dumps(table)).rows == [("", by_key)]


@pytest.mark.parametrize("counted", [1000, 8])
def test_rare_keys_stay_together(monkeypatch, counted):
    monkeypatch.setattr(keys, "MOST_KEYS", 2)
    monkeypatch.setattr(keys, "_MOST_COUNTED", counted)
    rows = [[("all", "i: 0"), (f"k{n}", f"i: {n}")] for n in range(60)]
    # It is forgotten after its first row, whose type must count all the same.
    rows[0].append(("late", "d: 0.5"))
    for row in rows[40:]:
        row.append(("late", "i: 7"))
    table = spread(*(span(*row) for row in rows)).to_arrow()
    assert table.column_names == ["name", "all", "late", "tags"]
    assert table["late"].to_pylist() == [0.5, *[None] * 39, *[7] * 20]
    assert table["tags"].to_pylist() == [[(f"k{n}", n)] for n in range(60)]


@pytest.mark.parametrize("native", ["0", "1"])
def test_features(monkeypatch, native):
    monkeypatch.setenv("PROTOTAB_NATIVE", native)
    text = b"""
        feature { key: "score" value { floats { value: 0.1 } } }
        feature { key: "words" value { texts { value: ["a", "b"] } } }
    """
    table = prototab.read(text, schema="t.proto", message="Example", shape="flat")["example"]
    assert list(map(str, table.to_arrow().schema.types)) == ["float", "list<item: string>"]
    assert table.to_csv() == 'feature.score,feature.words\r\n0.1,"[""a"",""b""]"\r\n'


def test_rows_have_their_parents_columns(tables):
    text = b"""
        name: "b" origin { labels { key: "host" value: "h" } }
        spans { name: "s" tags { key: "k" value { i: 1 } } events { tags { key: "k" value { i: 2 } } } }
    """
    found = tables("-", *FLAT, stdin=text)
    assert sorted(found) == ["batch", "events", "spans"]
    assert list(found["events"][0].items()) == [
        *[("spans_index", 0), ("events_index", 0), ("at", 0)],
        *[("spans_name", "s"), ("batch_name", "b"), ("origin_codes", {})],
        *[("tags.k", 2), ("spans_tags.k", 1), ("origin_labels.host", "h")],
    ]


def test_a_list_with_more_than_keys_and_values_keeps_its_table(tables):
    found = tables("-", *FLAT, stdin=b'spans { tags { key: "k" value { i: 1 } unit: "ms" } }')
    assert sorted(found) == ["batch", "events", "spans", "spans_tags"]
    assert found["spans"][0]["tags.k"] == 1
    assert found["spans_tags"][0]["unit"] == "ms"


@pytest.mark.parametrize("held", [0, 2**20])
def test_files_agree(here, convert, monkeypatch, held):
    monkeypatch.setattr("prototab.api.reading._HELD_BYTES", held)
    here({"a": span(("n", "i: 1"), ("x", "i: 1")), "b": span(("n", 's: "t"'), ("source", "i: 2"))})
    expected = [
        {"source": "a", "name": "", "n": "1", "source_2": None, "x": 1},
        {"source": "b", "name": "", "n": '"t"', "source_2": 2, "x": None},
    ]
    table = prototab.read(["a", "b"], schema="t.proto", spec="spans.yaml")["spans"]
    assert table.to_arrow().to_pylist() == expected
    done = convert("a", "b", "--schema=t.proto", "--spec=spans.yaml", "--format=jsonl", "--jobs=1")
    assert list(map(json.loads, done.out.splitlines())) == expected


def test_a_long_pipe_is_read_to_its_end_first(convert, monkeypatch):
    monkeypatch.setattr(stream, "SHORT_RECORDS", 4)

    def record(key):
        return b"\x1a\x09\x12\x07\x0a\x01" + key + b"\x12\x02\x10\x07"

    data = framed("varint", [*[record(b"a")] * 1500, record(b"z")])
    options = "--table=spans", "--format=csv", "--columns=tags.a,tags.z"
    done = convert("-", *FLAT, *options, stdin=data)
    assert done.out.splitlines() == ["tags.a,tags.z", *["7,"] * 1500, ",7"]


def test_every_value_reaches_a_cell():
    chance, number = random.Random(1), iter(range(10**6))
    names = ["", "a", "A", "a_2", "tags", "name", "ß", "a (2)"]
    rows = [[(name, next(number)) for name in chance.choices(names, k=6)] for _ in range(40)]
    table = spread(*(span(*((key, f"i: {n}") for key, n in row)) for row in rows)).to_arrow()
    assert len({name.lower() for name in table.column_names}) == table.num_columns
    for row, found in zip(rows, table.drop(["name"]).to_pylist(), strict=True):
        assert sorted(v for v in found.values() if v is not None) == [n for _, n in row]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("span.tags", "span.events"), "`spread` takes keys and values, not `list\\[t.Event\\]`"),
        (("span.tags", "msg.origin.codes"), "`spread` takes keys and values"),
        (('"{key}"', "same"), "has `{key}` once"),
        (('"{key}"', '"{key}", unit: ms'), "`unit` cannot stand beside `spread`"),
        (("    columns", "    order_by: tags\n    columns"), "stands for many columns"),
        (("tables:", "tables:\n  n: {columns: {n: len(tables.spans)}}"), "has a `spread` column"),
    ],
)
def test_faults(here, change, message):
    here({"spans.yaml": SPEC.replace(*change)})
    with pytest.raises(prototab.SpecError, match=message):
        spread(span())


def test_the_manual(here, tmp_path):
    page, folder = "docs/shapes.md", tmp_path / "here"
    (folder / "t.proto").unlink()
    here({"logs.proto": examples(page, "proto")[0]})
    (_, text, _, name), *commands = map(shlex.split, examples(page, "sh")[0].splitlines())
    here({name: text})
    assert [run_prototab(*command[1:]).status for command in commands] == [0, 0]
    assert (folder / "flat.csv").read_text() == examples(page, "csv")[0]
    assert (folder / "nested.jsonl").read_text() == examples(page, "json")[0]
    assert run_prototab("init").status == 0
    assert run_prototab("spec", "Batch", "--shape", "flat").status == 0
    assert (folder / "specs/batch.yaml").read_text().endswith(examples(page, "yaml")[0])


def test_the_one_table_is_no_list_of_keys_and_values(convert):
    text = span(("a", "i: 1"), ("b", "i: 2")).encode()
    done = convert("-", "--schema=t.proto", "--message=Batch", "--format=csv", stdin=text)
    assert "taking the table spans, which has most rows apart from keys and values (1)" in done.err
    assert done.out.splitlines() == ["spans_index,name", "0,"]


def test_compare_sees_the_keys_of_both_inputs(here, convert):
    here({"a": span(("n", "i: 2")), "b": span(("n", "d: 3"), ("host", 's: "h"'))})
    options = "--schema=t.proto", "--spec=spans.yaml", "--values=n", "--format=csv", "--jobs=1"
    done = convert("a", "b", *options, "--by=host", command="compare")
    rows = csv.DictReader(done.out.splitlines())
    found = {(row["host"], row["old"], row["new"]) for row in rows if row["status"] != "total"}
    assert found == {("", "2.0", ""), ("h", "", "3.0")}, done.out
