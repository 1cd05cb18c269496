"""`--sql`."""

import json
import os
import sys
from datetime import date

import pytest
from pyarrow import parquet


@pytest.fixture
def query(cli, save, sample):
    file = save("a.stock.pb", sample)
    return lambda sql, *options: cli("convert", file, "--sql", sql, *options)


def lines(result):
    assert (result.status, result.err) == (0, "")
    return [json.loads(line) for line in result.out.splitlines()]


def test_tables_join_by_their_names(query):
    sql = """select a.kind, sum(cube) as cubes from Items a join volumes on half * 2 = a.count
             join items b using (serial) group by all order by 1"""
    assert lines(query(sql, "--format=jsonl")) == [
        {"kind": "PART", "cubes": 120**3 + 45**3},
        {"kind": "TOOL", "cubes": 27},
    ]
    assert (
        query(sql, "--format=csv", "--sort=cubes", "--limit=1").out == "kind,cubes\r\nTOOL,27\r\n"
    )
    assert json.loads(query(sql).out)["rows"][1] == {"c": [{"v": "TOOL"}, {"v": 27}]}
    assert query(sql, "--format=text").out.startswith("result: 2 rows")
    assert query(sql, "-o", "out/").status == 0
    assert str(parquet.read_table("out/result.parquet")["cubes"].type) == "int64"


@pytest.mark.parametrize(
    ("first", "last", "type_"),
    [(1, 2, "int64"), (1, 2**63, "uint64"), (-1, 2**63, "decimal128(38, 0)")],
)
def test_the_type_of_a_sum_suits_its_last_row_too(query, first, last, type_):
    sql = f"""select case n when 0 then {first} when 5000 then {last} end::hugeint as x,
              n::hugeint as y from range(5001) as r(n) order by n"""
    assert query(sql, "-o", "a.parquet") == (0, "", "")
    made = parquet.read_table("a.parquet")
    assert (str(made["x"].type), made["x"].to_pylist()) == (type_, [first, *[None] * 4999, last])
    assert made["y"].to_pylist() == list(range(5001))


def test_every_type_of_result(query):
    sql = """select serial, seen, seen::date as day, hour(seen) as hour, 1.5 as decimal,
             0.95::float as short, 'a'::blob as bytes, [seen, null] as list, map {1: 2.5} as map,
             {'a': [1], 'b': null::text} as struct, interval 90 second as span, null as nothing,
             time '12:00' as time, '2024-01-01 00:00:00.000001001'::timestamp_ns as nanos, serial
             from items limit 1"""
    seen = "2023-11-14T22:13:20Z"
    (line,) = lines(query(sql, "--format=jsonl"))
    assert list(line.values()) == [
        *(2**64 - 1, seen, "2023-11-14", 22, 1.5, 0.95, "YQ==", [seen, None], {"1": 2.5}),
        *({"a": [1], "b": None}, 90, None, "12:00:00", "2024-01-01T00:00:00.000001001Z", 2**64 - 1),
    ]
    for name in "a.csv", "a.json", "a.txt", "a.html", "a.parquet":
        assert query(sql, "-o", name) == (0, "", "")
    (row,) = parquet.read_table("a.parquet").to_pylist()
    assert (row["day"], row["bytes"], row["map"]) == (date(2023, 11, 14), b"a", [(1, 2.5)])


def test_many_files(cli, save, pb, sample):
    files = save("a.stock.pb", sample), save("b.stock.pb", pb.Stock(items=[pb.Item()] * 2))
    sql = "select source, count(*) as n from items group by 1 order by 1"
    result = cli("convert", *files, "-j1", "--sql", sql, "--format=jsonl", "--limit=5")
    assert lines(result) == [{"source": files[0], "n": 3}, {"source": files[1], "n": 2}]


def test_the_tables_can_be_listed(query):
    assert lines(query("show tables", "--format=jsonl")) == [{"name": "items"}, {"name": "volumes"}]


@pytest.mark.parametrize(
    "sql, message",
    [
        ("selec 1", "syntax error"),
        ("from itms", "(the tables are: items, volumes)"),
        ("from frames", "(the tables are: items, volumes)"),
        ("select name::int from items", "Could not convert string"),
        ("select 'infinity'::date", "--sql: "),
        ("-- nothing", "the query is empty"),
        ("from read_text('a.stock.pb')", "disabled"),
        ("copy items to 'copy.csv'", "disabled"),
        ("set enable_external_access = true", "locked"),
    ],
)
def test_faults(query, sql, message):
    result = query(sql, "-o", "out.csv")
    assert result.status == 1 and message in result.err
    assert os.listdir() == ["a.stock.pb"]


def test_extensions_are_never_fetched(query):
    sql = "select value from duckdb_settings() where name like 'auto%_known_extensions'"
    assert lines(query(sql, "--format=jsonl")) == [{"value": "false"}] * 2


def test_usage(query, monkeypatch):
    assert query("from items", "--table=items").status == query("").status == 2
    monkeypatch.setitem(sys.modules, "duckdb", None)
    assert "the extra `sql`" in query("from items").err
