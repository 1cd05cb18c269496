"""`--partition-by`."""

import json
import os
from pathlib import Path

import duckdb
import pytest
from pyarrow import dataset, parquet

from prototab.app import partitions
from support.parcels import PROTO, SCHEMA, by_duckdb, by_pyarrow, files_in, parcel, parcels

OUT = Path("out")
ODD = [
    "a/b",
    "..",
    ".",
    "",
    None,
    "%",
    "%2F",
    "a=b",
    "NULL",
    "null",
    "Oslo",
    "oslo",
    "OSLO",
    "é",
    "a\\b",
]
ODD += [" x ", "a+b", "line\n", "__hive_default_partition__", "x" * 200, "../../up"]


@pytest.fixture
def partition(here, convert):
    def run(files, by, *more, status=0):
        here({"parcel.proto": PROTO, **files})
        result = convert(*files, *SCHEMA, "-o", "out/", "--partition-by", by, "-j1", *more)
        assert result.status == status, result.err
        return result.err

    return run


def read_back(*columns):
    rows = by_pyarrow("out/parcel", *columns)
    assert rows == by_duckdb("out/parcel", *columns)
    return rows


def numbered(values):
    return sorted(enumerate(values, 1), key=repr)


def test_odd_values_are_read_back_and_stay_in_their_folders(partition):
    partition({"a.pb": parcels(ODD)}, "Town,day")
    assert read_back("n", "town") == numbered(ODD)
    names = files_in(OUT / "parcel")
    assert len({name.lower() for name in names}) == len(ODD)
    assert {"town=a%2Fb/day=1/part-0.parquet", "town=%4Fslo/day=1/part-0.parquet"} <= set(names)
    assert not {"town", "day"} & set(parquet.read_schema(OUT / "parcel" / names[0]).names)
    assert sorted(os.listdir()) == ["a.pb", "out", "parcel.proto"]


@pytest.mark.parametrize(
    ("kind", "sql_type", "values"),
    [
        ("bool", "boolean", [True, False]),
        ("int64", "bigint", [-(2**63), 0]),
        ("uint64", "ubigint", [2**64 - 1, 1]),
        ("float", "float", [0.1, 1e30]),
        ("double", "double", [0.1 + 0.2, -1e-300, "Infinity"]),
        ("string", "varchar", ["007", "7"]),
        ("google.protobuf.Timestamp", "timestamptz", ["1969-01-02T03:04:05.678901Z"]),
    ],
)
def test_readers_that_are_told_the_type_get_each_value_back(here, convert, kind, sql_type, values):
    rows = [json.dumps({"n": n, "v": value}) for n, value in enumerate([*values, None])]
    proto = f"{PROTO} message Row {{ int32 n = 1; optional {kind} v = 2; }}"
    here({"a.proto": proto, "a.jsonl": "\n".join(rows)})
    for output in ["-oall.parquet"], ["-oout/", "--partition-by=v"]:
        assert convert("a.jsonl", "--schema=a.proto", "--message=Row", *output).status == 0
    whole = parquet.read_table("all.parquet", columns=["n", "v"])
    told = dataset.partitioning(whole.select(["v"]).schema, flavor="hive")
    assert dataset.dataset("out/row", partitioning=told).to_table(["n", "v"]).sort_by("n") == whole
    query = "select n, v::varchar from read_parquet({}) order by n".format
    with duckdb.connect() as database:
        parts = database.sql(query(f"'out/row/*/*', hive_types={{v: {sql_type}}}")).fetchall()
        assert parts == database.sql(query("'all.parquet'")).fetchall()


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("towns", "why"),
    [
        (["a", None, "__HIVE_DEFAULT_PARTITION__"], "pyarrow would read as null"),
        (["a", "é" * 60, "b"], "too long"),
        ([None, None], "null in every row"),
    ],
)
def test_a_column_that_folders_cannot_hold_stays_in_the_files(partition, towns, why, together):
    files = {f"{n}.pb": parcel(n, town) + parcel(n, town) for n, town in enumerate(towns, 1)}
    said = partition({"a.pb": b"".join(files.values())} if together else files, "town,day")
    assert "warning: the column town of parcel stays in the files" in said and why in said
    assert read_back("n", "town") == sorted(2 * numbered(towns), key=repr)
    assert os.listdir("out/parcel") == ["day=1"]


def test_an_unfit_value_after_rows_have_been_sorted_loses_none(partition):
    towns = [*"abc" * 4, "x" * 300, "a"]
    partition({"a.pb": parcels(towns, load=b"\xff" * 2**20)}, "day,town")
    assert read_back("n", "town") == numbered(towns)


