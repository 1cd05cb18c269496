"""Records in a column of a container or a DataFrame, and `prototab.Decoder`."""

import base64
import datetime
import gzip
import json
import os
import pickle
import sqlite3
from contextlib import closing
from decimal import Decimal

import pandas
import pyarrow
import pytest
from pyarrow import feather, parquet

import prototab

SCHEMA = """
syntax = "proto3";
package till;
import "google/protobuf/timestamp.proto";
message Sale { string id = 1; repeated Item items = 2; google.protobuf.Timestamp at = 3; }
message Refund { int64 cents = 4; }
message Item { int32 count = 1; }
"""
BAD = b"\x0a\x7fcut"


def sale(name, *counts):
    return b"\n%c%b" % (len(name), name.encode()) + b"".join(b"\x12\2\10%c" % n for n in counts)


RECORDS = [sale("a", 1, 2), None, sale("b"), sale("c", 3), None]
COLUMNS = {"key": list("vwxyz"), "value": RECORDS, "offset": [10, 11, 12, 13, 14]}
SALES = [
    {"key": key, "offset": offset, "sale_index": index, "id": id_, "at": None}
    for key, offset, index, id_ in zip(
        "vwxyz", range(10, 15), [0, None, 1, 2, None], ["a", None, "b", "c", None], strict=True
    )
]


def in_base64(record):
    return base64.b64encode(record).decode()


def csv(spell=in_base64, between=",", end="\n"):
    rows = [[k, spell(v) if v else "", str(n)] for k, v, n in zip(*COLUMNS.values(), strict=True)]
    return "".join(between.join(row) + end for row in [[*COLUMNS], *rows])


