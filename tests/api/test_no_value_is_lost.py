"""What the input holds reaches the table, in every format, with the engine and without."""

import csv
import io
import json
import pickle
import warnings
from functools import partial

import pyarrow.parquet
import pytest

import prototab

IMPORTS = "".join(f'import "google/protobuf/{name}.proto";' for name in ("any", "timestamp"))


@pytest.fixture
def read(here):
    """The tables of a message `R`."""

    def run(messages, data, syntax="proto2", **options):
        data = data.encode() if isinstance(data, str) else data
        here({"s.proto": f'syntax = "{syntax}"; {IMPORTS} {messages}', "data": data})
        return prototab.read("data", schema="s.proto", message="R", **options)

    return run


def dicts(table):
    return table.to_arrow().to_pylist()


def test_a_oneof_names_its_member_and_the_others_are_null(read):
    messages = """
        message R { repeated E e = 1; }
        message E {
          oneof what { int32 retries = 1 [default = 3]; Added added = 2; }
          optional int32 size = 3 [default = 4];
        }
        message Added { oneof how { bool late = 1; } }
    """
    table = read(messages, "e { retries: 0 } e { added {} } e { added { late: false } } e {}")["e"]
    assert table.rows[0]._fields == (
        "e_index",
        "retries",
        "added_late",
        "size",
        "what",
        "added_how",
    )
    assert [row[1:] for row in table.rows] == [
        (0, None, 4, "retries", None),
        (None, None, 4, "added", None),
        (None, False, 4, "added", "late"),
        (None, None, 4, None, None),
    ]


def test_optional_is_no_oneof(read):
    messages = "message R { optional int32 a = 1; optional int32 _b = 2; oneof o { int32 c = 3; } }"
    assert dicts(read(messages, "a: 1", "proto3")["r"]) == [
        {"a": 1, "_b": None, "c": None, "o": None}
    ]


def test_ids_differ_in_more_than_case_and_leave_others_their_names(read):
    messages = "message R { optional int32 t = 1; optional int32 T = 2; optional int32 t_2 = 3; }"
    found = dicts(read(messages, "t: 1 T: 2 t_2: 3")["r"])
    assert found == [{"t": 1, "T_2_2": 2, "t_2": 3}]


def test_a_position_takes_no_field_s_column(read):
    messages = """
        message R { repeated Row page = 1; }
        message Row { Page page = 1; int32 page_index_ = 2; }
        message Page { int32 index = 1; }
    """
    table = read(messages, "page { page_index_: 7 } page { page { index: 5 } }", "proto3")["page"]
    assert dicts(table) == [
        {"page_index": 0, "page_index__": None, "page_index_": 7},
        {"page_index": 1, "page_index__": 5, "page_index_": 0},
    ]


@pytest.mark.parametrize(("depth", "is_json"), [(4, False), (40, True)])
def test_flattening_stops(read, monkeypatch, depth, is_json):
    monkeypatch.setattr("prototab.compiler.check.schema_columns.MOST_COLUMNS", 5)
    levels = [f"message D{n} {{ D{n + 1} a = 1; D{n + 1} b = 2; }}" for n in range(depth)]
    messages = "".join([*levels, f"message D{depth} {{ int32 v = 1; }}"]).replace("D0", "R")
    (row,) = dicts(read(messages, "b {" * depth + "v: 5" + "}" * depth, "proto3")["r"])
    assert list(row) == ["a_a_a", "a_a_b", "a_b", "b_a", "b_b"]
    cell = json.loads(row["b_b"]) if is_json else row["b_b"]
    for _ in range(depth - 2):
        cell = cell["b"]
    assert cell == {"v": 5}


def test_text_that_is_not_utf_8_is_escaped(read):
    messages = "message R { optional string s = 1; map<string, int32> m = 3; }"
    data = b"\x0a\x04caf\xe9\x1a\x05\x0a\x01\xf8\x10\x07\x1a\x05\x0a\x01\xf9\x10\x08"
    assert read(messages, data)["r"].rows == [(r"caf\xe9", {r"\xf8": 7, r"\xf9": 8})]


def test_a_struct_keeps_its_members_apart(read):
    messages = """
        message R { map<int32, V> m = 1; }
        message V {
          optional int32 x = 1; optional int32 X = 2; optional Kind kind = 3;
          oneof k { int32 retries = 4 [default = 3]; string why = 5; }
          extensions 100 to 200;
        }
        extend V { optional string x = 100; }
        enum Kind { A = 1; }
    """
    value = b"\x08\x05\x10\x06\x18\x09\x2a\x01w\xa2\x06\x01s"
    data = b"\x0a\x11\x08\x01\x12\x0d" + value
    with warnings.catch_warnings(action="ignore"):
        (row,) = dicts(read(messages, data)["r"])
    members = {"x": 5, "X_2": 6, "kind": "9", "retries": None, "why": "w", "x_100": "s"}
    assert row == {"m": [(1, members)]}


