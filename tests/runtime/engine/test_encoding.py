"""`prototab.encode` of cells of JSON text gives the same bytes or error with the engine and without."""

import json
import re
from random import Random

import pyarrow
import pytest
from google.protobuf import json_format

import prototab
from prototab.api.encoding import wire
from prototab.api.schemas import load_schema
from support import round_trips
from support.native import engine_off

ODD = r"""null true 0 -0 -0.0 1.0 1e2 1.5 1e-400 1e39 3.4028235e38 16777217 2147483648 -1 NaN
-Infinity 9007199254740993 9007199254740993.0 1e18 18446744073709551615 18446744073709551616 "" "0"
"-0" "007" "+1" "1e2" "NaN" "-Infinity" "true" "RED" "red" "ab" "abcd" "AA=" "_-8" "a" "\ud800"
"\u00e9\n" "{}" "1.5s" "-0.000000001s" "315576000000.5s" "0001-01-01T00:00:00Z" "2024-02-30T00:00:00Z"
"9999-12-31T23:59:59.999999999Z" "1969-12-31T23:59:59.123456789+01:30" "0001-01-01T00:00:00+01:00"
[] {} [null] [0,0] [[]] {"1":0,"01":0} {"b":null,"a":""} {"a":1,"a":2} {"seconds":1} {"value":0}
""".split()
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"(?!:)|(?<=[:,[])[-\w.+]+|\{\}|\[\]')
CELL = """syntax = "proto2";
import "google/protobuf/duration.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
enum Color { NONE = 0; RED = 1; }
message Row { optional Cell cell = 1; }
message Cell {
  optional int64 a = 1; optional uint64 b = 2; optional sint32 c = 3; optional float d = 4;
  optional double e = 5; optional bool f = 6; optional string g = 7; optional bytes h = 8;
  optional Color i = 9; repeated int32 j = 10 [packed = true]; map<int32, int32> k = 11;
  optional google.protobuf.Timestamp l = 12; optional google.protobuf.Duration m = 13;
  optional google.protobuf.Value n = 14; optional google.protobuf.Struct o = 15;
  optional google.protobuf.DoubleValue p = 16; repeated google.protobuf.Value q = 17;
  oneof choice { google.protobuf.NullValue r = 18; Cell s = 19; }
}
"""


def _outcome(row, column, cells):
    try:
        return prototab.encode(pyarrow.table({column: cells}), row)
    except prototab.ConversionError as error:
        return str(error)


def _compare(row, column, cells):
    with engine_off():
        expected = _outcome(row, column, cells)
    assert _outcome(row, column, cells) == expected, cells
    return expected


def _taken(message, cells):
    return len(cells) - wire.of_json(message, pyarrow.array(cells, "large_string"), ()).null_count


def _row(folder, text):
    (path := folder / "row.proto").write_text(text)
    return load_schema([path])[0].message("Row")


def test_odd_values_in_each_kind_of_field(engine, tmp_path):
    row = _row(tmp_path, CELL)
    cell = row.fields[0].message_type
    cells = [f'{{"{field.name}":{value}}}' for field in cell.fields for value in ODD]
    cells += ['{"b":1,"a":2}', '{"a":1,"A":2}', '{"z":1}', '{"r":null,"s":{}}', " {} ", "{}{}", ""]
    taken = [text for text in cells if _taken(cell, [text])]
    assert len(taken) > 200
    assert isinstance(_compare(row, "cell", taken), list)
    for text in cells[-7:]:
        _compare(row, "cell", ['{"a":1}', None, text, '{"g":"x"}'])


def test_hex_fields(engine, tmp_path):
    cell = _row(tmp_path, CELL).fields[0].message_type
    texts = pyarrow.array(['{"h":"abcd"}', '{"h":"AA=="}'])
    assert wire.of_json(cell, texts, {"h"}).to_pylist() == [b"\x42\x02\xab\xcd", None]


def test_a_key_that_is_also_the_column_of_another_field(engine, tmp_path):
    cell = "message Cell { optional int32 a = 1; optional int32 A = 2; optional int32 a2 = 3; }"
    row = _row(tmp_path, f'syntax = "proto2"; message Row {{ optional Cell cell = 1; }} {cell}')
    assert _compare(row, "cell", ['{"A_2":1}']) == [b"\x0a\x02\x10\x01"]


@pytest.mark.parametrize("seed", range(3))
def test_random_cells(engine, tmp_path, seed):
    chance = Random(seed)
    holder = "message Row { repeated Tree trees = 1; }"
    row = _row(tmp_path, round_trips.schema_text(seed) + holder)
    tree, cells = row.fields[0].message_type, []
    for made in round_trips.records(tree, seed, 40):
        style = {"preserving_proto_field_name": chance.random() < 0.5}
        style |= {"use_integers_for_enums": chance.random() < 0.3}
        try:
            fields = json_format.MessageToDict(made, descriptor_pool=tree.file.pool, **style)
        except (TypeError, ValueError):  # An Any of an unknown type, or a Value that is not finite.
            continue
        cells.append(json.dumps(fields, separators=",:", sort_keys=chance.random() < 0.2))
    assert 5 < _taken(tree, cells) < len(cells)
    assert isinstance(_compare(row, "trees", [cells[:9], [], cells[9:]]), list)
    for text in sorted(filter(TOKEN.search, cells), key=len)[:20]:
        start, end = chance.choice([*TOKEN.finditer(text)]).span()
        _compare(row, "trees", [["{}", text[:start] + chance.choice(ODD) + text[end:]]])