def jsonl(spell=in_base64):
    rows = (
        dict(key=k, value=v and spell(v), offset=n)
        for k, v, n in zip(*COLUMNS.values(), strict=True)
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_sqlite(path, table='"t"', columns="key, value, offset", rows=None):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE {table} ({columns})")
        rows = rows or zip(*COLUMNS.values(), strict=True)
        database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", rows)


def write_stream(path):
    with pyarrow.ipc.new_stream(path, (table := pyarrow.table(COLUMNS)).schema) as writer:
        writer.write_table(table, 2)


def saving(data):
    def write(path):
        with open(path, "wb") as file:
            file.write(data)

    return write


WRITERS = {
    "parquet": lambda path: parquet.write_table(pyarrow.table(COLUMNS), path, row_group_size=2),
    "feather": lambda path: feather.write_feather(pyarrow.table(COLUMNS), path),
    "arrow stream": write_stream,
    "sqlite": write_sqlite,
    "csv": saving(csv().encode()),
    "csv of excel": saving(csv(bytes.hex, ";", "\r\n").encode("utf-8-sig")),
    "csv in utf-16": saving(csv(lambda raw: "\\x" + raw.hex(), "\t").encode("utf-16")),
    "csv of pandas": lambda path: pandas.DataFrame(COLUMNS).to_csv(path, index=False),
    "csv.gz": saving(gzip.compress(csv().encode())),
    "jsonl": saving(jsonl().encode()),
    "jsonl in hex": saving(jsonl(bytes.hex).encode("utf-8-sig")),
}


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    (path := tmp_path_factory.mktemp("columns") / "till.proto").write_text(SCHEMA)
    return str(path)


@pytest.fixture
def read(schema, here):
    def run(source, from_column="value", **options):
        tables = prototab.read(source, schema=schema, from_column=from_column, **options)
        return {name: table.to_arrow().to_pylist() for name, table in tables.items()}

    return run


@pytest.mark.parametrize("container", WRITERS)
def test_each_container(read, container):
    WRITERS[container]("in")
    tables = read("in")
    assert tables["sale"] == SALES and [*tables["sale"][0]] == [*SALES[0]]
    assert [(row["sale_index"], row["count"]) for row in tables["items"]] == [
        (0, 1),
        (0, 2),
        (2, 3),
    ]


@pytest.mark.parametrize("container", WRITERS)
@pytest.mark.parametrize("named", [[], ["--message=Sale"]])
@pytest.mark.slow
def test_without_the_option_the_error_lists_the_likely_columns(convert, schema, container, named):
    WRITERS[container]("in")
    result = convert("in", "--schema", schema, *named)
    assert result.status == 1 and "--from-column" in result.err
    assert result.err.endswith("likely: t.value\n" if container == "sqlite" else "likely: value\n")


@pytest.mark.parametrize(
    "form", [pandas.DataFrame, pyarrow.table, lambda c: pyarrow.table(c).to_reader(2), dict]
)
def test_a_table_in_memory(read, form):
    assert read(form(COLUMNS))["sale"] == SALES


@pytest.mark.parametrize("container", ["parquet", "sqlite", "csv.gz"])
def test_a_pipe(tables, schema, container):
    WRITERS[container]("in")
    with open("in", "rb") as file:
        found = tables("-", "--schema", schema, "--from-column=value", stdin=file.read())
    assert found["sale"] == SALES


def test_many_files(tables, read, schema):
    os.mkdir("dump")
    WRITERS["parquet"]("dump/a")
    WRITERS["csv"]("dump/b")
    wanted = [{"source": f"dump/{name}", **row} for name in "ab" for row in SALES]
    assert tables("dump", "--schema", schema, "--from-column=value", "-j1")["sale"] == wanted
    assert read("dump")["sale"] == wanted


def test_merged_files(tables, convert, here, schema):
    WRITERS["parquet"]("a")
    WRITERS["csv"]("b")
    here({"c": "value\nCgFh\n"})
    words = "--schema", schema, "--from-column=value", "--merge"
    rows = tables("a", "b", *words)["sale"]
    assert [(row["key"], row["id"]) for row in rows] == [(r["key"], r["id"]) for r in SALES * 2]
    assert rows[5]["sale_index"] == 3
    assert "the columns of file 2 differ" in convert("a", "c", *words).err


@pytest.mark.parametrize("shape", ["flat", "nested"])
def test_the_other_shapes(read, shape):
    rows = read(COLUMNS, shape=shape)["sale"]
    assert [(row["key"], row["id"]) for row in rows] == [(row["key"], row["id"]) for row in SALES]


def test_a_known_format_needs_no_schema():
    example = b"\n\x0c\n\n\n\1n\x12\5\x1a\3\n\1\7"
    tables = prototab.read({"id": [5, 6], "value": [example] * 2}, from_column="value")
    assert tables["examples"].to_arrow().to_pydict() == {"id": [5, 6], "n": [7, 7]}


def test_a_spec(read, here):
    start = (
        "tool: t\ninput: list[till.Sale]\ntables:\n  t:\n    columns:\n      id: s.id\n    rows: "
    )
    here({"each.yaml": start + "for s in msg", "some.yaml": start + "for s in msg if s.items"})
    wanted = [{name: row[name] for name in ("key", "offset", "id")} for row in SALES]
    assert read(COLUMNS, spec="each.yaml")["t"] == wanted
    with pytest.warns(UserWarning, match="the other columns are left out"):
        assert read(COLUMNS, spec="some.yaml")["t"] == [{"id": "a"}, {"id": "c"}]


def test_rows_stay_beside_their_records_in_a_long_column(read):
    values = [None if n % 7 == 0 else BAD if n % 5000 == 1 else sale(str(n)) for n in range(20_000)]
    with pytest.warns(UserWarning, match="skipped 3 bad records.* in record 2,"):
        rows = read({"n": [*range(20_000)], "value": values}, message="Sale", skip_bad=True)["sale"]
    wanted = [(n, v and str(n)) for n, v in enumerate(values) if v != BAD]
    assert [(row["n"], row["id"]) for row in rows] == wanted


def test_a_column_that_fits_no_message_is_not_asked_for_again(read, here):
    here({"in.csv": "n,value\n1,eAE=\n"})
    with pytest.raises(prototab.ConversionError, match="has none of its fields"):
        read("in.csv")


def test_a_bad_record_names_its_row(read):
    with pytest.raises(prototab.ConversionError, match="in record 6, "):
        read({"value": [*RECORDS, BAD]}, message="Sale")
    with pytest.raises(prototab.ConversionError, match="in record 2, '!' is not base64"):
        read({"value": [in_base64(sale("a")), "!"]}, message="Sale")


def test_records_of_two_types(read):
    first, second = b"\0\0\0\0\1\0", b"\0\0\0\0\2\2\2"
    topic = {
        "n": [0, 1, 2, 3],
        "value": [first + sale("a"), None, second + b" \7", first + sale("b")],
    }
    tables = read(topic)
    sales = [(0, "a"), (1, None), (3, "b")]
    assert [(row["n"], row["id"]) for row in tables["Sale.sale"]] == sales
    assert [(row["n"], row["cents"]) for row in tables["Refund.refund"]] == [(2, 7)]
    with pytest.warns(UserWarning, match="passed over 1 record"):
        assert [(row["n"], row["id"]) for row in read(topic, message="Sale")["sale"]] == sales


def test_the_other_columns_keep_their_values(read, here):
    moment = datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC)
    others = {
        "id": pyarrow.array(["x"]).dictionary_encode(),
        "seen": pyarrow.array([moment], pyarrow.timestamp("ms", "UTC")),
        "headers": pyarrow.array([[{"key": "k", "value": b"\xff"}]]),
        "big": pyarrow.array([b"\xff"], pyarrow.large_binary()),
        "price": pyarrow.array([Decimal("0.12345678901234567890")]),
    }
    (row,) = read(pyarrow.table({**others, "value": [sale("a")]}), message="Sale")["sale"]
    wanted = ["x", moment, [{"key": "k", "value": b"\xff"}], b"\xff", "0.12345678901234567890"]
    assert [*row.values()][:5] == wanted and (row["id_column"], row["id"]) == ("x", "a")
    here({"in.csv": f"zip,n,big,value\n007,1,{2**63},CgFh\n12,2.5,1,CgFh\n"})
    rows = read("in.csv", message="Sale")["sale"]
    assert [[*row.values()][:3] for row in rows] == [["007", 1.0, 2**63], ["12", 2.5, 1]]