TIMES = """
    message R { repeated E e = 1; }
    message E { google.protobuf.Timestamp at = 1; map<int32, Span> spans = 2; }
    message Span { repeated google.protobuf.Timestamp ends = 1; }
"""
FINE, PLAIN, EARLY = (
    "2024-03-01T12:00:00.000000801Z",
    "2024-03-01T12:00:00Z",
    "0001-01-01T00:00:00Z",
)
SECONDS = 1_709_294_400


@pytest.fixture(params=["0", "1"], ids=["python", "engine"])
def times(request, read, monkeypatch):
    """A table with a row for each time, which it holds as a cell and deep inside another."""
    monkeypatch.setenv("PROTOTAB_NATIVE", request.param)

    def run(*texts, **options):
        rows = [{"at": text, "spans": {"1": {"ends": [text]}}} for text in texts]
        return read(TIMES, json.dumps({"e": rows}), "proto3", **options)["e"]

    return run


def counts(table):
    """The unit and the values of the times, which are the same in both columns."""
    flat, deep = table["at"].combine_chunks(), table["spans"].combine_chunks()
    assert deep.items.field("ends").flatten().equals(flat)
    return flat.type.unit, flat.view(pyarrow.int64()).to_pylist()


@pytest.mark.parametrize("whole", [pyarrow.table, lambda table: table.to_arrow()])
def test_arrow_has_the_unit_that_the_digits_need(times, whole):
    assert counts(whole(times(PLAIN, EARLY)))[0] == "us"
    unit, found = counts(whole(times(*[PLAIN] * 30, FINE)))
    assert (unit, found[-2:]) == ("ns", [SECONDS * 10**9, SECONDS * 10**9 + 801])


def test_the_unit_can_be_fixed(times):
    assert counts(times(FINE, time_unit="us").to_arrow()) == ("us", [SECONDS * 10**6])
    assert counts(times(PLAIN).to_arrow(time_unit="ns")) == ("ns", [SECONDS * 10**9])
    with pytest.raises(prototab.ConversionError, match="'at' holds 0001-01-01 00:00:00, beyond"):
        times(EARLY, time_unit="ns").to_arrow()
    with pytest.raises(ValueError, match="and not 'ms'"):
        times(PLAIN, time_unit="ms")


@pytest.mark.parametrize("between", [0, 30])
def test_a_time_that_nanoseconds_cannot_reach_is_kept(times, between):
    with pytest.warns(UserWarning, match="is cut to microseconds"):
        unit, found = counts(pyarrow.table(times(FINE, *[PLAIN] * between, EARLY)))
    assert (unit, found[0], found[-1]) == ("us", SECONDS * 10**6, -62_135_596_800 * 10**6)


def test_rows_and_pandas_keep_nanoseconds(times):
    table = times(FINE, PLAIN)
    assert [time.value % 10**9 for time in table.to_pandas()["at"]] == [801, 0]
    fine, plain = (row.at for row in pickle.loads(pickle.dumps(table)).rows)
    assert fine > plain and fine != plain and fine.isoformat() == FINE.replace("Z", "+00:00")


@pytest.mark.parametrize("sql", [[], ["--sql=from e"]])
def test_commands_keep_nine_digits(times, convert, sql):
    times(FINE)
    run = partial(convert, "data", "--schema=s.proto", "--message=R", *sql)
    row = {"e_index": 0, "at": FINE, "spans": {"1": {"ends": [FINE]}}}
    assert json.loads(run("--format=jsonl").out) == row
    assert run("--format=csv").out.count("12:00:00.000000801") == 2
    for option, unit in [([], "ns"), (["--time-unit=us"], "us")]:
        assert run("-o", "out.parquet", *option).err == ""
        assert counts(pyarrow.parquet.read_table("out.parquet"))[0] == unit


@pytest.mark.parametrize("native", ["0", "1"])
def test_a_time_out_of_range_is_null_with_a_warning(read, convert, monkeypatch, native):
    monkeypatch.setenv("PROTOTAB_NATIVE", native)
    data = f"e {{ at {{ seconds: {SECONDS}000 }} }}" * 2
    with pytest.warns(UserWarning, match="the field at lies outside the years 1 to 9999"):
        assert [row.at for row in read(TIMES, data, "proto3")["e"].rows] == [None, None]
    result = convert("data", "--schema=s.proto", "--message=R", "--format=csv")
    assert result.status == 0 and result.err.count("warning: a time in the field at") == 1


