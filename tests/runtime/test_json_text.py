"""`json(value)`, and the text of nested cells."""

import json
import math
import struct
import sys
from collections import namedtuple
from datetime import date, datetime, timedelta, timezone
from functools import partial

import pytest
from google.protobuf import json_format, text_format
from google.protobuf.internal import api_implementation
from hypothesis import given
from hypothesis import strategies as st

from support.zoo import lion

ODDITIES = """
    odds { key: true value: nan } odds { key: false value: -inf }
    mask { paths: ["old_tags.chip_id", "name"] } none: NULL_VALUE
    values [{ null_value: NULL_VALUE }, { number_value: 0.5 }, { bool_value: false },
            { list_value { values { string_value: "é" } } }]
    floats: [0.1, 16777216, 3.4028235e38, inf]
    times [{}, { seconds: -62135596800 nanos: 1 }, { seconds: 5 nanos: 120000 }]
    spans [{}, { nanos: -100000000 }, { seconds: -3 nanos: -7 }]
    packed [{}, { type_url: "x/zoo.Family" value: "\\n\\001a" },
            { type_url: "x/google.protobuf.Duration" value: "\\010\\001" }]
    diets: [MEAT, 7]
"""


@pytest.fixture
def pb(zoo):
    return zoo.load("protos.zoo_pb2")


@pytest.fixture
def json_text(zoo):
    return zoo.load("_runtime.runtime.values.nested").json_text


def test_messages_are_as_protobuf_writes_them(zoo, pb, json_text):
    ledger = zoo.load("protos.ledger_pb2")
    entry = text_format.Parse('count: 7 Part { size: 1 } [ledger.clerk]: "x"', ledger.Entry())
    for message in lion(pb), pb.Animal(), text_format.Parse(ODDITIES, pb.Oddities()), entry:
        expected = json_format.MessageToDict(
            message, preserving_proto_field_name=True, descriptor_pool=zoo.load("protos").POOL
        )
        assert json.loads(json_text(message)) == expected
    # Old releases of protobuf misname a repeated extension.
    assert (
        json_text(text_format.Parse("[ledger.marks]: 1", ledger.Entry()))
        == '{"[ledger.marks]":[1]}'
    )


def test_it_is_compact_and_maps_are_in_key_order(pb, json_text):
    assert '"meals":{"9":"early","10":"late"},"friends":{"a":{},"b":{' in json_text(lion(pb))
    assert json_text(lion(pb).meals) == '{"9":"early","10":"late"}'


@pytest.mark.parametrize(
    "value, text",
    [
        (None, "null"),
        ([1, 2.5, math.nan, True, "é"], '[1,2.5,"NaN",true,"é"]'),
        ((2**70, ["\ud800"], {"a": 1}), f'[{2**70},["?"],{{"a":1}}]'),
        ({2: b"\xff", None: (), 1: {True: 0}}, '{"1":{"true":0},"2":"/w==","null":[]}'),
        ({date(2024, 1, 2): 1, date(2024, 1, 1): 2}, '{"2024-01-01":2,"2024-01-02":1}'),
        (datetime(2024, 1, 1, tzinfo=timezone(timedelta(hours=1))), '"2023-12-31T23:00:00Z"'),
        (namedtuple("Row", "a b")(1, [2]), '{"a":1,"b":[2]}'),
    ],
)
def test_other_values(json_text, value, text):
    assert json_text(value) == text


@pytest.mark.parametrize("name", ["chip_id", "zoo.Animal.Tag.chip_id"])
def test_hex_fields(pb, json_text, name):
    assert json_text([lion(pb).tag], [name]) == '[{"chip_id":"01ff"}]'
    assert json_text([lion(pb).tag], ["zoo.Animal.chip_id"]) == '[{"chip_id":"Af8="}]'


@pytest.mark.parametrize(
    "name, payload, members",
    [
        ("nobody.Knows", b"\xff", {"value": "/w=="}),
        ("zoo.Family", b"\xff", {"value": "/w=="}),
        ("zoo.Diet", b"", {"value": ""}),
        ("\0 é", b"", {"value": ""}),
        ("unused.Note", b"\n\x01a", {"text": "a"}),
    ],
)
def test_any(pb, json_text, name, payload, members):
    packed = pb.Animal(extra={"type_url": f"x/{name}", "value": payload}).extra
    assert json.loads(json_text(packed)) == {"@type": f"x/{name}", **members}


def test_a_time_out_of_range_keeps_its_fields(pb, json_text):
    animal = pb.Animal(fed_at={"seconds": 2**62})
    assert json.loads(json_text(animal)) == {"fed_at": {"seconds": str(2**62), "nanos": 0}}


@pytest.mark.skipif(api_implementation.Type() == "python", reason="it refuses every bad string")
def test_text_that_is_not_utf_8(zoo, json_text):
    entry = zoo.load("protos.ledger_pb2").Entry.FromString(b"\n\x01\xff\x1a\x05\n\x01\xfe\x10\x01")
    assert json_text(entry) == r'{"text":"\\xff","totals":{"\\xfe":1}}'


@pytest.mark.parametrize("depth", [100, 150])
def test_deep_messages(pb, json_text, depth):
    root = family = pb.Family()
    for _ in range(depth):
        family = family.children.add()
    assert json_text(root) == '{"children":[' * depth + "{}" + "]}" * depth


def test_payloads_nested_beyond_the_stack(pb, json_text, request):
    # The generator raises the limit, and tests run it in this process.
    request.addfinalizer(partial(sys.setrecursionlimit, sys.getrecursionlimit()))
    sys.setrecursionlimit(1000)
    animal = pb.Animal()
    for _ in range(1000):
        animal = pb.Animal(extra={"type_url": "x/zoo.Animal", "value": animal.SerializeToString()})
    text = json_text(animal)
    assert text.count('"@type"') > 100 and text.count('"value"') == 1


@given(st.floats(width=32, allow_nan=False))
def test_a_shortened_float_is_the_same_float(zoo, number):
    short = zoo.load("_runtime.runtime.values.float32").shortened(number)
    assert struct.pack("f", short) == struct.pack("f", number)
    assert short == float(f"{short:.9g}")
