"""`prototab.encode` and `prototab encode`: the way back from the `nested` shape."""

import datetime
import gzip
from decimal import Decimal

import pandas
import pyarrow
import pytest
from google.protobuf import text_format
from google.protobuf.message_factory import GetMessageClass
from pyarrow import parquet

import prototab
from prototab.api.schemas import load_schema
from support.framings import framed
from support.round_trips import check_round_trip

SCHEMA = """
syntax = "proto3";
package depot;
import "google/protobuf/duration.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
enum State { NEW = 0; SENT = 1; }
message Line { string sku = 1; optional int32 count = 2; }
message Parcel {
  int64 id = 1;
  optional uint32 floor = 2;
  State state = 3;
  repeated Line lines = 4;
  map<int32, string> notes = 5;
  google.protobuf.Timestamp sent = 6;
  google.protobuf.Duration took = 7;
  oneof fee { double euros = 8; bool free = 9; }
  bytes seal = 10;
  float weight = 11;
  google.protobuf.Int64Value zip = 12;
  google.protobuf.Struct extra = 13;
  repeated sint32 steps = 14;
}
"""
PARCELS = [
    """id: 1 floor: 0 state: SENT lines {sku: "a" count: 2} lines {} notes {key: -1 value: "x"}
    sent {seconds: -1 nanos: 5000} took {seconds: -1 nanos: -5000} euros: 0 seal: "\\377"
    weight: 0.1 zip {} extra {fields {key: "k" value {null_value: NULL_VALUE}}} steps: [-1, 300]""",
    "id: -2 free: false",
    'id: 3 floor: 4 notes {key: 2 value: ""} zip {value: 10115} lines {sku: "é"}',
]


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    (path := tmp_path_factory.mktemp("encode") / "depot.proto").write_text(SCHEMA)
    return str(path)


@pytest.fixture(scope="module")
def raw(schema):
    """The bytes that protobuf itself writes for a parcel in text format, a field at a time."""
    class_ = GetMessageClass(load_schema([schema])[0].message("Parcel"))

    def written(text):
        fields = text_format.Parse(text, class_()).ListFields()
        return b"".join(class_(**{f.name: value}).SerializeToString() for f, value in fields)

    return written


@pytest.fixture(scope="module")
def records(raw):
    return list(map(raw, PARCELS))


@pytest.fixture(scope="module")
def table(schema, records):
    return prototab.read(records, schema=schema, message="Parcel", shape="nested")["parcel"]


@pytest.mark.parametrize("seed", range(3))
def test_nested_and_back_gives_equal_messages(here, seed):
    check_round_trip(seed)


def test_each_size_of_a_number_and_of_a_length(schema, raw):
    numbers = [2**bits + more for bits in range(63) for more in (-1, 0)]
    sizes = [*range(40), 123, 124, 125, 126, 127, 128, 2**14 - 4, 2**14 - 3, 2**14]
    rows = [{"id": sign * number} for number in numbers for sign in (1, -1)]
    texts = [f"id: {row['id']}" for row in rows]
    rows += [{"lines": [{"sku": "x" * size}], "steps": [-size]} for size in sizes]
    texts += [f'lines {{sku: "{"x" * size}"}} steps: {-size}' for size in sizes]
    assert prototab.encode(rows, schema, "Parcel") == list(map(raw, texts))


@pytest.mark.parametrize("offsets", [[0, 9, 2], [0, -1, 2], [0, 1, 9]])
def test_the_engine_trusts_no_offset(offsets):
    engine = pytest.importorskip("prototab_native")
    field = (b"\x08", b"", 0, False, False, False), pyarrow.array(offsets), pyarrow.array([1, 2])
    with pytest.raises(engine.Declined, match="offset"):
        engine.encode(2, [field])


def test_a_slice_of_a_table_gives_its_own_rows(schema, table, records):
    rows = pyarrow.concat_tables([table.to_arrow()] * 30).combine_chunks()
    assert prototab.encode(rows[2:-2], schema) == (records * 30)[2:-2]