def test_a_name_is_never_sql(read):
    table, column = 'a"; DROP TABLE t; --', 'b", 1.'
    write_sqlite("in")
    write_sqlite("in", '"a""; DROP TABLE t; --"', 'key, "b"", 1.", offset')
    assert read("in", f"{table}.{column}")["sale"] == read("in", "T.Value")["sale"] == SALES
    with pytest.raises(prototab.ConversionError, match="no column 't.value FROM t --'; likely: "):
        read("in", "t.value FROM t --")
    with pytest.raises(prototab.ConversionError, match="'key' may be t.key, a"):
        read("in", "key")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"PAR1 and no more", "the Parquet file cannot be read"),
        (b"SQLite format 3\0" + bytes(200), "the SQLite database cannot be read"),
        (b"key,value\n1,CgFh,2\n", "line 2 is not valid CSV: it has 3 cells"),
        (b'{"value": "CgFh"}\n{"val', "line 2 is not valid JSON"),
        (b"key,value\n\xe9,CgFh\n", "line 2 is not UTF-8"),
        (sale("a"), "has no columns: it is not a Parquet file"),
        (b"", "it is empty"),
    ],
)
def test_a_damaged_container(read, here, content, said):
    here({"in": content})
    with pytest.raises(prototab.ConversionError, match=said):
        read("in", message="Sale")


@pytest.fixture(scope="module")
def decoder(schema):
    return prototab.Decoder(schema, "Sale")


STRUCTS = [
    {"id": "a", "items": [{"count": 1}, {"count": 2}], "at": None},
    None,
    {"id": "b", "items": [], "at": None},
    {"id": "c", "items": [{"count": 3}], "at": None},
    None,
]


@pytest.mark.parametrize(
    "form",
    [
        pyarrow.array,
        lambda records: pyarrow.chunked_array([records[:2], records[2:]], pyarrow.large_binary()),
        lambda records: pyarrow.array([b"", *records], pyarrow.binary_view())[1:],
        pandas.Series,
        list,
    ],
)
def test_a_decoder_gives_a_struct_for_each_record(decoder, schema, form):
    structs = pickle.loads(pickle.dumps(decoder))(form(RECORDS))
    assert isinstance(structs, pyarrow.StructArray) and structs.type == decoder.type
    assert structs.to_pylist() == STRUCTS and prototab.encode(structs, schema) == RECORDS


@pytest.mark.parametrize("records", [[], [None], [b""]])
def test_a_decoder_with_no_data(decoder, records):
    structs = decoder(pyarrow.array(records, pyarrow.binary()))
    assert structs.type == decoder.type
    assert structs.is_null().to_pylist() == [record is None for record in records]


def test_a_decoder_and_bad_records(decoder, schema):
    with pytest.raises(prototab.ConversionError, match="in record 6, "):
        decoder([*RECORDS, BAD])
    with pytest.warns(UserWarning, match="skipped 1 bad record"):
        structs = prototab.Decoder(schema, "Sale", skip_bad=True)([BAD, *RECORDS])
    assert structs.to_pylist() == [None, *STRUCTS]
    with pytest.raises(prototab.SpecError, match="message=: till.Sale, till.Refund"):
        prototab.Decoder(schema)


def test_a_decoder_cuts_no_time_unasked(decoder, schema):
    fine = [b"\x1a\x03\x10\xe9\x07"]
    with pytest.raises(prototab.ConversionError, match='time_unit="ns"'):
        decoder(fine)
    for unit, count in ("ns", 1001), ("us", 1):
        times = prototab.Decoder(schema, "Sale", time_unit=unit)(fine).field("at")
        assert (times.type.unit, times[0].value) == (unit, count)


@pytest.mark.parametrize("others", [[], ["key", "seen"]])
def test_arrow_has_the_rows_across_its_batches(schema, monkeypatch, others):
    """With nulls anywhere, and a time that needs a finer unit than those before it."""
    monkeypatch.setattr("prototab.runtime.outputs.arrow._BATCH_BYTES", 200)
    count = 300
    columns = {
        "value": [None if n % 7 < 3 or n > 290 else sale(f"s{n}") for n in range(count)],
        "key": range(count),
        "seen": pyarrow.array([1000 * n + (n == 200) for n in range(count)], "timestamp[ns]"),
    }
    source = pyarrow.table(columns).select(["value", *others])
    table = prototab.read(source, schema=schema, from_column="value", message="Sale")["sale"]
    found = table.to_arrow()
    assert found.column_names == [*others, "sale_index", "id", "at"]
    assert found["id"].to_pylist() == [row.id for row in table.rows]
    assert found["id"].is_null() == source["value"].is_null()
    for name in others:
        assert found[name].cast("int64") == source[name].cast("int64")