@pytest.mark.parametrize("native", ["0", "1"])
def test_nan_and_infinities_are_spelt_out(read, convert, monkeypatch, native):
    monkeypatch.setenv("PROTOTAB_NATIVE", native)
    messages = """
        message R { optional double a = 1; optional float b = 2; repeated double c = 3;
                    map<int32, V> m = 4; optional double unset = 5; }
        message V { optional float f = 1; }
    """
    table = read(messages, "a: nan b: -inf c: [1, inf] m { key: 1 value { f: inf } }")["r"]
    nested = '"[1.0,""Infinity""]","{""1"":{""f"":""Infinity""}}"'
    assert table.to_csv().splitlines()[1] == f"NaN,-Infinity,{nested},"
    row = json.loads(convert("data", "--schema=s.proto", "--message=R", "--format=jsonl").out)
    assert list(row.values()) == [
        "NaN",
        "-Infinity",
        [1, "Infinity"],
        {"1": {"f": "Infinity"}},
        None,
    ]


@pytest.mark.parametrize("native", ["0", "1"])
def test_the_guard_leaves_numbers_and_bytes_and_counts_the_rest(read, monkeypatch, native):
    monkeypatch.setenv("PROTOTAB_NATIVE", native)
    numbers, formulas = ["-5", "+1.5e-3", "-.5", "-5."], ["=1", "-", "-1+1", "-.", "+1e", "-1\n"]
    rows = [{"s": text, "b": "+w=="} for text in numbers + formulas]
    messages = "message R { repeated E e = 1; } message E { string s = 1; bytes b = 2; }"
    with pytest.warns(UserWarning, match="put ' before 6 cells of the table e"):
        text = read(messages, json.dumps({"e": rows}), "proto3")["e"].to_csv()
    found = [row[1:] for row in csv.reader(io.StringIO(text))][1:]
    assert found == [[text, "+w=="] for text in numbers + ["'" + text for text in formulas]]


def test_sql_does_not_mistake_one_column_for_another(read, here, convert):
    read("message R { optional int32 a = 1; }", "a: 1")
    tables = {"r": {"columns": {"t": "msg.a", "T": "msg.a + 1"}}}
    here({"t.yaml": json.dumps({"tool": "t", "input": "R", "tables": tables})})
    run = partial(convert, "data", "--schema=s.proto", "--spec=t.yaml", "--format=jsonl", "--sql")
    assert run("select T from r").status == 1
    result = run("select T_2 from r")
    assert json.loads(result.out) == {"T_2": 2} and "t is t_1, T is T_2" in result.err


@pytest.mark.parametrize(
    ("data", "contents"),
    [
        ('id: 1 detail { [a.b/x.Y] { n: 5 in < s: "}" > } }', {"text": 'n: 5 in < s: "}" >'}),
        ("detail { [a.b/x.Y]: <\n> } id: 1", {"text": ""}),
        ('{"id": 1, "detail": {"@type": "a.b/x.Y", "n": [5]}}', {"n": [5]}),
        (b"\x08\x01\x12\x0d\x0a\x07a.b/x.Y\x12\x02\x08\x05", {"value": "CAU="}),
    ],
    ids=["text", "empty", "json", "binary"],
)
def test_an_any_of_an_unknown_type_keeps_its_type_and_contents(read, data, contents):
    messages = "message R { int64 id = 1; google.protobuf.Any detail = 2; }"
    (row,) = read(messages, data, "proto3")["r"].rows
    assert (row.id, json.loads(row.detail)) == (1, {"@type": "a.b/x.Y", **contents})


@pytest.mark.parametrize("name", ["DESCRIPTOR", "HasField", "ListFields"])
def test_a_field_may_be_named_like_a_method(read, name):
    messages = f"""
        message R {{ map<int32, T> m = 1; U u = 2; }}
        message T {{ optional int32 {name} = 1; }}
        message U {{ int32 {name} = 1; U u = 2; }}
    """
    data = b"\x0a\x06\x08\x01\x12\x02\x08\x08\x12\x02\x08\x09"
    assert dicts(read(messages, data, "proto3")["r"]) == [
        {"m": [(1, {name: 8})], "u": f'{{"{name}":9}}'}
    ]


def test_text_names_the_field_that_protobuf_cannot_read(read):
    with pytest.raises(prototab.ConversionError, match=r"R\.HasField only from the binary format"):
        read("message R { optional int32 HasField = 1; }", "HasField: 5")