DRIFTS = {
    "as it is": lambda table: table,
    "Arrow": lambda table: table.to_arrow(),
    "a reader": lambda table: table.to_arrow().to_reader(2),
    "structs": lambda table: table.to_arrow().to_struct_array(),
    "dicts": lambda table: table.to_arrow().to_pylist(),
    "columns": lambda table: table.to_arrow().to_pydict(),
    "our pandas": lambda table: table.to_pandas(),
    "floats for integers": lambda table: table.to_arrow().to_pandas(),
    "objects": lambda table: table.to_pandas().astype(object),
    "categories": lambda table: table.to_pandas().astype({"state": "category"}),
    "pandas on Arrow": lambda table: table.to_arrow().to_pandas(types_mapper=pandas.ArrowDtype),
    "another order": lambda table: table.to_pandas().iloc[:, ::-1].set_axis([7, 8, 9]),
    "another zone": lambda table: (frame := table.to_pandas()).assign(
        sent=frame.sent.dt.tz_convert("Asia/Tokyo").dt.as_unit("ns")
    ),
}


@pytest.mark.parametrize("drift", DRIFTS)
def test_any_form_of_the_table_gives_protobufs_own_bytes(schema, table, records, drift):
    assert prototab.encode(DRIFTS[drift](table), schema) == records


def test_a_slice_and_a_null_row(schema, table, records):
    structs = table.to_arrow().to_struct_array().combine_chunks()
    assert prototab.encode(structs[1:], schema) == records[1:]
    assert prototab.encode(structs.take([2, None]), schema) == [records[2], None]
    assert prototab.encode(structs[:0], schema) == []


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ({"id": "12", "floor": Decimal(3), "state": 1, "free": 1}, "id: 12 floor: 3 state: 1 free: true"),
        ({"state": "7", "weight": -0.0, "euros": "NaN"}, "state: 7 weight: -0.0 euros: nan"),
        ({"sent": "1970-01-01T01:00:00.000000001+01:00"}, "sent {nanos: 1}"),
        ({"sent": datetime.date(1970, 1, 2), "took": 1.5}, "sent {seconds: 86400} took {seconds: 1 nanos: 500000000}"),
        ({"sent": 10**18 + 1}, "sent {seconds: 1000000000 nanos: 1}"),
        ({"sent": {"seconds": 3}, "zip": {"value": 2}}, "sent {seconds: 3} zip {value: 2}"),
        ({"notes": [{"key": 1, "value": "a"}], "seal": "/w=="}, 'notes {key: 1 value: "a"} seal: "\\377"'),
        ({"lines": '[{"sku": "a"}]', "notes": '{"1": "b"}'}, 'lines {sku: "a"} notes {key: 1 value: "b"}'),
        ({"extra": {"k": "1"}}, 'extra {fields {key: "k" value {string_value: "1"}}}'),
        ({"lines": float("nan"), "id": None, "floor": pandas.NA}, ""),
    ],
)  # fmt: skip
def test_other_spellings(schema, raw, row, text):
    assert prototab.encode([row], schema, "Parcel") == [raw(text)]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"id": 1.5}, "`id` holds 1.5, which is no whole number"),
        ({"id": 2.0**53}, "`id` holds 9007199254740992.0, which has lost its last digits"),
        ({"id": True}, "`id` holds True, which is no number"),
        ({"floor": -1}, "`floor` holds -1, which does not fit in uint32"),
        ({"weight": 1e39}, "`weight` holds 1e+39, which does not fit in a 32-bit float"),
        ({"state": "LOST"}, "`state` holds 'LOST', which is no value of depot.State"),
        ({"lines": [{}, {"count": 2**31}]}, "`lines[1].count` holds 2147483648, which does not"),
        ({"lines": [{"sku": b"\xff"}]}, "`lines[0].sku` holds b'\\xff', which is not valid UTF-8"),
        ({"lines": [{"sku": 7}]}, "`lines[0].sku` holds 7, which is no text"),
        ({"lines": 3}, "`lines` holds 3, which is no list"),
        ({"steps": [1, None]}, "`steps[1]` is null"),
        ({"notes": [{"key": 1, "value": None}]}, "`notes[0].value` is null"),
        ({"took": 5000}, "`took` holds 5000, which is no duration"),
        ({"sent": 17}, "`sent` holds 17, which is no time"),
        ({"seal": "no way"}, "`seal` holds 'no way', which is neither bytes nor base64"),
        ({"extra": "{"}, "`extra` holds '{', which is not JSON"),
        ({"euros": 1.0, "free": True}, "`free` is set beside `euros`"),
    ],
)
@pytest.mark.parametrize("form", [list, pyarrow.array])
def test_a_value_that_does_not_fit_names_its_row_and_column(schema, row, said, form):
    with pytest.raises(prototab.ConversionError) as caught:
        prototab.encode(form([dict.fromkeys(row)] * 40 + [row]), schema, "Parcel")
    assert f"in row 41 (index 40), the column {said}" in str(caught.value)


