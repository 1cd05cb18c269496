"""The engine writes JSON text itself, and to the byte as Python does."""

import os
import random
from unittest import mock

import pytest
from hypothesis import given, settings

from support import port, zoo
from support.messages import messages
from support.native import compare, mutated, watching
from support.projects import Project

pytestmark = pytest.mark.usefixtures("engine")
SEED = int(os.environ.get("PROTOTAB_SEED", 0))
WAYS = "json", "csv", "jsonl"
PROTO = """
    syntax = "proto3";
    package all;
    import "google/protobuf/any.proto";
    import "google/protobuf/duration.proto";
    import "google/protobuf/timestamp.proto";
    import "google/protobuf/wrappers.proto";
    import "papers.proto";
    import "ledger.proto";
    import "port.proto";
    import "zoo.proto";
    enum NullValue { NULL_VALUE = 0; }
    message All {
      repeated zoo.Animal animals = 1;
      zoo.Oddities odd = 2;
      repeated port.Ship ships = 3;
      ledger.Entry entry = 4;
      google.protobuf.BytesValue seal = 5;
      map<sint32, google.protobuf.BytesValue> seals = 6;
      repeated google.protobuf.FloatValue shares = 7;
      optional NullValue own = 8;
      Visit visit = 9;
    }
    message Visit {
      message Stop { zoo.Diet diet = 1; zoo.Diet Diet = 2 [json_name = "other"]; }
      google.protobuf.Any extra = 1;
      repeated google.protobuf.Duration waits = 2;
      map<uint64, Stop> stops = 3;
      google.protobuf.BytesValue chip_id = 4;
      papers.Papers.Visa visa = 5;
      port.Crate crate = 6;
      oneof end { google.protobuf.Timestamp at = 7; zoo.Family family = 8; }
    }
"""
TABLES = {
    "whole": {"columns": {"all": "json(msg)"}},
    "nested": {"columns": {name: f"msg.{name}" for name in "animals odd ships seals".split()}},
    "lossless": {"fields": {"of": "msg", "nested": True}},
    "structs": {"columns": {"visits": "[(msg.visit, 1)]", "entry": "msg.entry"}},
    "values": {
        "rows": "for ship in msg.ships",
        "columns": {
            "tuple": "json((ship.tender, ship.single, ship.built, ship.id, [ship.crew]))",
            "by_number": "json({deck: ship.crates for deck in ship.decks})",
            "by_name": "json({flag: (ship.real, ship.calls) for flag in ship.flags})",
        },
    },
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    protos = {name: text for name, text in zoo.FILES.items() if name.endswith(".proto")}
    files = protos | port.PROTOS | {"protos/all.proto": PROTO} | port.spec("p", TABLES, "all.All")
    config = 'pool = "private"\nhex_fields = ["chip_id", "all.All.seals", "keys"]'
    return Project(tmp_path_factory.mktemp("cells"), files, config=config).generate()


def test_random_messages(made):
    tool = made.load("tools.p")
    assert list(made.load("_plans.p").PLANS.tables) == list(TABLES), made.run("explain").out

    @settings(max_examples=12)
    @given(messages(made.load("protos.all_pb2").All, bad_times=False))
    def agree(message):
        watched = compare(tool, message.SerializeToString(), WAYS)
        assert watched.starts
        # A random Duration may be longer than 10,000 years.
        assert set(watched.declines) <= {("lossless", "a time is out of range")}

    agree()


def test_encodings_that_protobuf_never_writes(made):
    tool, chance, written = made.load("tools.p"), random.Random(SEED), []

    @settings(max_examples=6)
    @given(messages(made.load("protos.all_pb2").All))
    def agree(message):
        del message.ships[1:], message.animals[1:]
        for _ in range(12):
            raw = mutated(chance, message.SerializeToString())
            watched = compare(tool, raw, ["csv", "jsonl"], only=["whole", "nested"])
            written.append(watched.starts and not watched.declines)

    agree()
    assert 0.1 < sum(written) / len(written) < 0.9


@pytest.mark.parametrize(
    "raw, text",
    [
        (b"\x40\x00\x0a\x00", '{"animals":[{}],"own":"NULL_VALUE"}'),
        (b"\x0a\x04\x10\x02\x10\x00", '{"animals":[{}]}'),
        (b"\x0a\x09\x29" + bytes(7) + b"\x80", '{"animals":[{"weight":-0.0}]}'),
        (b"\x0a\x03\xa2\x01\x00", '{"animals":[{}]}'),
        (b"\x32\x00\x32\x02\x08\x01\x32\x05\x12\x03\x0a\x01\xff", '{"seals":{"-1":"","0":"ff"}}'),
        (b"\x12\x04\x32\x02\x10\x07", '{"odd":{"times":["1970-01-01T00:00:00.000000007Z"]}}'),
        (
            b"\x12\x09\x32\x07\x08\x80\x80\x80\x80\x80\x20",
            '{"odd":{"times":[{"seconds":"1099511627776","nanos":0}]}}',
        ),
        (b"\x22\x03\xa8\x06\x01", '{"entry":{"[ledger.marks]":[1]}}'),
        (b"\x12\x0b\x12\x09\x0a\x04a_b_\x0a\x01c", '{"odd":{"mask":"aB_,c"}}'),
    ],
)
def test_python_is_not_asked(made, raw, text):
    tool, nested = made.load("tools.p"), made.load("_runtime.runtime.values.nested")
    compare(tool, raw, WAYS)
    with watching(), mock.patch.object(nested, "proto_json", side_effect=AssertionError):
        tables = tool.tables(raw)
        tables["nested"].to_csv()
        assert tables["whole"].rows == [(text,)]