def test_more_partitions_than_piles_keep_their_rows_in_order(partition, monkeypatch):
    monkeypatch.setattr(partitions, "_PILES", 3)
    towns = [*"abcdefgh" * 3]
    partition({"a.pb": parcels(towns)}, "town")
    assert read_back("n", "town") == numbered(towns)
    assert parquet.read_table("out/parcel/town=d/part-0.parquet")["n"].to_pylist() == [4, 12, 20]


def test_too_many_partitions_are_refused(partition, monkeypatch):
    monkeypatch.setattr(partitions, "MOST_PARTITIONS", 2)
    assert "more than the limit of 2" in partition({"a.pb": parcels("abc")}, "town", status=1)
    assert not OUT.exists()


def test_a_table_that_lacks_the_column_is_written_whole(partition):
    said = partition({"a.pb": parcels("ab", stops=["x"])}, "town")
    assert "note: tables that lack the column town get no folders for it: " in said
    assert files_in(OUT) == [
        "parcel/town=a/part-0.parquet",
        "parcel/town=b/part-0.parquet",
        "stops/part-0.parquet",
    ]
    assert by_pyarrow("out/stops", "depot") == [("x",), ("x",)]


def test_a_table_with_no_rows_keeps_its_columns(partition):
    partition({"a.pb": parcels("ab")}, "town", "--sql=from parcel where n > 2")
    assert by_duckdb("out/result", "town") == by_pyarrow("out/result", "town") == []


def test_a_rerun_leaves_no_stale_part_and_keeps_other_files(partition, here):
    partition({"a.pb": parcels("ab", stops=["x"]), "b.pb": parcels("cd")}, "town")
    here({"out/parcel/_notes.txt": "mine", "out/other/part-0.parquet": "mine"})
    before = files_in(OUT)
    partition({"a.pb": parcels("ab")[:-1]}, "day", status=1)
    assert files_in(OUT) == before
    partition({"a.pb": parcels("ef")}, "day", "--drop-empty")
    assert files_in(OUT) == [
        "other/part-0.parquet",
        "parcel/_notes.txt",
        "parcel/day=1/part-0.parquet",
    ]
    assert sorted(os.listdir("out/parcel")) == ["_notes.txt", "day=1"]


def test_another_program_s_parts_are_kept_and_named(partition, here):
    here({"out/parcel/town=a/part-00000.parquet": "theirs"})
    said = partition({"a.pb": parcels("ab")}, "town")
    assert "rows of other files in this folder: town=a/part-00000.parquet\n" in said
    assert (OUT / "parcel/town=a/part-00000.parquet").read_text() == "theirs"


def test_a_file_in_the_way_is_named_and_kept(partition, here):
    here({"out/stops": "mine"})
    assert "stops is not a folder" in partition({"a.pb": parcels("ab")}, "town", status=1)
    assert os.listdir(OUT) == ["stops"] and (OUT / "stops").read_text() == "mine"


def test_parts_inside_the_input_are_not_read_by_the_next_run(here, convert):
    here({"parcel.proto": PROTO, "in/a.pb": parcels("ab")})
    for _ in range(2):
        result = convert("in", *SCHEMA, "-o", "in/out/", "--partition-by", "town", "-j1")
        assert result.status == 0, result.err
    assert by_pyarrow("in/out/parcel", "n", "source") == [(1, "in/a.pb"), (2, "in/a.pb")]


def test_it_goes_with_the_options_that_select(partition):
    files = {"a.pb": parcels("abb"), "b.pb": parcels("ab", start=4)}
    partition(files, "town", "--columns=n", "--sort=n:desc", "--limit=3")
    assert read_back("n", "town") == [(3, "b"), (4, "a"), (5, "b")]
    partition(files, "town", "--sql=select town, count(*) as c from parcel group by all")
    assert by_duckdb("out/result", "town", "c") == [("a", 2), ("b", 3)]


def test_text_that_looks_like_numbers_gets_a_note(partition):
    assert "is text such as '007'" in partition({"a.pb": parcels(["007", "12"])}, "town")


@pytest.mark.parametrize("names", [["a.pb"], ["a.pb", "b.pb"]])
@pytest.mark.parametrize(
    ("by", "more", "status", "message"),
    [
        ("twon", (), 1, "no column 'twon'; did you mean 'town'?"),
        ("load", (), 1, "the bytes values of load in parcel cannot name folders"),
        ("town", ("--format=csv",), 2, "Parquet files; leave out --format csv"),
        ("town", ("-oall.parquet",), 2, "name one with -o DIR/"),
    ],
)
def test_faults(partition, names, by, more, status, message):
    assert message in partition(dict.fromkeys(names, parcels("ab")), by, *more, status=status)
    assert not OUT.exists()
