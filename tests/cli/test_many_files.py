"""Many files as one table. The engine computes their rows twice, and Python keeps them on disk."""

import gzip
import json
import os
from pathlib import Path

import pytest
from pyarrow import parquet

from prototab.app import gathering
from prototab.runtime.engine import engine
from prototab.runtime.tables.loops import Loops
from support.parcels import PROTO, SCHEMA, parcel, parcels

FLAT = (*SCHEMA, "--shape", "flat", "--table", "parcel", "-j1")
SPEC = """
tool: parcels
input: list[Parcel]
tables:
  parcel:
    rows: for p in msg
    columns:
      n: p.n
      town: {value: p.town, when: "any(has(q.town) for q in msg)"}
      tags: {spread: p.tags}
      sent: p.sent
      load: p.load
"""
BY_SPEC = ("--schema", "parcel.proto", "--spec", "parcels.yaml", "-j1")


@pytest.fixture(params=["engine", "python"], autouse=True)
def is_native(request, monkeypatch, here):
    monkeypatch.setenv("PROTOTAB_NATIVE", "1" if request.param == "engine" else "0")
    if request.param == "engine" and not engine():
        pytest.skip("the native engine is not installed; run `make native`")
    here({"parcel.proto": PROTO, "parcels.yaml": SPEC})
    return request.param == "engine"


@pytest.fixture
def no_python_rows(is_native, monkeypatch):
    if is_native:
        monkeypatch.setattr(Loops, "records", lambda _: pytest.fail("Python was given rows"))


def long(count=40, **more):
    """More than is ever held as a list."""
    return parcels(["Oslo"] * count, load=b"x" * 2**15, **more)


def lines(result, *ids):
    return [tuple(row[id_] for id_ in ids) for row in map(json.loads, result.out.splitlines())]


@pytest.mark.parametrize("format_", ["parquet", "csv", "jsonl", "json"])
def test_shards_give_the_table_of_the_whole(here, convert, no_python_rows, format_):
    shards = {
        "in/a.pb": long(tags={"k": "1"}, sent=(5, 0)),
        "in/b.pb": parcel(41, "Rio", sent=(6, 7), tags={"j": "2"}) + parcel(42),
        "in/c.pb": long(start=43),
    }
    here({**shards, "in/c.pb": gzip.compress(shards["in/c.pb"])})
    here({"whole/all.pb": b"".join(shards.values())})
    for name in "in", "whole":
        result = convert(name, *BY_SPEC, "-o", f"{name}.{format_}")
        assert (result.status, result.err) == (0, "")
    if format_ == "parquet":
        joined, whole = parquet.read_table("in.parquet"), parquet.read_table("whole.parquet")
        assert joined.drop(["source"]).equals(whole.drop(["source"]))
        assert joined["source"].to_pylist() == ["in/a.pb"] * 40 + ["in/b.pb"] * 2 + ["in/c.pb"] * 40
        assert joined.schema.field("sent").type.unit == "ns"
    else:
        text = Path(f"in.{format_}").read_text()
        for name in shards:
            text = text.replace(name, "whole/all.pb")
        assert "Rio" in text and text == Path(f"whole.{format_}").read_text()


def test_a_column_that_a_file_lacks_is_null(here, convert, no_python_rows):
    here({"a.pb": parcels([None] * 2, tags={"k": "1"}), "b.pb": parcels(["Rio"] * 2, 3)})
    for more in (), ("--columns", "tags.k,town,n"):
        result = convert("a.pb", "b.pb", *BY_SPEC, "--format=jsonl", *more)
        expected = [(1, None, "1"), (2, None, "1"), (3, "Rio", None), (4, "Rio", None)]
        assert lines(result, "n", "town", "tags.k") == expected


def test_a_file_that_ends_badly_adds_no_row_and_no_key(here, convert):
    here({"a.pb": long(tags={"k": "1"}) + parcel(9)[:-1], "b.pb": parcels(["Rio"] * 2)})
    result = convert("a.pb", "b.pb", *BY_SPEC, "--format=csv")
    assert result.status == 1 and result.err.startswith("a.pb: error: ")
    assert result.out.split() == ["source,n,town,sent,load", "b.pb,1,Rio,,", "b.pb,2,Rio,,"]


def test_what_the_engine_declines_is_written_and_warned_of_once(here, convert):
    late = parcel(41, sent=(2**40, 0), tags={"late": "x"})
    here({"a.pb": long() + late, "b.pb": parcel(42, sent=(0, 0)) + late})
    result = convert("a.pb", "b.pb", *FLAT, "--format=jsonl")
    assert lines(result, "n", "sent", "tags.late")[-3:] == [
        (41, None, "x"),
        (42, "1970-01-01T00:00:00Z", None),
        (41, None, "x"),
    ]
    assert [line.split(": ")[:2] for line in result.err.splitlines()] == [
        ["a.pb", "warning"],
        ["b.pb", "warning"],
    ]


def test_a_pipe_is_read_once_and_a_file_may_go_once_it_is_read(here, convert, monkeypatch):
    here({"a.pb": long(), "b.pb": parcels(["Rio"] * 2)})
    store, files = gathering._all_stored, iter(["a.pb", "b.pb"])

    def removing(*arguments):
        stored = store(*arguments)
        if file := next(files, None):
            os.remove(file)
        return stored

    monkeypatch.setattr(gathering, "_all_stored", removing)
    arguments = *SCHEMA, "--shape=nested", "--table=parcel", "-j1", "--format=jsonl"
    result = convert("a.pb", "b.pb", "-", *arguments, stdin=long(50))
    assert lines(result, "source", "n") == [
        (source, n + 1)
        for source, count in [("a.pb", 40), ("b.pb", 2), ("<stdin>", 50)]
        for n in range(count)
    ]


def test_small_files_share_a_row_group(here, convert):
    here({f"in/{n:02}.pb": parcels(["Oslo"] * 2, 2 * n) for n in range(12)})
    assert convert("in", *FLAT, "-o", "out.parquet").status == 0
    file = parquet.ParquetFile("out.parquet")
    assert (file.num_row_groups, file.read()["n"].to_pylist()) == (1, list(range(24)))


def test_empty_columns_are_those_that_no_file_fills(here, convert, no_python_rows):
    first = parcels([""] * 2, day=0, tags={"blank": "", "k": ""})
    here({"a.pb": first, "b.pb": long(tags={"k": ""}, day=0) + parcel(41, day=0, tags={"k": "1"})})
    for files, ids in [
        (["a.pb", "b.pb"], "source,parcel_index,n,town,day,load,tags.k"),
        (["a.pb"], "parcel_index,n,day"),
    ]:
        result = convert(*files, *FLAT, "--drop-empty", "--format=csv")
        assert result.out.split()[0] == ids


@pytest.mark.parametrize("more", [("--limit=2",), ()])
def test_a_first_look_at_a_long_pipe_counts_all_its_rows(convert, monkeypatch, more):
    for module in "formats", "writing":
        monkeypatch.setattr(f"prototab.app.{module}.to_terminal", lambda _: True)
    data = long() + parcel(41, stops=["Depot"])
    result = convert("-", *SCHEMA, "--shape=nested", "--format=text", *more, stdin=data)
    assert result.status == 0 and "parcel: 41 rows" in result.out
    assert result.out.split(": ")[-1].strip() == ("sent, tags, stops" if more else "sent, tags")
