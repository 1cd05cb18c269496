"""The tables that are made from a schema alone run in the engine, in every shape."""

from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis.strategies import lists

import prototab
from prototab.api.schemas import load_schema
from prototab.runtime.outputs import dataframes
from support import port, zoo
from support.messages import messages
from support.native import QUICK_WAYS, WAYS, compare
from support.projects import Project

pytestmark = pytest.mark.usefixtures("engine")


def shaped(root, message, shape):
    """The tool of a shape, and the class of its input."""
    protos = {name: text for name, text in zoo.FILES.items() if name.endswith(".proto")}
    made = Project(root, port.PROTOS | protos)
    assert made.run("spec", message, "--shape", shape).status == 0
    assert "native     no" not in made.run("explain").out
    (spec,) = made.generate().root.glob("specs/*.yaml")
    tool = made.load(f"tools.{spec.stem}")
    return tool, tool._CONVERTER.input.message


@pytest.mark.parametrize("shape", ["tables", "flat", "nested"])
@pytest.mark.parametrize("name", ["Ship", "Oddities"])
def test_random_messages(tmp_path, name, shape):
    tool, class_ = shaped(tmp_path, name, shape)

    @settings(max_examples=3)
    @given(messages(class_, bad_times=False))
    def agree(message):
        watched = compare(tool, message.SerializeToString(), QUICK_WAYS)
        assert watched.starts
        # A random Duration may be longer than 10,000 years, or than nanoseconds reach.
        rare = {"a time is out of range", "a time does not fit in nanoseconds"}
        assert {reason for _, reason in watched.declines} <= rare

    agree()


def test_durations_stay_exact(tmp_path):
    tool, ship = shaped(tmp_path, "Ship", "nested")
    for seconds, nanos, text in [
        (0, 0, "0s"),
        (1, 500_000_000, "1.500s"),
        (0, -1, "-0.000000001s"),
        (-3, 1000, "-2.999999s"),
        (315_576_000_000, 999_999_000, "315576000000.999999s"),
    ]:
        span = {"seconds": seconds, "nanos": nanos}
        data = ship(stay=span, waits={7: span}).SerializeToString()
        watched = compare(tool, data)
        assert watched.starts and not watched.declines
        assert f",{text}," in tool.to_csv(data)
    too_long = ship(stay={"seconds": 315_576_000_001}).SerializeToString()
    assert set(compare(tool, too_long).declines) == {("ship", "a time is out of range")}


@pytest.mark.parametrize("shape", ["flat", "nested"])
def test_pandas_gets_the_same_cells_by_way_of_arrow(tmp_path, shape):
    fields = """
        repeated float levels = 1; map<int32, Crate> kinds = 2; repeated Crate crates = 3;
        Crate spare = 4; repeated bytes seals = 5; map<string, Crate> named = 6;
    """
    crate = "optional uint64 size = 1; optional string label = 2; float weight = 3; Lid lid = 4;"
    lid = "optional bool open = 1; repeated double marks = 2; map<bool, string> notes = 3;"
    proto = f"message Hold {{{fields}}} message Crate {{{crate}}} message Lid {{{lid}}}"
    (schema := tmp_path / "hold.proto").write_text(f'syntax = "proto3"; {proto}')
    hold = load_schema([schema])[0].message("Hold")

    @settings(max_examples=10)
    @given(lists(messages(hold), min_size=3, max_size=3))
    def agree(records):
        table = prototab.read(records, shape=shape)["hold"]
        with mock.patch.object(dataframes, "objects", wraps=dataframes.objects) as objects:
            found = WAYS["pandas"](table)
        with mock.patch.object(dataframes, "can_be_made", lambda _: False):
            assert objects.called and found == WAYS["pandas"](table)

    agree()
