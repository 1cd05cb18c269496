"""The columns of `fields` go straight from a message into Arrow, and equal what Python computes."""

import os
import random

import pytest
from hypothesis import given, settings

from support import port
from support.messages import messages
from support.native import compare, mutated
from support.projects import Project

pytestmark = pytest.mark.usefixtures("engine")
SEED = int(os.environ.get("PROTOTAB_SEED", 0))
PROTO = """
    syntax = "proto2";
    package farm;
    import "google/protobuf/duration.proto";
    import "google/protobuf/timestamp.proto";
    import "google/protobuf/wrappers.proto";
    enum Soil { CLAY = 3; SAND = 0; }
    message Farm { optional string name = 1; repeated Field fields = 2; optional Barn barn = 3; }
    message Field { repeated Plot plots = 1; optional int32 size = 2; }
    message Plot {
      optional string crop = 1 [default = "rye"];
      optional Soil soil = 2;
      optional Barn barn = 3;
      oneof use { sint64 rent = 4 [default = 7]; Barn store = 5; Flock flock = 6; bytes deed = 7; }
      optional group Gate = 8 { optional bool open = 1 [default = true]; repeated Soil soils = 2; }
      optional Tree tree = 9;
      map<string, Barn> sheds = 10;
      optional google.protobuf.Timestamp sown = 11;
      optional google.protobuf.FloatValue slope = 12;
      oneof lone { uint64 number = 300; }
    }
    message Barn {
      optional double width = 1 [default = -0.0];
      optional Soil floor = 2 [default = SAND];
      repeated fixed32 doors = 3 [packed = true];
      map<int32, google.protobuf.Duration> waits = 4;
      oneof roof { string tiles = 5; Flock doves = 6; }
    }
    message Flock { repeated Tree perches = 1; }
    message Tree { optional bytes tag = 1; optional Tree graft = 2; }
"""
_PLOTS = "for n, field in enumerate(msg.fields) for m, plot in enumerate(field.plots)"
DIRECT = {
    "farm": {"fields": "msg"},
    "plots": {"rows": _PLOTS, "columns": {"n": "n", "next": "m + 1"}, "fields": "plot"},
    "some": {"rows": _PLOTS, "fields": {"of": "plot", "except": ["use", "store", "barn.tiles"]}},
    "nested": {"rows": _PLOTS, "fields": {"of": "plot", "nested": True}},
    "parents": {"rows": _PLOTS, "fields": [{"of": "plot"}, {"of": "field"}], "limit": 3},
}
COMPUTED = {
    "twice": {"rows": _PLOTS, "fields": [{"of": "plot"}, {"of": "plot", "nested": True}]},
    "chosen": {"rows": f"{_PLOTS} if has(plot.soil)", "fields": "plot"},
    "inner": {"rows": "for message in [msg]", "fields": "message.barn"},
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    files = {"protos/farm.proto": PROTO} | port.spec("p", DIRECT | COMPUTED, "farm.Farm")
    config = 'pool = "private"\nhex_fields = ["tag"]'
    return Project(tmp_path_factory.mktemp("farm"), files, config=config).generate()


def test_a_table_that_reads_the_message_anyway_computes_all_its_cells(made, engine):
    farm = made.load("protos.farm_pb2").Farm
    schema = made.load("_runtime.runtime.engine.schema").schema_of(engine, farm.DESCRIPTOR)
    data = farm(name="a", barn={}, fields=[{"plots": [{"soil": "SAND"}]}]).SerializeToString()

    def first_row(plan, for_arrow):
        parsed = engine.plan(plan.text, None, for_arrow)
        return engine.records(engine.start(parsed, schema, data, 0, range(3), (), 1, None), 1)

    plans = made.load("_plans.p").PLANS.tables
    spared = [name for name, p in plans.items() if first_row(p, True) != first_row(p, False)]
    assert spared == list(DIRECT)


def test_fields_are_null_only_where_their_message_is_unset(made):
    farm, tool = made.load("protos.farm_pb2").Farm, made.load("tools.p")
    plots = [{}, {"barn": {}, "flock": {}, "tree": {"tag": b"\xab"}}]
    data = farm(fields=[{}, {"plots": plots}]).SerializeToString()
    assert not compare(tool, data, ["arrow"]).declines
    found = tool.tables(data)["plots"].to_arrow().to_pydict()
    wanted = {
        "n": [1, 1],
        "next": [1, 2],
        "crop": ["rye", "rye"],
        "barn_floor": [None, "SAND"],
        "barn_doors": [None, []],
        "rent": [None, None],
        "use": [None, "flock"],
        "tree": [None, '{"tag":"ab"}'],
    }
    assert {id_: found[id_] for id_ in wanted} == wanted


def test_random_and_mutated_messages(made):
    tool, chance, direct = made.load("tools.p"), random.Random(SEED), []

    @settings(max_examples=10)
    @given(messages(made.load("protos.farm_pb2").Farm, bad_times=False))
    def agree(message):
        watched = compare(tool, raw := message.SerializeToString(), ["arrow"], [*DIRECT, *COMPUTED])
        assert watched.starts and not watched.unplanned
        # A random Duration may be longer than 10,000 years, or than nanoseconds reach.
        rare = {"a time is out of range", "a time does not fit in nanoseconds"}
        assert {reason for _, reason in watched.declines} <= rare
        for _ in range(6):
            watched = compare(tool, mutated(chance, raw), ["arrow"], ["farm", "plots", "some"])
            direct.append(watched.starts and not watched.declines)

    agree()
    assert any(direct) and not all(direct)