def test_a_time_out_of_range(schema):
    far = pyarrow.table({"sent": pyarrow.array([0, 2**40], pyarrow.timestamp("s"))})
    with pytest.raises(prototab.ConversionError, match="row 2 .*`sent` is out of range"):
        prototab.encode(far, schema)


def test_a_column_that_is_no_field_is_never_dropped(schema):
    with pytest.raises(prototab.ConversionError, match="`flor` is no field .* mean `floor`"):
        prototab.encode([{"id": 1, "flor": 2}], schema)
    with pytest.raises(prototab.SpecError, match="message=: depot.Line, depot.Parcel"):
        prototab.encode([{"other": 2}], schema)


@pytest.fixture
def encode(convert, schema):
    return lambda *words, **more: convert(*words, "--schema", schema, command="encode", **more)


@pytest.mark.parametrize(
    "framing", ["varint", "be32", "le32", "be16", "grpc", "tfrecord", "base64", "hex"]
)
def test_each_framing(encode, here, schema, table, records, framing):
    parquet.write_table(table.to_arrow(), "in.parquet")
    assert encode("in.parquet", "-o", "out", "--framing", framing).status == 0
    with open("out", "rb") as file:
        assert file.read() == framed(framing, records)


@pytest.mark.parametrize("format_", ["parquet", "jsonl", "csv"])
def test_what_convert_writes_goes_back(encode, convert, here, schema, records, format_):
    here({"in.pb": framed("varint", records)})
    words = "--schema", schema, "--message", "Parcel", "--shape", "nested"
    assert convert("in.pb", *words, "-o", f"t.{format_}").status == 0
    with open(f"t.{format_}", "rb") as file:
        assert encode("-", "-o", "out.be32.gz", stdin=file.read()).err == ""
    with gzip.open("out.be32.gz") as file:
        assert file.read() == framed("be32", records)


@pytest.mark.parametrize(
    ("rows", "words", "said"),
    [
        ('{"id": 1}\n{"id": "x"}', [], "in row 2 (index 1), the column `id` holds 'x'"),
        ('{"id": 1}\n{"id": 2}', ["--framing", "single"], "takes one row"),
        ('{"id": 1}\n{"id": 0}', ["--framing", "base64"], "in row 2, the record is empty"),
        ('{"seal": "%s"}' % ("A" * 90_000), ["--framing", "be16"], "in row 1, the record has 67,504"),
        ('{"id": 1, "offset": 2}', [], "`offset` is no field"),
    ],
    ids=range(5),
)  # fmt: skip
def test_a_fault_leaves_the_output_as_it_was(encode, here, rows, words, said):
    here({"in.jsonl": rows, "out": "before"})
    result = encode("in.jsonl", "-o", "out", *words)
    assert result.status == 1 and said in result.err
    with open("out") as file:
        assert file.read() == "before"


def test_one_message_an_ignored_column_and_an_empty_record(encode, here, schema, raw):
    here({"one.csv": "offset,id\n5,1\n", "empty.csv": "id\n0\n1\n"})
    assert encode("one.csv", "--framing=single", "--ignore=offset").out.encode() == raw("id: 1")
    assert "it is an input" in encode("one.csv", "-o", "one.csv").err
    assert encode("empty.csv", "-o", "out.hex").status == 0
    back = prototab.read("out.hex", schema=schema, message="Parcel", shape="nested")["parcel"]
    assert [row.id for row in back.rows] == [0, 1]


def test_texts_that_repeat_keep_their_rows(here):
    here({"tree.proto": "message Tree { optional int32 n = 1; optional Tree next = 2; }"})
    texts = ['{"n":1}', None, '{"n":2}', '{"n":1}']
    records = prototab.encode(pyarrow.table({"next": texts}), "tree.proto")
    assert records == [b"\x12\x02\x08\x01", b"", b"\x12\x02\x08\x02", b"\x12\x02\x08\x01"]
    with pytest.raises(prototab.ConversionError, match="in row 5 .*`next.n`"):
        prototab.encode(pyarrow.table({"next": [*texts, '{"n":"x"}']}), "tree.proto")
