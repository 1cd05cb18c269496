"""The shape `nested`."""

import json
import pickle
from datetime import timedelta

import pyarrow
import pytest

import prototab

PROTO = """
syntax = "proto2";
package n;
import "google/protobuf/any.proto";
import "google/protobuf/duration.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
message Outer { optional Record record = 1; }
message Record {
  optional int32 count = 1 [default = 7];
  optional Kind kind = 2 [default = B];
  optional google.protobuf.Duration took = 3;
  repeated google.protobuf.Duration laps = 4;
  map<string, google.protobuf.Duration> waits = 5;
  optional google.protobuf.Timestamp at = 6;
  optional google.protobuf.FloatValue share = 7;
  optional google.protobuf.Any packed = 8;
  repeated Node nodes = 9;
  oneof choice { Nothing nothing = 10; uint64 Count = 11; }
  repeated group Part = 12 { optional bytes data = 1; }
  extensions 100 to 199;
}
enum Kind { A = 0; B = 1; }
message Node { optional Node next = 1; }
message Nothing {}
extend Record { optional string note = 100; }
"""
FULL = b"""
    count: 0 kind: A took { seconds: -1 nanos: -1 } laps { seconds: 2 } laps { nanos: 3 }
    waits { key: "w" value { seconds: 4 } } at { seconds: 5 nanos: 6 } share { value: 0.5 }
    packed { type_url: "x/y.Z" value: "v" } nodes { next {} } nothing {} Part { data: "d" } [n.note]: "n"
"""


@pytest.fixture(autouse=True)
def _schema(here):
    here({"n.proto": PROTO})


def nested(data, message="Record", **options):
    (table,) = prototab.read(
        data, schema="n.proto", message=message, shape="nested", **options
    ).values()
    return table


def test_nothing_is_lost():
    table = nested(FULL).to_arrow()
    assert table.schema.field("took").type == pyarrow.duration("ns")
    assert table.schema.field("waits").type.item_type == pyarrow.duration("us")
    assert table["took"].cast("int64").to_pylist() == [-1_000_000_001]
    assert table["laps"].cast(pyarrow.list_(pyarrow.int64())).to_pylist() == [[2 * 10**9, 3]]
    assert table["at"].cast("int64").to_pylist() == [5_000_000_006]
    assert table.drop(["took", "laps", "at"]).to_pylist() == [
        {
            **{"count": 0, "kind": "A", "waits": [("w", timedelta(seconds=4))], "share": 0.5},
            **{"packed": {"type_url": "x/y.Z", "value": b"v"}, "nodes": ['{"next":{}}']},
            **{"nothing": "{}", "Count_11": None, "part": [{"data": b"d"}], "note": "n"},
        }
    ]


def test_what_is_unset_is_null_or_empty():
    (row,) = nested(b"Count: 1").to_arrow().to_pylist()
    assert {name: value for name, value in row.items() if value is not None} == {
        **{"laps": [], "waits": [], "nodes": [], "Count_11": 1, "part": []}
    }


@pytest.mark.parametrize("native", ["0", "1"])
@pytest.mark.parametrize("text", [FULL, b"Count: 1"])
def test_columns_are_the_members_of_the_struct(monkeypatch, native, text):
    monkeypatch.setenv("PROTOTAB_NATIVE", native)
    columns = nested(text).to_arrow(time_unit="ns")
    struct = nested(b"record { %s }" % text, "Outer").to_arrow(time_unit="ns")["record"]
    assert struct.equals(columns.to_struct_array())


def test_durations_outside_arrow(convert):
    table = pickle.loads(pickle.dumps(nested(FULL)))
    assert table.rows[0].waits == {"w": timedelta(seconds=4)}
    assert timedelta(seconds=-1, microseconds=-1) < table.rows[0].took < timedelta(seconds=-1)
    options = "-", "--schema=n.proto", "--message=Record", "--shape=nested", "--columns=took,laps"
    line = convert(*options, "--format=jsonl", stdin=FULL).out
    assert json.loads(line) == {"took": "-1.000000001s", "laps": ["2s", "0.000000003s"]}
    line = convert(*options, "--format=csv", stdin=FULL).out.splitlines()[1]
    assert line == '-1.000000001s,"[""2s"",""0.000000003s""]"'


def test_the_longest_duration():
    longest = nested(b"took { seconds: 315576000000 }").to_arrow()["took"]
    assert longest.to_pylist() == [timedelta(seconds=315_576_000_000)]
    with pytest.warns(UserWarning, match="longer than 10,000 years"):
        assert nested(b"took { seconds: 915576000000 }").rows[0].took is None


def test_a_row_for_each_record():
    assert [row.count for row in nested([b"\x08\x01", b"", b"\x08\x03"]).rows] == [1, None, 3]


def test_a_shape_is_for_tables_with_no_spec():
    with pytest.raises(prototab.SpecError, match="there is no shape `wide`"):
        prototab.read(FULL, schema="n.proto", shape="wide")
    with pytest.raises(prototab.SpecError, match="shape= does not go with spec="):
        prototab.read(FULL, schema="n.proto", shape="flat", spec="s.yaml")


def test_sql_says_what_it_cuts(convert):
    options = "--schema=n.proto", "--message=Record", "--shape=nested", "--format=csv"
    done = convert("-", *options, "--sql=select took from record", stdin=b"took { nanos: 1500 }")
    assert "SQL cuts durations to microseconds, in record: took" in done.err
