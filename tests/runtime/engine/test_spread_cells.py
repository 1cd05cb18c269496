"""The engine finds a spread column's keys and types, and writes its cells, as Python does."""

import random

import pytest

from support.framings import framed
from support.native import compare, mutated
from support.projects import Project

pytestmark = pytest.mark.usefixtures("engine")
_PROTO = """
    syntax = "proto3";
    import "google/protobuf/struct.proto";
    import "google/protobuf/timestamp.proto";
    message Sample { map<string, Thing> things = 1; repeated Pair pairs = 2; string text = 3; }
    message Pair { string key = 1; Thing value = 2; }
    enum Mood { CALM = 0; CROSS = 1; }
    message Thing {
      oneof kind {
        string text = 1; bytes raw = 2; int64 whole = 3; uint64 large = 4; double real = 5;
        float single = 6; bool flag = 7; Mood mood = 8; google.protobuf.Timestamp time = 9;
        Wholes wholes = 10; Singles singles = 11; Raws raws = 12; Fixeds fixeds = 13;
        Moods moods = 14; Things things = 15; Pairs pairs = 16; Point point = 17;
        google.protobuf.Value any = 18;
      }
    }
    message Wholes { repeated int64 value = 1; }
    message Singles { repeated float value = 1; }
    message Raws { repeated bytes value = 1; }
    message Fixeds { repeated fixed64 value = 1; }
    message Moods { repeated Mood value = 1; }
    message Things { repeated Thing value = 1; }
    message Pairs { repeated Pair value = 1; }
    message Point { int32 x = 1; int32 y = 2; }
"""
_SPEC = """
    tool: p
    input: list[Sample]
    tables:
      t:
        rows: for sample in msg
        columns:
          things: {spread: sample.things}
          size: len(sample.text)
          pairs: {spread: sample.pairs}
"""
_WAYS = "arrow", "csv", "jsonl"
_VALUES = {
    "text": ["", "é", "=1"],
    "raw": [b"plain", b"\xff", b""],
    "whole": [0, -5, 2**53 + 1],
    "large": [1, 2**64 - 1],
    "real": [0.1, -0.0, float("inf")],
    "single": [0.1, 2.0],
    "flag": [False, True],
    "mood": [0, 1, 7],
    "time": [{"seconds": 5}, {"nanos": 1}],
    "point": [{}, {"x": 1}],
    "any": [{"null_value": 0}, {"number_value": 1.5}, {"list_value": {}}],
}
_LISTS = {"wholes": "whole", "singles": "single", "raws": "raw", "fixeds": "large", "moods": "mood"}
_KINDS = [*_VALUES, *_LISTS, "things", "pairs", None]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    files = {"protos/sample.proto": _PROTO, "specs/p.yaml": _SPEC}
    return Project(tmp_path_factory.mktemp("spread"), files).generate()


def thing(chance, kind, longest):
    if kind in _VALUES:
        return {kind: chance.choice(_VALUES[kind])}
    count = chance.randint(0, longest)
    if kind in _LISTS:
        return {kind: {"value": chance.choices(_VALUES[_LISTS[kind]], k=count)}}
    items = [thing(chance, chance.choice(_KINDS), longest - 1) for _ in range(count)]
    if kind == "pairs":
        items = [{"key": chance.choice("abc"), "value": item} for item in items]
    return {kind: {"value": items}} if kind else {}


def samples(pb, chance):
    """Most keys keep to one kind of value, and the others mix two."""
    keys = {
        key: (chance.choices(_KINDS, k=chance.choice([1, 1, 2])), chance.choice([1, 3]))
        for key in ["", "a", "A", "size", "é.b", "a much longer key than the others"]
    }

    def pairs():
        chosen = chance.choices([*keys], k=chance.randrange(7))
        return [(key, thing(chance, chance.choice(keys[key][0]), keys[key][1])) for key in chosen]

    return [
        pb.Sample(things=dict(pairs()), pairs=[{"key": k, "value": v} for k, v in pairs()])
        for _ in range(chance.randint(1, 8))
    ]


def test_random_values(made):
    pb, tool = made.load("protos.sample_pb2"), made.load("tools.p")
    for seed in range(60):
        records = [sample.SerializeToString() for sample in samples(pb, random.Random(seed))]
        watched = compare(tool, records, _WAYS, only=["t"])
        assert watched.starts and not watched.declines, seed


def test_mutated_records(made):
    pb, tool, chance = made.load("protos.sample_pb2"), made.load("tools.p"), random.Random(1)
    for _ in range(60):
        records = [sample.SerializeToString() for sample in samples(pb, chance)]
        compare(tool, [*records, mutated(chance, records[0])], _WAYS, only=["t"])


def test_of_two_entries_with_one_key_the_last_counts(made):
    pb, tool = made.load("protos.sample_pb2"), made.load("tools.p")
    parts = [pb.Sample(things={"a": value}) for value in ({"text": "x"}, {"whole": 2})]
    record = b"".join(part.SerializeToString() for part in parts)
    compare(tool, [record], _WAYS, only=["t"])
    assert tool.tables([record])["t"].to_arrow().to_pylist() == [{"things.a": 2, "size": 0}]


@pytest.mark.parametrize(
    "late",
    [
        {"a": {"whole": 1}},
        {"new": {"whole": 1}},
        {"a": {"real": 0.5}},
        {"a": {"large": 2**63}},
        {"raws": {"raws": {"value": [b"\xff"]}}},
        {"raws": {"raws": {"value": [b"x", b"y"]}}},
        {"none": {"text": "some"}},
    ],
)
def test_what_comes_late_in_a_long_stream(made, late):
    pb, tool = made.load("protos.sample_pb2"), made.load("tools.p")
    usual = {"a": {"whole": 7}, "raws": {"raws": {"value": [b"x"]}}, "none": {}}
    data = framed("varint", [pb.Sample(things=usual, text="x" * 200)]) * 5000
    data += framed("varint", [pb.Sample(things=late)])
    assert compare(tool, data, ["arrow"], only=["t"]).starts > 1


def test_more_keys_than_get_a_column(made):
    pb, tool = made.load("protos.sample_pb2"), made.load("tools.p")
    records = [
        pb.Sample(things={f"k{n}": {"whole": n} for n in range(first, 2050)}).SerializeToString()
        for first in (0, 2040)
    ]
    assert not compare(tool, records, _WAYS, only=["t"]).declines
    assert len(tool.tables(records)["t"].to_arrow()["things"][0]) == 50
