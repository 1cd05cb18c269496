"""`--drop-empty`, and the tables of a large schema that an input gives no rows."""

import json
import pickle

import pytest

import prototab
from prototab.api import compiling, vacant
from prototab.runtime.inputs import stream
from support.framings import framed

PROTO = """
syntax = "proto3";
package e;
message Log { string name = 1; repeated Line lines = 2; repeated Note notes = 3; Head head = 4; }
message Line { int32 n = 1; string text = 2; repeated int32 marks = 3; repeated Note asides = 4; }
message Head { repeated Note hints = 1; repeated Pair tags = 2; }
message Note { string text = 1; }
message Pair { string key = 1; string value = 2; string unit = 3; }
"""
LOG = "--schema=e.proto", "--message=Log"
NAMES = ["log", "lines", "asides", "notes", "hints", "tags"]


@pytest.fixture(autouse=True)
def _schema(here):
    here({"e.proto": PROTO, "a": 'name: "a" lines {}', "b": 'head { hints { text: "h" } }'})


@pytest.fixture
def compiled(monkeypatch, tmp_path):
    """The tables of each tool that is compiled, where every schema counts as large."""
    found, usual = [], compiling.compiled
    monkeypatch.setattr(vacant, "_FEW_TABLES", 0)
    monkeypatch.setattr("prototab.api.cache.kept", lambda _, make: make())

    def noting(project):
        found.append([table.name for table in project.tools[0].tables])
        return usual(project)

    monkeypatch.setattr(compiling, "compiled", noting)
    return found


def read(source, **options):
    return prototab.read(source, schema="e.proto", message="Log", **options)


def test_zero_is_a_value(tables, convert):
    expected = {"log": [{"name": "a"}], "lines": [{"lines_index": 0, "n": 0}]}
    assert tables("a", *LOG, "--drop-empty") == expected
    assert {n: t.to_arrow().to_pylist() for n, t in read("a", drop_empty=True).items()} == expected
    gviz = json.loads(convert("a", *LOG, "--drop-empty").out)
    assert [[c["id"] for c in table["cols"]] for table in gviz] == [["name"], ["lines_index", "n"]]


@pytest.mark.parametrize(
    ("option", "lines"),
    [
        ("--table=notes", ["notes_index,text"]),
        ("--columns=n,text", ["n,text", "0,"]),
        ("--sql=select n, text, null as nothing from lines", ["n", "0"]),
    ],
)
def test_with_other_options(convert, option, lines):
    assert convert("a", *LOG, "--drop-empty", "--format=csv", option).out.splitlines() == lines


def test_a_column_that_only_a_late_row_of_a_pipe_fills(convert, monkeypatch):
    monkeypatch.setattr(stream, "SHORT_RECORDS", 4)
    data = framed("varint", [*[b"\x12\x02\x08\x01"] * 1500, b"\x12\x03\x12\x01t"])
    done = convert("-", *LOG, "--drop-empty", "--table=lines", "--format=csv", stdin=data)
    assert done.out.splitlines()[::1501] == ["log_index,lines_index,n,text", "1500,0,0,t"]


def test_only_what_the_files_fill_is_compiled(convert, tables, compiled):
    assert "4 empty tables left out: asides" in convert("a", *LOG, "--format=text").out
    assert sorted(tables("a", "b", *LOG, "--drop-empty", "--jobs=1")) == ["hints", "lines", "log"]
    assert convert("a", *LOG, "--sql=from NOTES", "--format=csv").out == "notes_index,text\r\n"
    assert sorted(tables("a", *LOG)) == sorted(NAMES)
    assert compiled == [NAMES[:2], [*NAMES[:2], "hints"], [*NAMES[:2], "notes"], NAMES]


@pytest.mark.parametrize("shape", ["tables", "flat"])
@pytest.mark.parametrize("source", ["a", ["a", "b"], b'head { tags { key: "k" unit: "u" } }'])
@pytest.mark.slow
def test_python_gets_the_same_tables(monkeypatch, compiled, source, shape):
    tables = read(source, shape=shape)
    assert repr(tables["notes"]) == "<Table notes: 0 rows>"
    assert tables["notes"].rows == []
    assert "notes" not in compiled[-1]
    found = [(name, pickle.loads(pickle.dumps(t)).to_arrow()) for name, t in tables.items()]
    assert len(compiled) == 2
    monkeypatch.setattr(vacant, "_FEW_TABLES", 40)
    assert found == [(name, table.to_arrow()) for name, table in read(source, shape=shape).items()]


def test_the_message_is_found_among_hundreds(here, convert):
    kinds = ["string a = 2", "int32 a = 2", "repeated Note a = 2", "repeated bytes a = 2"]
    others = (f"message M{n} {{ {kinds[n % 4]}; int32 b = {n + 5}; }}" for n in range(120))
    here({"e.proto": PROTO + "\n".join(others), "c": b"\x12\x05\x08\x01\x12\x01t" * 200})
    assert "read as e.Log\n" in convert("c", "--schema=e.proto", "--table=lines").err
